import type OpenAI from "openai";
import type { Model } from "../agent/index.ts";
import { createAdapter, isUnwrapped, type AdapterOptions } from "../model/index.ts";
import { gptVersion } from "./models.ts";
import { IncomingResponse, toReply } from "./responses-reply.ts";
import { toBody, toCountBody, type Body } from "./responses-request.ts";
import { openaiSdk } from "./sdk.ts";
import { readStream } from "./stream.ts";

export interface OpenAIResponsesOptions extends AdapterOptions<Pick<OpenAI, "responses">, Body> {
  model: string;
}

/** OpenAI's models, through the Responses API. The conversation is not stored at the provider. */
export function openaiResponses(options: OpenAIResponsesOptions): Model {
  const { model } = options;
  return createAdapter(options, {
    ...openaiSdk(options),
    api: "openaiResponses",
    id: model,
    capabilities: {
      streaming: true,
      tools: true,
      parallelToolCalls: true,
      forcedToolChoice: true,
      structuredOutput: true,
      images: true,
      documents: true,
      thinking: gptVersion(model) < 5 ? false : undefined,
      promptCaching: true,
      systemNotes: true,
      ...options.capabilities,
    },
    takesCallId: (id) => /^[\w-]{1,64}$/.test(id),
    toBody: (prompt, request) => toBody(model, prompt, request),
    async send(client, body, exchange) {
      const { responses } = client;
      const settings = { signal: exchange.signal, maxRetries: 0 };
      if (!exchange.isHeard) return toReply(await responses.create(body, settings), exchange);
      const plainClient = !options.client && isUnwrapped(responses) ? client : undefined;
      const incoming = new IncomingResponse(exchange);
      await readStream(responses.create({ ...body, stream: true }, settings), plainClient, exchange, incoming);
      return toReply(incoming.finish(), exchange);
    },
    async count({ responses }, body, { signal }) {
      const counted = await responses.inputTokens.count(toCountBody(body), { signal, maxRetries: 0 });
      return counted.input_tokens;
    },
  });
}
