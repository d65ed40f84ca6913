// Turns any conversation, whichever models took part in it, into one that a given model accepts.
import {
  AgentError,
  partsOf,
  type AssistantMessage,
  type AssistantPart,
  type Message,
  type ToolMessage,
} from "../agent/index.ts";
import type { ContentPart } from "../tool/index.ts";
import { callIdMapper } from "./call-ids.ts";
import type { Fingerprints } from "./fingerprint.ts";
import { inlined, isBlank, sendableCall, wellFormed } from "./sendable.ts";
import type { NativeData, Recipient, SentCall, SentPart, Turn, UserTurn } from "./turns.ts";

const text = (text: string): ContentPart => ({ type: "text", text });
const emptyTurn = (): UserTurn => ({ role: "user", results: [], content: [], notes: [] });

/** Without `fingerprints`, no signed reasoning is replayed. */
export function toTurns(messages: readonly Message[], to: Recipient, fingerprints: Fingerprints | undefined): Turn[] {
  const { provider, capabilities } = to;
  const turns: Turn[] = [];
  const mapCallId = callIdMapper();
  const lastAnswer = messages.findLastIndex((message) => message.role === "assistant");
  let open = emptyTurn();
  let waiting: { id: string; call: SentCall; index: number }[] = [];

  function refuse(index: number, problem: string): never {
    throw new AgentError("invalid_request_error", `${provider}: messages[${index}] ${problem}`, { provider });
  }

  /** Media that the model cannot read is an error in a new message. In history, a mention takes its place. */
  function contentOf(content: string | ContentPart[], newAt?: number): ContentPart[] {
    const parts: ContentPart[] = [];
    for (const part of partsOf(content)) {
      if (part.type === "text") {
        if (!isBlank(part.text)) parts.push(text(wellFormed(part.text)));
        continue;
      }
      const media = { ...part, source: inlined(part.source) };
      if (media.type === "document" && media.title) media.title = wellFormed(media.title);
      if (capabilities[`${media.type}s`] !== false && to.takesMedia?.(media) !== false) {
        parts.push(media);
        continue;
      }
      const kind = `${media.type} (${media.source.type === "url" ? "given by URL" : media.source.mediaType})`;
      if (newAt !== undefined) refuse(newAt, `has an attached ${kind} that ${to.id} cannot read`);
      parts.push(text(`[An attached ${kind} is left out, because you cannot read it.]`));
    }
    return parts;
  }

  function addResults({ content: results }: ToolMessage, index: number): void {
    for (const result of results) {
      const next = waiting.shift();
      if (next?.id !== result.id)
        refuse(index, `has a result for "${result.id}", which is not the next unanswered call`);
      const content = contentOf(result.content);
      if (result.isError && content.length === 0) content.push(text("The tool failed."));
      open.results.push({ call: next.call, content, isError: result.isError ?? false });
    }
  }

  function addNote(note: string): void {
    if (isBlank(note)) return;
    if (capabilities.systemNotes) open.notes.push(wellFormed(note));
    else open.content.push(text(`<operator-note>\n${wellFormed(note)}\n</operator-note>`));
  }

  function closeUserTurn(): void {
    const [unanswered] = waiting;
    if (unanswered) refuse(unanswered.index, `has a call, "${unanswered.id}", with no result after it`);
    // Providers want something to answer, and refuse to start or end on their own words.
    if (open.results.length + open.content.length === 0) open.content.push(text("Continue."));
    turns.push(open);
    open = emptyTurn();
  }

  function nativeOf({ native }: AssistantPart): NativeData | undefined {
    const data = native?.data as NativeData | undefined;
    return data?.api === to.api && native?.model === to.id ? data : undefined;
  }

  function addAnswer(message: AssistantMessage, index: number): void {
    const written: AssistantPart[] = partsOf(message.content);
    let fingerprint: string | undefined;
    for (const part of written) fingerprint ??= nativeOf(part)?.fingerprint;
    const isIntact = fingerprint !== undefined && fingerprint === fingerprints?.at(index);
    if (isIntact) fingerprints?.markReplayed();

    const parts: SentPart[] = [];
    const calls: typeof waiting = [];
    for (const part of written) {
      const own = nativeOf(part)?.own;
      const signed = isIntact ? nativeOf(part)?.signed : undefined;
      if (part.type === "tool_call") {
        const id = mapCallId(part.id, to.takesCallId(part.id, own !== undefined));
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
    closeUserTurn();
    turns.push({ role: "assistant", parts });
    waiting = calls;
  }

  messages.forEach((message, index) => {
    if (message.role === "assistant") addAnswer(message, index);
    else if (message.role === "tool") addResults(message, index);
    else if (message.role === "system") addNote(message.content);
    else open.content.push(...contentOf(message.content, index > lastAnswer ? index : undefined));
  });
  closeUserTurn();
  return turns;
}
