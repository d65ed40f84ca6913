import {
  schemaInstruction,
  type AssistantMessage,
  type AssistantPart,
  type ModelRequest,
  type SystemBlock,
} from "../agent/index.ts";
import type { Described } from "../tool/index.ts";
import { toTurns } from "./conversation.ts";
import { Fingerprints } from "./fingerprint.ts";
import { isBlank, wellFormed } from "./sendable.ts";
import type { NativeData, Prompt, Recipient, ReplyPart, Turn } from "./turns.ts";

/** Joins the blocks between cache breakpoints, so that none is blank and no provider puts anything between them. */
function joinSystem(blocks: readonly SystemBlock[]): SystemBlock[] {
  const joined: SystemBlock[] = [];
  let text = "";
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index]!;
    text += block.text;
    if (isBlank(text) || !(block.cache || index === blocks.length - 1)) continue;
    joined.push({ text: wellFormed(text), cache: block.cache });
    text = "";
  }
  return joined;
}

function plainPart(part: ReplyPart): AssistantPart {
  if (part.type !== "tool_call") return { type: part.type, text: part.text };
  return { type: part.type, id: part.id, name: part.name, arguments: part.arguments };
}

/** A request made acceptable to one model. */
export class Prepared implements Prompt {
  readonly system: SystemBlock[];
  readonly turns: Turn[];
  readonly output: Described | undefined;
  private readonly to: Recipient;
  private readonly fingerprints: Fingerprints;

  constructor(request: ModelRequest, to: Recipient, replayReasoning: boolean) {
    const { system, messages, tools, output } = request;
    const isNative =
      to.capabilities.structuredOutput !== false && (tools.length === 0 || to.takesOutputWithTools !== false);
    this.to = to;
    this.output = isNative ? output : undefined;
    this.system = joinSystem(output && !isNative ? [...system, { text: `\n\n${schemaInstruction(output)}` }] : system);
    this.fingerprints = new Fingerprints(request, this.system, to);
    this.turns = toTurns(messages, to, replayReasoning ? this.fingerprints : undefined);
  }

  /** Makes the message to store from the reply to this prompt. */
  toMessage(parts: ReplyPart[]): AssistantMessage {
    const { api, provider, id: model } = this.to;
    const message = { role: "assistant" as const, content: [] as AssistantPart[] };
    let firstSigned: NativeData | undefined;
    for (const part of parts) {
      const { own, signed } = part;
      const stored = plainPart(part);
      message.content.push(stored);
      if (!own && !signed) continue;
      const data: NativeData = { api };
      if (own) data.own = own;
      if (signed) {
        data.signed = signed;
        firstSigned ??= data;
      }
      stored.native = { provider, model, data };
    }
    if (firstSigned) firstSigned.fingerprint = this.fingerprints.ofReply(message);
    return message;
  }
}
