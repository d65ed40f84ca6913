import type OpenAI from "openai";
import type { Model } from "../agent/index.ts";
import { createAdapter, portableCallId, type AdapterOptions } from "../model/index.ts";
import { toReply } from "./chat-reply.ts";
import { toBody, type Body, type MaxTokensField } from "./chat-request.ts";
import { receive } from "./chat-stream.ts";
import { isOpenAIModel } from "./models.ts";
import { openaiSdk } from "./sdk.ts";

export interface OpenAIChatOptions extends AdapterOptions<Pick<OpenAI, "chat">, Body> {
  model: string;
  /** By default `max_completion_tokens` for OpenAI's models, and `max_tokens` for all others. */
  maxTokensField?: MaxTokensField | undefined;
}

/** Any server that speaks Chat Completions: OpenAI, Azure, Ollama, vLLM, OpenRouter, Mistral and the like. */
export function openaiChat(options: OpenAIChatOptions): Model {
  const { model } = options;
  const isOpenAI = isOpenAIModel(model);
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
    toBody: (prompt, request) => toBody(model, maxTokensField, prompt, request),
    async send({ chat }, body, exchange) {
      const settings = { signal: exchange.signal, maxRetries: 0 };
      if (!exchange.isHeard) return toReply(await chat.completions.create(body, settings), body, exchange);
      const streamed = { stream_options: { include_usage: true }, ...body, stream: true as const };
      return toReply(await receive(chat.completions.create(streamed, settings), exchange), body, exchange);
    },
  });
}
