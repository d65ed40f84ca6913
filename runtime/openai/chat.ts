import type OpenAI from "openai";
import type { Model } from "../agent/index.ts";
import { createAdapter, isUnwrapped, portableCallId, type AdapterOptions } from "../model/index.ts";
import { toReply, type Completion } from "./chat-reply.ts";
import { toBody, traitsOf, type Body, type MaxTokensField } from "./chat-request.ts";
import { IncomingCompletion } from "./chat-stream.ts";
import { openaiSdk } from "./sdk.ts";
import { readStream } from "./stream.ts";

export interface OpenAIChatOptions extends AdapterOptions<Pick<OpenAI, "chat">, Body> {
  model: string;
  /** By default `max_completion_tokens` for OpenAI's models, and `max_tokens` for all others. */
  maxTokensField?: MaxTokensField | undefined;
}

/** Any server that speaks Chat Completions: OpenAI, Azure, Ollama, vLLM, OpenRouter, Mistral and the like. */
export function openaiChat(options: OpenAIChatOptions): Model {
  const { model } = options;
  const traits = traitsOf(model);
  const { isOpenAI } = traits;
  const { maxTokensField = isOpenAI ? "max_completion_tokens" : "max_tokens" } = options;
  return createAdapter(options, {
    ...openaiSdk(options),
    api: "openaiChat",
    id: model,
    // Some chat templates refuse a system message that is not the first.
    capabilities: { streaming: true, systemNotes: isOpenAI, ...options.capabilities },
    // Mistral's models take only portable ids, and others need their own back, whatever those look like.
    takesCallId: (id, isOwn) => (isOwn ? id.length <= 40 : portableCallId.test(id)),
    takesMedia: ({ type, source }) => type === "image" || source.type === "base64",
    toBody: (prompt, request) => toBody(traits, maxTokensField, prompt, request),
    async send(client, body, exchange) {
      const { completions } = client.chat;
      const settings = { signal: exchange.signal, maxRetries: 0 };
      if (!exchange.isHeard) return toReply(await completions.create(body, settings), body, exchange);
      const pending = completions.create({ stream_options: { include_usage: true }, ...body, stream: true }, settings);
      const plainClient = !options.client && isUnwrapped(completions) ? client : undefined;
      const incoming = new IncomingCompletion(exchange);
      return toReply(
        incoming.finish(await readStream<Completion>(pending, plainClient, exchange, incoming)),
        body,
        exchange,
      );
    },
  });
}
