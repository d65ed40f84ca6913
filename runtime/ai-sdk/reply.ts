// An AI SDK model's stream as a reply.
import type {
  LanguageModelV4FinishReason as FinishReason,
  LanguageModelV4StreamPart as StreamPart,
  LanguageModelV4ToolCall as SdkCall,
  LanguageModelV4Usage as SdkUsage,
  SharedV4ProviderMetadata as Metadata,
} from "@ai-sdk/provider";
import type { StopReason, Usage } from "../agent/index.ts";
import type { Exchange, Reply, ReplyPart } from "../model/index.ts";
import { inStream, readError } from "./errors.ts";

const stopReasons: Partial<Record<FinishReason["unified"], StopReason>> = {
  length: "max_tokens",
  "content-filter": "content_filter",
  other: "unknown",
};

export async function readReply(stream: ReadableStream<StreamPart>, exchange: Exchange): Promise<Reply> {
  const parts = new Parts(exchange);
  let id, model, finish;
  for await (const event of stream) {
    exchange.alive();
    if (event.type === "error") throw exchange.failure(readError(event.error) ?? inStream(event.error), event.error);
    if (event.type === "response-metadata") [id, model] = [event.id ?? id, event.modelId ?? model];
    else if (event.type === "finish") finish = event;
    else parts.take(event);
  }
  if (finish) exchange.usage = usageOf(finish.usage);
  // Providers also report a finish, with no reason, when their connection merely ends.
  if (!finish || (finish.finishReason.unified === "other" && !finish.finishReason.raw)) throw exchange.endedEarly();
  const { unified, raw } = finish.finishReason;
  if (unified === "error" || unified === "interrupted")
    throw exchange.failure({ message: `the model stopped: ${raw ?? unified}` });
  return { parts: parts.all(), stopReason: stopReasons[unified], detail: raw, id, model, raw: finish };
}

interface Draft {
  part: ReplyPart;
  metadata?: Metadata | undefined;
}

/** The parts of a reply, in the order that they began. */
class Parts {
  readonly #exchange: Exchange;
  readonly #drafts: Draft[] = [];
  readonly #open = new Map<string, Draft>();
  /** The calls that have been announced, with the arguments that have been reported so far. */
  readonly #announced = new Map<string, string>();

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  take(event: StreamPart): void {
    switch (event.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        return this.#write("text", event);
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        return this.#write("thinking", event);
      case "tool-input-start":
        return event.providerExecuted ? undefined : this.#announce(event.id, event.toolName);
      case "tool-input-delta":
        return this.#reportArguments(event.id, event.delta);
      case "tool-call":
        return event.providerExecuted ? undefined : this.#call(event);
    }
  }

  /** Metadata may hold a signature or refer to earlier items, so it returns only to an unchanged conversation. */
  all(): ReplyPart[] {
    return this.#drafts.map(({ part, metadata }) => {
      if (metadata) return { ...part, signed: { metadata: JSON.stringify(metadata) } };
      return part.type === "text" ? part : { ...part, own: {} };
    });
  }

  #write(
    type: "text" | "thinking",
    event: { type: string; id: string; delta?: string; providerMetadata?: Metadata },
  ): void {
    const key = `${type} ${event.id}`;
    let draft = this.#open.get(key);
    if (!draft || event.type.endsWith("-start")) {
      draft = { part: { type, text: "" } };
      this.#drafts.push(draft);
      this.#open.set(key, draft);
    }
    draft.metadata = event.providerMetadata ?? draft.metadata;
    if (!event.delta || draft.part.type === "tool_call") return;
    draft.part.text += event.delta;
    this.#exchange.emit({ type, text: event.delta });
  }

  #announce(id: string, name: string): void {
    this.#announced.set(id, "");
    this.#exchange.emit({ type: "tool_call_start", id, name });
  }

  #reportArguments(id: string, text: string): void {
    const before = this.#announced.get(id);
    if (before === undefined) return;
    this.#announced.set(id, before + text);
    this.#exchange.emit({ type: "tool_call_delta", id, text });
  }

  #call({ toolCallId: id, toolName: name, input, providerMetadata: metadata }: SdkCall): void {
    if (!this.#announced.has(id)) this.#announce(id, name);
    if (this.#announced.get(id) === "") this.#reportArguments(id, input);
    this.#announced.delete(id);
    this.#drafts.push({ part: { type: "tool_call", id, name, arguments: input }, metadata });
  }
}

function usageOf({ inputTokens, outputTokens }: SdkUsage): Usage {
  return {
    inputTokens: inputTokens.total ?? 0,
    outputTokens: outputTokens.total ?? 0,
    cacheReadTokens: inputTokens.cacheRead ?? 0,
    cacheWriteTokens: inputTokens.cacheWrite ?? 0,
  };
}
