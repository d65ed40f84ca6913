import type { GenerateContentResponse, GenerateContentResponseUsageMetadata, Part } from "@google/genai";
import { addUsage, type Usage } from "../agent/index.ts";
import { newCallId, type Exchange, type Reply, type ReplyPart } from "../model/index.ts";

const blocked = /SAFETY|RECITATION|LANGUAGE|BLOCKLIST|PROHIBITED_CONTENT|SPII|ESCALATION|PUP_LIMITED|MODEL_ARMOR/;

function usageOf(counts: GenerateContentResponseUsageMetadata): Partial<Usage> {
  return {
    inputTokens: (counts.promptTokenCount ?? 0) + (counts.toolUsePromptTokenCount ?? 0),
    outputTokens: (counts.candidatesTokenCount ?? 0) + (counts.thoughtsTokenCount ?? 0),
    cacheReadTokens: counts.cachedContentTokenCount ?? 0,
  };
}

/** Adds a part, joining it to the one before when it is more of the same text. Signed parts stay apart. */
function addPart(parts: Part[], part: Part): void {
  const last = parts.at(-1);
  const isMoreText = part.text !== undefined && last?.text !== undefined && !part.thought === !last.thought;
  if (part.functionCall) parts.push(part);
  else if (isMoreText && !last.thoughtSignature && !part.thoughtSignature) last.text += part.text!;
  else if (part.text !== "" || part.thoughtSignature) parts.push({ ...part });
}

const signedOf = ({ thoughtSignature }: Part) => (thoughtSignature ? { thoughtSignature } : undefined);

/** Gathers the frames of a turn. A response that is not streamed is a single frame. */
export class Frames {
  private readonly exchange: Exchange;
  private readonly parts: Part[] = [];
  /** The calls among `parts`, in order. */
  private readonly calls: ReplyPart[] = [];
  private spentBefore: Usage;
  private last: GenerateContentResponse | undefined;

  constructor(exchange: Exchange) {
    this.exchange = exchange;
    this.spentBefore = exchange.usage;
  }

  add(frame: GenerateContentResponse): void {
    const { exchange } = this;
    exchange.alive();
    if (frame.usageMetadata) exchange.usage = addUsage(this.spentBefore, usageOf(frame.usageMetadata));
    const candidate = frame.candidates?.[0];
    if (candidate?.finishReason || frame.promptFeedback?.blockReason) this.last = frame;
    for (const part of candidate?.content?.parts ?? []) {
      addPart(this.parts, part);
      const { text, thought, functionCall: call } = part;
      if (text) exchange.emit({ type: thought ? "thinking" : "text", text });
      if (!call) continue;
      const id = call.id || newCallId();
      const name = call.name ?? "";
      const json = JSON.stringify(call.args ?? {});
      this.calls.push({
        type: "tool_call",
        id,
        name,
        arguments: json,
        own: call.id ? {} : undefined,
        signed: signedOf(part),
      });
      exchange.emit({ type: "tool_call_start", id, name });
      exchange.emit({ type: "tool_call_delta", id, text: json });
    }
  }

  /** The token with which to ask for the rest of an unfinished turn, if there is one. Each request is billed apart. */
  takeContinuation(): string | undefined {
    const { finishReason, continuationToken } = this.last?.candidates?.[0] ?? {};
    if (finishReason !== "CONTINUATION" || !continuationToken) return undefined;
    this.spentBefore = this.exchange.usage;
    this.last = undefined;
    return continuationToken;
  }

  toReply(): Reply {
    const { last: raw, exchange } = this;
    if (!raw) throw exchange.endedEarly();
    const candidate = raw.candidates?.[0];
    if (candidate) candidate.content = { role: "model", parts: this.parts };
    const detail: string | undefined = raw.promptFeedback?.blockReason ?? candidate?.finishReason;
    const parts = this.parts.map((part) => this.replyPart(part));
    const reply: Reply = { parts, detail, id: raw.responseId, model: raw.modelVersion, raw };

    if (detail === "STOP") return reply;
    if (raw.promptFeedback?.blockReason || blocked.test(detail ?? ""))
      return { ...reply, stopReason: "content_filter" };
    if (detail === "MAX_TOKENS" || detail === "CONTINUATION") return { ...reply, stopReason: "max_tokens" };
    if (/MALFORMED|TOOL_CALL|MISSING|IMAGE|OTHER|UNSPECIFIED/.test(detail ?? "")) {
      throw exchange.failure({ message: `the model stopped without a usable reply (${detail})` });
    }
    return reply;
  }

  private replyPart(part: Part): ReplyPart {
    const { text, thought } = part;
    if (part.functionCall) return this.calls.shift()!;
    if (text !== undefined) return { type: thought ? "thinking" : "text", text, signed: signedOf(part) };
    // The work of tools that run at the provider.
    return { type: "thinking", text: "", signed: { part: JSON.stringify(part) } };
  }
}
