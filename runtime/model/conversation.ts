// Turns any conversation, whichever models took part in it, into one that a given model accepts.
import {
  AgentError,
  partsOf,
  type AssistantMessage,
  type AssistantPart,
  type Message,
  type ToolMessage,
} from "../agent/index.ts";
import type { ContentPart, DocumentPart, ImagePart } from "../tool/index.ts";
import { uniqueCallId } from "./call-ids.ts";
import type { Fingerprints } from "./fingerprint.ts";
import { inlined, isBlank, sendableCall, wellFormed } from "./sendable.ts";
import type { NativeData, Recipient, SentCall, SentPart, Turn, UserTurn } from "./turns.ts";

const text = (text: string): ContentPart => ({ type: "text", text });
const emptyTurn = (): UserTurn => ({ role: "user", results: [], content: [], notes: [] });

/** Without `fingerprints`, no signed reasoning is replayed. */
export function toTurns(messages: readonly Message[], to: Recipient, fingerprints: Fingerprints | undefined): Turn[] {
  const conversation = new Conversation(to, fingerprints);
  const lastAnswer = messages.findLastIndex((message) => message.role === "assistant");
  for (let index = 0; index < messages.length; index++) {
    const message = messages[index]!;
    if (message.role === "assistant") conversation.addAnswer(message, index);
    else if (message.role === "tool") conversation.addResults(message, index);
    else if (message.role === "system") conversation.addNote(message.content);
    else conversation.addContent(message.content, index > lastAnswer ? index : undefined);
  }
  conversation.closeUserTurn();
  return conversation.turns;
}

// Not closures: V8 drops the optimized code of short-lived ones at each full collection.
class Conversation {
  readonly turns: Turn[] = [];
  private readonly to: Recipient;
  private readonly fingerprints: Fingerprints | undefined;
  private readonly callIds = new Set<string>();
  private open = emptyTurn();
  private waiting: { id: string; call: SentCall; index: number }[] = [];

  constructor(to: Recipient, fingerprints: Fingerprints | undefined) {
    this.to = to;
    this.fingerprints = fingerprints;
  }

  /** `newAt` is the index of a message that the model has yet to answer. */
  addContent(content: string | ContentPart[], newAt: number | undefined): void {
    for (const part of this.contentOf(content, newAt)) this.open.content.push(part);
  }

  addResults({ content: results }: ToolMessage, index: number): void {
    for (const result of results) {
      const next = this.waiting.shift();
      if (next?.id !== result.id)
        this.refuse(index, `has a result for "${result.id}", which is not the next unanswered call`);
      const content = this.contentOf(result.content, undefined);
      if (result.isError && content.length === 0) content.push(text("The tool failed."));
      this.open.results.push({ call: next.call, content, isError: result.isError ?? false });
    }
  }

  addNote(note: string): void {
    if (isBlank(note)) return;
    if (this.to.capabilities.systemNotes) this.open.notes.push(wellFormed(note));
    else this.open.content.push(text(`<operator-note>\n${wellFormed(note)}\n</operator-note>`));
  }

  addAnswer(message: AssistantMessage, index: number): void {
    const { to, fingerprints } = this;
    const written: AssistantPart[] = partsOf(message.content);
    let fingerprint: number | undefined;
    for (const part of written) fingerprint ??= this.nativeOf(part)?.fingerprint;
    const isIntact = fingerprint !== undefined && fingerprint === fingerprints?.at(index);
    if (isIntact) fingerprints?.markReplayed();

    const parts: SentPart[] = [];
    const calls: typeof this.waiting = [];
    for (const part of written) {
      const native = this.nativeOf(part);
      const own = native?.own;
      const signed = isIntact ? native?.signed : undefined;
      if (part.type === "tool_call") {
        const id = uniqueCallId(part.id, to.takesCallId(part.id, own !== undefined), this.callIds);
        const { name, input, json } = sendableCall(part);
        const call = { type: part.type, id, name, arguments: json, input, own, signed };
        parts.push(call);
        calls.push({ id: part.id, call, index });
      } else if (signed || (part.type === "text" ? !isBlank(part.text) : own)) {
        parts.push({ type: part.type, text: wellFormed(part.text), own, signed });
      }
    }
    // Reasoning that led to nothing is refused.
    while (parts.at(-1)?.type === "thinking") parts.pop();
    if (parts.length === 0) return;
    this.closeUserTurn();
    this.turns.push({ role: "assistant", parts });
    this.waiting = calls;
  }

  closeUserTurn(): void {
    const { open } = this;
    const unanswered = this.waiting[0];
    if (unanswered) this.refuse(unanswered.index, `has a call, "${unanswered.id}", with no result after it`);
    // Providers want something to answer, and refuse to start or end on their own words.
    if (open.results.length + open.content.length === 0) open.content.push(text("Continue."));
    this.turns.push(open);
    this.open = emptyTurn();
  }

  private contentOf(content: string | ContentPart[], newAt: number | undefined): ContentPart[] {
    if (typeof content === "string") return isBlank(content) ? [] : [text(wellFormed(content))];
    return content.flatMap((part) =>
      part.type === "text" ? this.contentOf(part.text, newAt) : this.mediaOf(part, newAt),
    );
  }

  /** Media that the model cannot read is an error in a new message. In history, a mention takes its place. */
  private mediaOf(part: ImagePart | DocumentPart, newAt: number | undefined): ContentPart {
    const { to } = this;
    const media = { ...part, source: inlined(part.source) };
    if (media.type === "document" && media.title) media.title = wellFormed(media.title);
    if (to.capabilities[`${media.type}s`] !== false && to.takesMedia?.(media) !== false) return media;
    const kind = `${media.type} (${media.source.type === "url" ? "given by URL" : media.source.mediaType})`;
    if (newAt !== undefined) this.refuse(newAt, `has an attached ${kind} that ${to.id} cannot read`);
    return text(`[An attached ${kind} is left out, because you cannot read it.]`);
  }

  private nativeOf({ native }: AssistantPart): NativeData | undefined {
    const data = native?.data as NativeData | undefined;
    return data?.api === this.to.api && native?.model === this.to.id ? data : undefined;
  }

  private refuse(index: number, problem: string): never {
    const { provider } = this.to;
    throw new AgentError("invalid_request_error", `${provider}: messages[${index}] ${problem}`, { provider });
  }
}
