// Providers bind signed reasoning to everything that came before it, and refuse it once any of that has changed.
import { partsOf, type AssistantPart, type Message, type ToolResultPart } from "../agent/index.ts";
import type { ContentPart, Described } from "../tool/index.ts";
import { Hash } from "./hash.ts";
import { memoized, sendableCall } from "./sendable.ts";

/** Reads members by name, because stores such as Postgres `jsonb` reorder them. */
function addPart(hash: Hash, part: AssistantPart | ContentPart | ToolResultPart): void {
  hash.add(part.type).add("native" in part && part.native ? "native" : "");
  switch (part.type) {
    case "text":
    case "thinking":
      hash.add(part.text);
      break;
    case "tool_call":
      hash.add(part.id).add(part.name).add(sendableCall(part).json);
      break;
    case "tool_result":
      hash.add(part.id).add(part.isError ? "error" : "");
      for (const inner of partsOf(part.content)) addPart(hash, inner);
      break;
    default:
      hash.add(part.source.type === "url" ? part.source.url : part.source.data).add(part.source.mediaType ?? "");
      if (part.type === "document") hash.add(part.title ?? "");
  }
}

const digestOfMessage = memoized((message: Message) => {
  const hash = new Hash().add(message.role);
  for (const part of partsOf<AssistantPart | ContentPart | ToolResultPart>(message.content)) addPart(hash, part);
  return hash.toString();
});

const digestOfTool = memoized(({ name, description, schema }: Described) =>
  new Hash().add(JSON.stringify([name, description, schema])).toString(),
);

/** Fingerprints a conversation from its start, reading each message once, and only when a signature needs it. */
export class Fingerprints {
  private readonly settings: readonly string[];
  private readonly tools: readonly Described[];
  private readonly messages: readonly Message[];
  private hash: Hash | undefined;
  private read = 0;

  constructor(settings: readonly string[], tools: readonly Described[], messages: readonly Message[]) {
    this.settings = settings;
    this.tools = tools;
    this.messages = messages;
  }

  /** The fingerprint of the conversation up to and including a message. Indexes must not go down. */
  at(index: number): string {
    return this.hashOfFirst(index + 1).toString();
  }

  /** Records that the last message read is sent with its reasoning, to which later reasoning is then bound. */
  markReplayed(): void {
    this.hash?.add("replayed");
  }

  /** What `at` will give for the reply to this conversation, for as long as nothing changes. Call it last. */
  ofReply(reply: Message): string {
    return this.hashOfFirst(this.messages.length).add(digestOfMessage(reply)).toString();
  }

  private hashOfFirst(count: number): Hash {
    const hash = (this.hash ??= [...this.settings, ...this.tools.map(digestOfTool)].reduce(
      (start, text) => start.add(text),
      new Hash(),
    ));
    for (; this.read < count; this.read++) hash.add(digestOfMessage(this.messages[this.read]!));
    return hash;
  }
}
