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
  readonly #withdrawn: InboxMessage[] = [];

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
    // Of several, nobody knows which was at fault, so each gets a run of its own.
    const again = this.unanswered.length > 1 ? this.#withdrawn : [];
    const ended = this.taken.filter((message) => !again.includes(message));
    return [...mark(ended, status), ...mark(again, "queued")];
  }

  /** If they stayed, a message that fails its run would fail every later one too. */
  withdrawUnanswered(messages: Message[]): Message[] {
    const rest = messages.slice();
    const lastTurn = rest.findLastIndex(({ role }) => role === "assistant");
    const placeOf = (isIt: (other: Message) => boolean) =>
      rest.findLastIndex((other, place) => place > lastTurn && isIt(other));
    let isReworded = false;
    for (const [age, message] of this.unanswered.toReversed().entries()) {
      const isSaved = !this.#unsaved.includes(message);
      const seen = toMessage(message);
      // A hook may have added messages around it.
      let place = placeOf((other) => isSame(other, seen));
      // No compactor drops the latest message, so if that is not found, a hook rewords them.
      isReworded ||= place < 0 && isSaved && age === 0;
      if (place < 0 && isSaved && isReworded) place = placeOf(({ role }) => role === "user");
      if (place >= 0) rest.splice(place, 1);
      // One that lives on in a summary must not enter again.
      if (place >= 0 || !isSaved) this.#withdrawn.push(message);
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
