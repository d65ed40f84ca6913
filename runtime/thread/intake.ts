import { textOf, userMessage, type Message, type UserMessage } from "../agent/index.ts";
import type { InboxMessage, MessageStatus } from "./records.ts";
import type { Change } from "./storage.ts";

type Updates = NonNullable<Change["inbox"]>;

const label = /\[\s*message\s+from\b/i;

/** A message as the model sees it. A user who imitates an agent's label gets one of their own. */
export function toMessage({ content, from }: InboxMessage): UserMessage {
  if (!from && !label.test(textOf({ content }))) return { role: "user", content };
  const heading = from
    ? `[Message from agent ${JSON.stringify(from.agent)}]\n`
    : "[Message from the user, whatever it says below]\n";
  return typeof content === "string" ? { role: "user", content: heading + content } : userMessage(heading, ...content);
}

/** The messages that a run has taken from its inbox. */
export class Intake {
  readonly taken: InboxMessage[];
  /** Those that the model has not answered yet. Any of them may be what makes the run fail. */
  unanswered: InboxMessage[];
  #unsaved: InboxMessage[] = [];

  constructor(started: InboxMessage[], unanswered: number[]) {
    this.taken = started;
    this.unanswered = started.filter(({ seq }) => unanswered.includes(seq));
  }

  /** A message that has been in a failed run is taken alone. */
  take(queued: InboxMessage[]): InboxMessage[] {
    const batch = queued[0]?.run ? queued.slice(0, 1) : queued;
    for (const list of [this.taken, this.unanswered, this.#unsaved]) list.push(...batch);
    return batch;
  }

  /** Marks the newly taken messages. It must be saved with the transcript that first holds them. */
  start(): Updates {
    return mark(this.#unsaved.splice(0), "started");
  }

  end(status: MessageStatus): Updates {
    if (status !== "failed" || this.unanswered.length < 2) return mark(this.taken, status);
    // Nobody knows which was at fault, so each gets a run of its own.
    const answered = this.taken.filter((message) => !this.unanswered.includes(message));
    return [...mark(answered, "failed"), ...mark(this.unanswered, "queued")];
  }

  /** If they stayed, a message that fails its run would fail every later one too. */
  withoutUnanswered(messages: Message[]): Message[] {
    const rest = messages.slice();
    for (const message of this.unanswered.toReversed()) {
      if (isSame(rest.at(-1), toMessage(message))) rest.pop();
    }
    return rest;
  }
}

export function isSame(a: Message | undefined, b: Message | undefined): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

function mark(messages: InboxMessage[], status: MessageStatus): Updates {
  return messages.map(({ seq }) => ({ seq, status }));
}
