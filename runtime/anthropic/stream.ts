import type Anthropic from "@anthropic-ai/sdk";
import { addUsage, type StopReason, type Usage } from "../agent/index.ts";
import { isBlank, parseObject, type Exchange, type Reply, type ReplyPart } from "../model/index.ts";

function usageOf(usage: Partial<Anthropic.Usage>): Usage {
  const cacheReadTokens = usage.cache_read_input_tokens ?? 0;
  const cacheWriteTokens = usage.cache_creation_input_tokens ?? 0;
  const inputTokens = (usage.input_tokens ?? 0) + cacheReadTokens + cacheWriteTokens;
  return { inputTokens, outputTokens: usage.output_tokens ?? 0, cacheReadTokens, cacheWriteTokens };
}

function extend(block: Anthropic.ContentBlock, delta: Anthropic.RawContentBlockDelta, exchange: Exchange): void {
  if (block.type === "text" && delta.type === "text_delta") {
    block.text += delta.text;
    exchange.emit({ type: "text", text: delta.text });
  } else if (block.type === "text" && delta.type === "citations_delta") {
    (block.citations ??= []).push(delta.citation);
  } else if (block.type === "thinking" && delta.type === "thinking_delta") {
    block.thinking += delta.thinking;
    exchange.emit({ type: "thinking", text: delta.thinking });
  } else if (block.type === "thinking" && delta.type === "signature_delta") {
    block.signature = delta.signature;
  } else if (block.type === "tool_use" && delta.type === "input_json_delta") {
    exchange.emit({ type: "tool_call_delta", id: block.id, text: delta.partial_json });
  }
}

/** A message as it arrives. Arguments stay text, since the SDK's own parser completes ones that were cut off. */
export class Incoming {
  private readonly exchange: Exchange;
  private readonly spentBefore: Usage;
  private readonly blocks = new Map<number, { block: Anthropic.ContentBlock; json: string }>();
  private message: Anthropic.Message | undefined;
  private isComplete = false;

  constructor(exchange: Exchange) {
    this.exchange = exchange;
    this.spentBefore = exchange.usage;
  }

  add(event: Anthropic.RawMessageStreamEvent): void {
    const { exchange, blocks, message } = this;
    if (event.type === "content_block_delta") {
      const open = blocks.get(event.index);
      if (!open) return;
      if (event.delta.type === "input_json_delta") open.json += event.delta.partial_json;
      extend(open.block, event.delta, exchange);
    } else if (event.type === "content_block_start") {
      const block = event.content_block;
      blocks.set(event.index, { block, json: "" });
      if (block.type === "text") exchange.emit({ type: "text", text: block.text });
      if (block.type === "tool_use") exchange.emit({ type: "tool_call_start", id: block.id, name: block.name });
    } else if (event.type === "message_start") {
      // The event can repeat. One for another message means that a proxy has spliced two responses.
      if (message && message.id !== event.message.id && blocks.size > 0) throw exchange.endedEarly();
      this.message = event.message;
      exchange.usage = addUsage(this.spentBefore, usageOf(event.message.usage ?? {}));
    } else if (event.type === "message_delta" && message) {
      // Its counts are totals so far, or null where they have not changed.
      const usage: Record<string, unknown> = { ...message.usage };
      for (const [name, count] of Object.entries(event.usage ?? {})) usage[name] = count ?? usage[name];
      Object.assign(message, event.delta, { usage });
      exchange.usage = addUsage(this.spentBefore, usageOf(message.usage));
    } else if (event.type === "message_stop") {
      this.isComplete = true;
    }
  }

  /** Adds the message's content to the `parts` of a reply, and gives the whole message. */
  finish(parts: ReplyPart[]): Anthropic.Message {
    const { message } = this;
    if (!message || !this.isComplete) throw this.exchange.endedEarly();
    for (const block of message.content) parts.push(partOf(block, ""));
    for (const { block, json } of this.blocks.values()) {
      if (json && "input" in block) block.input = parseObject(json) ?? block.input;
      message.content.push(block);
      parts.push(partOf(block, json));
    }
    return message;
  }
}

function partOf(block: Anthropic.ContentBlock, json: string): ReplyPart {
  switch (block.type) {
    case "text": {
      const isCited = block.citations?.length && !isBlank(block.text);
      const signed = isCited ? { citations: JSON.stringify(block.citations) } : undefined;
      return { type: "text", text: block.text, signed };
    }
    case "thinking":
      return {
        type: "thinking",
        text: block.thinking,
        signed: block.signature ? { signature: block.signature } : undefined,
      };
    case "tool_use":
      return {
        type: "tool_call",
        id: block.id,
        name: block.name,
        arguments: json || JSON.stringify(block.input ?? {}),
      };
    default:
      // Redacted thinking, and the work of tools that run at the provider.
      return { type: "thinking", text: "", signed: { block: JSON.stringify(block) } };
  }
}

const stopReasons: Record<string, StopReason | undefined> = {
  end_turn: undefined,
  tool_use: undefined,
  stop_sequence: undefined,
  max_tokens: "max_tokens",
  model_context_window_exceeded: "max_tokens",
  pause_turn: "max_tokens",
  refusal: "refusal",
};

/** The reply that ends with `message`. It has the parts of several when the provider paused the turn. */
export function toReply(message: Anthropic.Message, parts: ReplyPart[], exchange: Exchange): Reply {
  const reason = message.stop_reason ?? "end_turn";
  // Only the beta's types name this reason.
  if ((reason as string) === "server_timeout") throw exchange.endedEarly();
  if (reason === "schema_enforcement_failed") {
    throw exchange.failure({ message: "the reply did not fit its schema (schema_enforcement_failed)" });
  }
  return {
    parts,
    stopReason: reason in stopReasons ? stopReasons[reason] : "unknown",
    detail: message.stop_details?.explanation ?? reason,
    id: message.id,
    model: message.model,
    raw: message,
  };
}
