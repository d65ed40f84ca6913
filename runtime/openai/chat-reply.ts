import type OpenAI from "openai";
import type { StopReason, Usage } from "../agent/index.ts";
import { newCallId, parseObject, type Exchange, type Reply, type ReplyPart } from "../model/index.ts";
import type { Body } from "./chat-request.ts";
import { failureOf, type ErrorBody } from "./sdk.ts";
import { ThinkTags } from "./think-tags.ts";

export interface ChatCall {
  id?: string | undefined;
  type?: string;
  index?: number;
  function?: { name?: string | undefined; arguments?: string | object | undefined };
  /** Where Google's compatible endpoint keeps a call's signature. */
  extra_content?: unknown;
}

/** Mistral's reasoning models answer in chunks. */
type Content = string | null | { text?: string; thinking?: { text?: string }[] }[];

/** A message or a delta, with the members that gateways add. */
export interface ChatMessage {
  role?: string;
  content?: Content;
  refusal?: string | null;
  tool_calls?: ChatCall[] | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: Record<string, unknown>[] | null;
}

/** A response, or one chunk of it. */
export interface Completion {
  id?: string;
  model?: string;
  error?: ErrorBody;
  usage?: OpenAI.CompletionUsage | null;
  choices?: { message?: ChatMessage; delta?: ChatMessage; finish_reason?: string | null; error?: ErrorBody }[];
}

export function usageOf({ usage }: Completion): Usage {
  const inputTokens = usage?.prompt_tokens ?? 0;
  return {
    inputTokens,
    // xAI counts reasoning only in the total.
    outputTokens: Math.max(usage?.completion_tokens ?? 0, (usage?.total_tokens ?? 0) - inputTokens),
    cacheReadTokens: usage?.prompt_tokens_details?.cached_tokens ?? 0,
    cacheWriteTokens: usage?.prompt_tokens_details?.cache_write_tokens ?? 0,
  };
}

export function contentOf({ content }: ChatMessage): string {
  return Array.isArray(content) ? content.map((chunk) => chunk.text ?? "").join("") : (content ?? "");
}

export function reasoningOf({ content, reasoning, reasoning_content }: ChatMessage): string {
  if (!Array.isArray(content)) return reasoning_content || reasoning || "";
  return content.flatMap(({ thinking = [] }) => thinking.map((chunk) => chunk.text)).join("");
}

export function argumentsOf(call: ChatCall): string {
  const written = call.function?.arguments ?? "";
  return typeof written === "string" ? written : JSON.stringify(written);
}

function callPart(call: ChatCall): ReplyPart {
  const written = argumentsOf(call);
  return {
    type: "tool_call",
    id: call.id || newCallId(),
    name: call.function?.name ?? "",
    // Some gateways write a call with no arguments like this.
    arguments: written === '{}""' ? "{}" : written,
    own: call.extra_content ? { extra_content: JSON.stringify(call.extra_content) } : {},
  };
}

function partsOf(message: ChatMessage): ReplyPart[] {
  const said = { thinking: reasoningOf(message), text: "" };
  const tags = new ThinkTags((type, text) => (said[type] += text));
  tags.write(contentOf(message));
  tags.end();

  const parts: ReplyPart[] = [];
  const details = message.reasoning_details;
  if (said.thinking || details?.length) {
    // DeepSeek wants its reasoning back. It is not signed, so it stays valid when the conversation changes.
    const own = message.reasoning_content ? { field: "reasoning_content" } : undefined;
    const signed = details?.length ? { reasoning_details: JSON.stringify(details) } : undefined;
    parts.push({ type: "thinking", text: said.thinking, own, signed });
  }
  if (said.text) parts.push({ type: "text", text: said.text });
  return [...parts, ...(message.tool_calls ?? []).map(callPart)];
}

function stopReasonOf(finish: string | null | undefined, message: ChatMessage, isAtLimit: boolean) {
  if (message.refusal) return "refusal";
  if (finish === "content_filter") return finish;
  // vLLM has said `tool_calls` of a call that the limit cut off.
  const lastCall = message.tool_calls?.at(-1);
  const isCut = isAtLimit && lastCall !== undefined && !parseObject(argumentsOf(lastCall));
  return isCut || finish === "length" || finish === "model_length" ? "max_tokens" : undefined;
}

export function toReply(completion: Completion, body: Body, exchange: Exchange): Reply {
  const { message, finish_reason: finish, error = completion.error } = completion.choices?.[0] ?? {};
  exchange.usage = usageOf(completion);
  if (error) throw exchange.failure(failureOf(typeof error === "string" ? { message: error } : error), error);
  if (!message || finish === "error" || finish === "abort" || finish === "insufficient_system_resource") {
    throw exchange.endedEarly();
  }
  const isAtLimit = exchange.usage.outputTokens >= (body.max_completion_tokens ?? body.max_tokens ?? Infinity);
  const stopReason: StopReason | undefined = stopReasonOf(finish, message, isAtLimit);
  const { id, model } = completion;
  return { parts: partsOf(message), stopReason, detail: message.refusal || finish, id, model, raw: completion };
}
