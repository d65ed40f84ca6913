import type OpenAI from "openai";
import type { Exchange, Reply, ReplyPart } from "../model/index.ts";
import { failureOf } from "./sdk.ts";

type Response = OpenAI.Responses.Response;
type Item = OpenAI.Responses.ResponseOutputItem;

export async function receive(
  events: AsyncIterable<OpenAI.Responses.ResponseStreamEvent>,
  exchange: Exchange,
): Promise<Response> {
  // By position, since a proxy may change an item's id between events.
  const callIds = new Map<number, string>();
  const finished: Item[] = [];
  let response: Response | undefined;

  for await (const event of events) {
    exchange.alive();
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
        response = event.response;
        break;
      case "error":
        throw exchange.failure(failureOf(event), event);
    }
  }
  if (!response) throw exchange.endedEarly();
  // Some proxies leave the output out of the last event.
  return response.output?.length ? response : { ...response, output: finished.filter(Boolean) };
}

/** `isReplayable` is false when some reasoning came without its encrypted content, and so cannot be sent back. */
function partOf(item: Item, isReplayable: boolean): ReplyPart {
  const signed = isReplayable && item.id ? { id: item.id } : undefined;
  if (item.type === "function_call") {
    return { type: "tool_call", id: item.call_id, name: item.name, arguments: item.arguments, signed };
  }
  if (item.type === "message") {
    const text = item.content.map((part) => (part.type === "output_text" ? part.text : "")).join("");
    return { type: "text", text, signed, own: item.phase ? { phase: item.phase } : undefined };
  }
  // Reasoning, and the work of tools that run at the provider.
  const thoughts = item.type === "reasoning" ? (item.summary?.length ? item.summary : (item.content ?? [])) : [];
  const text = thoughts.map((thought) => thought.text).join("\n\n");
  return { type: "thinking", text, signed: isReplayable ? { item: JSON.stringify(item) } : undefined };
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

  const reasoning = output.filter((item) => item.type === "reasoning");
  const isReplayable = reasoning.length > 0 && reasoning.every((item) => item.encrypted_content);
  const reply: Reply = { parts: output.map((item) => partOf(item, isReplayable)), id, model, raw: response };
  const said = output.flatMap((item) => (item.type === "message" ? item.content : []));
  const refusal = said.find((part) => part.type === "refusal");
  if (refusal) return { ...reply, stopReason: "refusal", detail: refusal.refusal };
  if (status === "completed") return reply;
  const detail = response.incomplete_details?.reason;
  return { ...reply, stopReason: detail === "content_filter" ? detail : "max_tokens", detail };
}
