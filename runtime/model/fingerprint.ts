// Providers bind signed reasoning to everything that came before it, and refuse it once any of that has changed.
import type { AssistantPart, Message, ModelRequest, SystemBlock, ToolResultPart } from "../agent/index.ts";
import type { ContentPart, Described } from "../tool/index.ts";
import { Hash } from "./hash.ts";
import { memoized, TextMemo } from "./memo.ts";
import { sendableCall } from "./sendable.ts";
import type { Recipient } from "./turns.ts";

type Part = AssistantPart | ContentPart | ToolResultPart;

/** Reads members by name, because stores such as Postgres `jsonb` reorder them. */
function addTexts(texts: string[], content: string | Part[]): string[] {
  if (typeof content === "string") texts.push("text", "", content);
  else for (const part of content) addPart(texts, part);
  return texts;
}

function addPart(texts: string[], part: Part): void {
  texts.push(part.type, (part as AssistantPart).native ? "native" : "");
  switch (part.type) {
    case "text":
    case "thinking":
      texts.push(part.text);
      break;
    case "tool_call":
      texts.push(part.id, part.name, sendableCall(part).json);
      break;
    case "tool_result":
      texts.push(part.id, part.isError ? "error" : "");
      addTexts(texts, part.content);
      break;
    default:
      texts.push(part.source.type === "url" ? part.source.url : part.source.data, part.source.mediaType ?? "");
      if (part.type === "document") texts.push(part.title ?? "");
  }
}

const digests = new TextMemo((texts: readonly string[]) => {
  const hash = new Hash();
  for (const text of texts) hash.add(text);
  return hash;
});

const digestOfMessage = (message: Message) => digests.get(message, addTexts([message.role], message.content));

const digestOfTool = memoized(({ name, description, schema }: Described) =>
  new Hash().add(JSON.stringify([name, description, schema])),
);

/** Fingerprints a request's conversation from its start, and only as far as a signature needs. */
export class Fingerprints {
  private readonly request: ModelRequest;
  private readonly system: readonly SystemBlock[];
  private readonly to: Recipient;
  private hash: Hash | undefined;
  private read = 0;

  /** `system` is the system prompt as it is sent. */
  constructor(request: ModelRequest, system: readonly SystemBlock[], to: Recipient) {
    this.request = request;
    this.system = system;
    this.to = to;
  }

  /** The fingerprint of the conversation up to and including a message. Indexes must not go down. */
  at(index: number): number {
    return this.hashOfFirst(index + 1).toNumber();
  }

  /** Records that the last message read is sent with its reasoning, to which later reasoning is then bound. */
  markReplayed(): void {
    this.hash?.add("replayed");
  }

  /** What `at` will give for the reply to this conversation, for as long as nothing changes. Call it last. */
  ofReply(reply: Message): number {
    return this.hashOfFirst(this.request.messages.length).join(digestOfMessage(reply)).toNumber();
  }

  private hashOfFirst(count: number): Hash {
    const hash = (this.hash ??= this.hashOfSettings());
    for (; this.read < count; this.read++) hash.join(digestOfMessage(this.request.messages[this.read]!));
    return hash;
  }

  private hashOfSettings(): Hash {
    // These capabilities change how earlier messages are sent.
    const { systemNotes, images, documents } = this.to.capabilities;
    const texts = [this.to.id, String(systemNotes), String(images), String(documents)];
    for (const block of this.system) texts.push(block.text);
    const hash = new Hash().join(digests.get(this.request.system, texts));
    for (const tool of this.request.tools) hash.join(digestOfTool(tool));
    return hash;
  }
}
