import type Anthropic from "@anthropic-ai/sdk";
import type { Model } from "../agent/index.ts";
import { createAdapter, isUnwrapped, type AdapterOptions, type Exchange, type Reply } from "../model/index.ts";
import { readError } from "./errors.ts";
import { takesMedia } from "./messages.ts";
import { traitsOf } from "./models.ts";
import { receive } from "./receive.ts";
import { toBody, toCountBody, type Body } from "./request.ts";
import { toReply } from "./stream.ts";

interface Client {
  messages: Pick<Anthropic["messages"], "create" | "countTokens">;
}

export interface AnthropicOptions extends AdapterOptions<Client, Body> {
  /** Default `claude-opus-5-5`. */
  model?: string | undefined;
}

/** How often one turn is resumed after the provider has paused it. */
const maxResumptions = 10;

/** Claude, through the Messages API. It always streams, so that a long answer cannot time out. */
export function anthropic(options: AnthropicOptions = {}): Model {
  const { model = "claude-opus-5-5", apiKey, baseURL, idleTimeoutMs } = options;
  const traits = traitsOf(model);
  Object.assign(traits.capabilities, options.capabilities);

  async function send(client: Client, body: Body, exchange: Exchange): Promise<Reply> {
    const settings = { signal: exchange.signal, maxRetries: 0, streamIdleTimeout: idleTimeoutMs };
    // A user's client may have middleware, tracing or another wire format.
    const plainClient = !options.client && isUnwrapped(client.messages) ? client : undefined;
    const parts: Reply["parts"] = [];
    const content: Anthropic.ContentBlockParam[] = [];
    for (let request = body, resumed = 0; ; resumed++) {
      const message = (await receive(client.messages.create(request, settings), plainClient, exchange)).finish(parts);
      if (message.stop_reason !== "pause_turn" || resumed === maxResumptions) return toReply(message, parts, exchange);
      content.push(...(message.content as Anthropic.ContentBlockParam[]));
      request = { ...body, messages: [...body.messages, { role: "assistant", content: [...content] }] };
    }
  }

  return createAdapter(options, {
    provider: "anthropic",
    api: "anthropic",
    id: model,
    capabilities: traits.capabilities,
    sdkName: "@anthropic-ai/sdk",
    importSdk: () => import("@anthropic-ai/sdk"),
    // The SDK's own spans would double those of `agentflow/otel`.
    connect: (sdk): Client => new sdk.Anthropic({ apiKey, baseURL, openTelemetry: false }),
    takesCallId: (id) => /^[\w-]{1,64}$/.test(id),
    takesMedia,
    toBody: (prompt, request) => toBody(model, traits, prompt, request),
    send,
    async count(client, body, { signal }) {
      const counted = await client.messages.countTokens(toCountBody(body), { signal, maxRetries: 0 });
      return counted.input_tokens;
    },
    readError,
  });
}
