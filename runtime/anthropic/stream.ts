import type Anthropic from "@anthropic-ai/sdk";
import { addUsage, type StopReason, type Usage } from "../agent/index.ts";
import { isBlank, parseObject, type Exchange, type Reply, type ReplyPart } from "../model/index.ts";

/** A message as it arrived. Arguments stay text, since the SDK's own parser completes ones that were cut off. */
export interface Received {
  message: Anthropic.Message;
  argumentsOf: Map<Anthropic.ContentBlock, string>;
}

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

export async function receive(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  exchange: Exchange,
): Promise<Received> {
  const spentBefore = exchange.usage;
  const argumentsOf: Received["argumentsOf"] = new Map();
  const blocks = new Map<number, Anthropic.ContentBlock>();
  let message: Anthropic.Message | undefined;
  let isComplete = false;

  for await (const event of events) {
    exchange.alive();
    if (event.type === "content_block_delta") {
      const block = blocks.get(event.index);
      if (!block) continue;
      const { delta } = event;
      if (delta.type === "input_json_delta")
        argumentsOf.set(block, (argumentsOf.get(block) ?? "") + delta.partial_json);
      extend(block, delta, exchange);
    } else if (event.type === "content_block_start") {
      const block = event.content_block;
      blocks.set(event.index, block);
      if (block.type === "text") exchange.emit({ type: "text", text: block.text });
      if (block.type === "tool_use") exchange.emit({ type: "tool_call_start", id: block.id, name: block.name });
    } else if (event.type === "message_start") {
      // The event can repeat. One for another message means that a proxy has spliced two responses.
      if (message && message.id !== event.message.id && blocks.size > 0) throw exchange.endedEarly();
      message = event.message;
      exchange.usage = addUsage(spentBefore, usageOf(message.usage ?? {}));
    } else if (event.type === "message_delta" && message) {
      // Its counts are totals so far, or null where they have not changed.
      const usage: Record<string, unknown> = { ...message.usage };
      for (const [name, count] of Object.entries(event.usage ?? {})) usage[name] = count ?? usage[name];
      Object.assign(message, event.delta, { usage });
      exchange.usage = addUsage(spentBefore, usageOf(message.usage));
    } else if (event.type === "message_stop") {
      isComplete = true;
    }
  }
  if (!message || !isComplete) throw exchange.endedEarly();

  for (const [block, text] of argumentsOf) if ("input" in block) block.input = parseObject(text) ?? block.input;
  message.content.push(...blocks.values());
  return { message, argumentsOf };
}

function partOf(block: Anthropic.ContentBlock, { argumentsOf }: Received): ReplyPart {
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
    case "tool_use": {
      const written = argumentsOf.get(block) || JSON.stringify(block.input ?? {});
      return { type: "tool_call", id: block.id, name: block.name, arguments: written };
    }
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

/** One reply from the messages of a turn. There are several when the provider paused it. */
export function toReply(pieces: Received[], exchange: Exchange): Reply {
  const { message } = pieces.at(-1)!;
  const reason = message.stop_reason ?? "end_turn";
  // Only the beta's types name this reason.
  if ((reason as string) === "server_timeout") throw exchange.endedEarly();
  if (reason === "schema_enforcement_failed") {
    throw exchange.failure({ message: "the reply did not fit its schema (schema_enforcement_failed)" });
  }
  return {
    parts: pieces.flatMap((piece) => piece.message.content.map((block) => partOf(block, piece))),
    stopReason: reason in stopReasons ? stopReasons[reason] : "unknown",
    detail: message.stop_details?.explanation ?? reason,
    id: message.id,
    model: message.model,
    raw: message,
  };
}
