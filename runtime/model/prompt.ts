import {
  schemaInstruction,
  type AssistantMessage,
  type AssistantPart,
  type ModelRequest,
  type SystemBlock,
} from "../agent/index.ts";
import { toTurns } from "./conversation.ts";
import { Fingerprints } from "./fingerprint.ts";
import { isBlank, wellFormed } from "./sendable.ts";
import type { NativeData, Prompt, Recipient, ReplyPart } from "./turns.ts";

/** Joins the blocks between cache breakpoints, so that none is blank and no provider puts anything between them. */
function joinSystem(blocks: readonly SystemBlock[]): SystemBlock[] {
  const joined: SystemBlock[] = [];
  let text = "";
  for (const [index, block] of blocks.entries()) {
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

export interface Prepared {
  prompt: Prompt;
  /** Makes the message to store from the reply to this prompt. */
  toMessage(parts: ReplyPart[]): AssistantMessage;
}

export function prepare(request: ModelRequest, to: Recipient, replayReasoning: boolean): Prepared {
  const { messages, tools, output } = request;
  const { structuredOutput, systemNotes, images, documents } = to.capabilities;
  const isNative = structuredOutput !== false && (tools.length === 0 || to.takesOutputWithTools !== false);
  const system = joinSystem(
    output && !isNative ? [...request.system, { text: `\n\n${schemaInstruction(output)}` }] : request.system,
  );

  // These capabilities change how earlier messages are sent.
  const settings = [to.id, `${systemNotes} ${images} ${documents}`, ...system.map((block) => block.text)];
  const fingerprints = new Fingerprints(settings, tools, messages);
  const turns = toTurns(messages, to, replayReasoning ? fingerprints : undefined);

  function toMessage(parts: ReplyPart[]): AssistantMessage {
    let firstSigned: NativeData | undefined;
    const content = parts.map((part) => {
      const { own, signed } = part;
      const stored = plainPart(part);
      if (!own && !signed) return stored;
      const data: NativeData = { api: to.api };
      if (own) data.own = own;
      if (signed) {
        data.signed = signed;
        firstSigned ??= data;
      }
      stored.native = { provider: to.provider, model: to.id, data };
      return stored;
    });
    const message: AssistantMessage = { role: "assistant", content };
    if (firstSigned) firstSigned.fingerprint = fingerprints.ofReply(message);
    return message;
  }

  return { prompt: { system, turns, output: isNative ? output : undefined }, toMessage };
}
