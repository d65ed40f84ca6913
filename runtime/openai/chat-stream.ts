// Puts a streamed completion together, allowing for the many ways in which gateways number and name its pieces.
import { newCallId, parseObject, type Exchange } from "../model/index.ts";
import {
  argumentsOf,
  contentOf,
  reasoningOf,
  usageOf,
  type ChatCall,
  type ChatMessage,
  type Completion,
} from "./chat-reply.ts";
import { failureOf } from "./sdk.ts";
import { ThinkTags } from "./think-tags.ts";

interface OpenCall extends ChatCall {
  id: string;
  function: { name: string; arguments: string };
}

/** The call that a piece continues. An index may be missing or always 0, and an id missing or used twice. */
function continuedCall(calls: OpenCall[], piece: ChatCall): OpenCall | undefined {
  const call = calls.findLast(
    ({ id, index }) => (!piece.id || id === piece.id) && (piece.index === undefined || index === piece.index),
  );
  const startsAnother =
    call && piece.function?.name && parseObject(call.function.arguments) && (!piece.id || argumentsOf(piece));
  return startsAnother ? undefined : call;
}

function addCallPiece(calls: OpenCall[], piece: ChatCall, exchange: Exchange): void {
  let call = continuedCall(calls, piece);
  if (!call) {
    call = Object.assign({}, piece, { id: piece.id || newCallId(), function: { name: "", arguments: "" } });
    calls.push(call);
  }
  const { id, function: called } = call;
  if (!called.name && piece.function?.name) {
    called.name = piece.function.name;
    exchange.emit({ type: "tool_call_start", id, name: called.name });
    exchange.emit({ type: "tool_call_delta", id, text: called.arguments });
  }
  const text = argumentsOf(piece);
  called.arguments += text;
  if (called.name) exchange.emit({ type: "tool_call_delta", id, text });
}

/** OpenRouter streams the text of one reasoning block as many entries, and wants it back as one. */
function addDetail(details: Record<string, unknown>[], piece: Record<string, unknown>): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.summary" ? "summary" : "text";
  if (!last || last.type !== piece.type || last.index !== piece.index || piece.type === "reasoning.encrypted") {
    details.push({ ...piece });
    return;
  }
  last[field] = `${last[field] ?? ""}${piece[field] ?? ""}`;
  if (piece.signature) last.signature = piece.signature;
}

export class IncomingCompletion {
  private readonly exchange: Exchange;
  private readonly tags: ThinkTags;
  private readonly calls: OpenCall[] = [];
  private readonly message: ChatMessage = { role: "assistant" };
  private readonly completion: Completion = {};
  private content = "";
  private finishReason: string | undefined;

  constructor(exchange: Exchange) {
    this.exchange = exchange;
    this.tags = new ThinkTags((type, text) => exchange.emit({ type, text }));
  }

  add(chunk: Completion): void {
    const { exchange, message, completion } = this;
    if (!completion.id || chunk.usage) Object.assign(completion, chunk);
    if (chunk.usage) exchange.usage = usageOf(chunk);
    const { delta, finish_reason, error } = chunk.choices?.[0] ?? {};
    if (error) throw exchange.failure(failureOf(error), error);
    if (finish_reason) this.finishReason = finish_reason;
    if (!delta) return;

    const reasoning = reasoningOf(delta);
    if (reasoning) {
      const field = delta.reasoning_content ? "reasoning_content" : "reasoning";
      message[field] = (message[field] ?? "") + reasoning;
      exchange.emit({ type: "thinking", text: reasoning });
    }
    const text = contentOf(delta);
    this.content += text;
    if (text) this.tags.write(text);
    if (delta.refusal) message.refusal = (message.refusal ?? "") + delta.refusal;
    delta.reasoning_details?.forEach((piece) => addDetail((message.reasoning_details ??= []), piece));
    delta.tool_calls?.forEach((piece) => addCallPiece(this.calls, piece, exchange));
  }

  finish(sawDone: boolean): Completion {
    const { message, completion, calls, finishReason } = this;
    if (!finishReason && !sawDone) throw this.exchange.endedEarly();
    this.tags.end();
    message.content = this.content;
    if (calls.length > 0) message.tool_calls = calls;
    completion.choices = [{ message, finish_reason: finishReason ?? null }];
    return completion;
  }
}
