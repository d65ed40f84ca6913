import type OpenAI from "openai";
import type { Exchange, Reply, ReplyPart } from "../model/index.ts";
import { failureOf } from "./sdk.ts";

type Response = OpenAI.Responses.Response;
type Item = OpenAI.Responses.ResponseOutputItem;

/** Puts a streamed response together. */
export class IncomingResponse {
  private readonly exchange: Exchange;
  // By position, since a proxy may change an item's id between events.
  private readonly callIds = new Map<number, string>();
  private readonly finished: Item[] = [];
  private response: Response | undefined;

  constructor(exchange: Exchange) {
    this.exchange = exchange;
  }

  add(event: OpenAI.Responses.ResponseStreamEvent): void {
    const { exchange, callIds, finished } = this;
    switch (event.type) {
      case "response.output_text.delta":
        exchange.emit({ type: "text", text: event.delta });
        break;
      case "response.reasoning_summary_part.added":
        if (event.summary_index > 0) exchange.emit({ type: "thinking", text: "\n\n" });
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        exchange.emit({ type: "thinking", text: event.delta });
        break;
      case "response.output_item.added":
        if (event.item.type !== "function_call") break;
        callIds.set(event.output_index, event.item.call_id);
        exchange.emit({ type: "tool_call_start", id: event.item.call_id, name: event.item.name });
        break;
      case "response.function_call_arguments.delta":
        exchange.emit({ type: "tool_call_delta", id: callIds.get(event.output_index) ?? "", text: event.delta });
        break;
      case "response.output_item.done":
        finished[event.output_index] = event.item;
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        this.response = event.response;
        break;
      case "error":
        throw exchange.failure(failureOf(event), event);
    }
  }

  finish(): Response {
    const { response, finished } = this;
    if (!response) throw this.exchange.endedEarly();
    // Some proxies leave the output out of the last event.
    return response.output?.length ? response : { ...response, output: finished.filter(Boolean) };
  }
}

/** `isReplayable` is false when some reasoning came without its encrypted content, and so cannot be sent back. */
function partOf(item: Item, isReplayable: boolean): ReplyPart {
  const signed = isReplayable && item.id ? { id: item.id } : undefined;
  if (item.type === "function_call") {
    return { type: "tool_call", id: item.call_id, name: item.name, arguments: item.arguments, signed };
  }
  if (item.type === "message") {
    let text = "";
    for (const part of item.content) if (part.type === "output_text") text += part.text;
    return { type: "text", text, signed, own: item.phase ? { phase: item.phase } : undefined };
  }
  // Reasoning, and the work of tools that run at the provider.
  const thoughts = item.type === "reasoning" ? (item.summary?.length ? item.summary : (item.content ?? [])) : [];
  const text = thoughts.map((thought) => thought.text).join("\n\n");
  return { type: "thinking", text, signed: isReplayable ? { item: JSON.stringify(item) } : undefined };
}

const isReasoning = (item: Item) => item.type === "reasoning";

function refusalIn(output: Item[]): OpenAI.Responses.ResponseOutputRefusal | undefined {
  for (const item of output) {
    if (item.type === "message") for (const part of item.content) if (part.type === "refusal") return part;
  }
  return undefined;
}

export function toReply(response: Response, exchange: Exchange): Reply {
  const { id, model, status = "completed", output, usage, error } = response;
  exchange.usage = {
    inputTokens: usage?.input_tokens ?? 0,
    outputTokens: usage?.output_tokens ?? 0,
    cacheReadTokens: usage?.input_tokens_details?.cached_tokens ?? 0,
    cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens ?? 0,
  };
  if (error) throw exchange.failure(failureOf(error), error);
  if (!output || (status !== "completed" && status !== "incomplete")) throw exchange.endedEarly();

  const isReplayable = output.some(isReasoning) && output.every((item) => !isReasoning(item) || item.encrypted_content);
  const reply: Reply = { parts: output.map((item) => partOf(item, isReplayable)), id, model, raw: response };
  const refusal = refusalIn(output);
  if (refusal) return { ...reply, stopReason: "refusal", detail: refusal.refusal };
  if (status === "completed") return reply;
  const detail = response.incomplete_details?.reason;
  return { ...reply, stopReason: detail === "content_filter" ? detail : "max_tokens", detail };
}
