import { noUsage, stateFormat, type Message, type PendingCall } from "../agent/index.ts";
import type { Change, Claim, Metadata, Progress, ThreadEvent, ThreadRef, ThreadStore } from "../thread/index.ts";
import { equal, ok } from "./assert.ts";

export const longLeaseMs = 600_000;

/** What databases and their drivers tend to refuse or change. */
export const awkwardText = `NUL \0, half \ud83d, whole 😀, "quotes" 'and' \\u0000 \\ {a,b} NULL $1\r\n\t `;

export const progress: Progress = {
  state: { format: stateFormat, status: "running", turns: 2, toolCalls: 3, usage: { ...noUsage(), inputTokens: 7 } },
  unanswered: [],
  lastEvent: 0,
  error: { code: "unknown_error", message: awkwardText },
};

export const said = (content: string): Message => ({ role: "user", content });

export function pendingCall(callId: string): PendingCall {
  return { callId, name: "refund", args: { note: awkwardText }, path: ["billing"] };
}

export function eventOf({ run }: Claim, seq: number): ThreadEvent {
  return { type: "custom", name: "note", data: awkwardText, seq, run, at: "2030-01-31T09:30:00.000Z" };
}

export async function refused(code: string, attempt: Promise<unknown>): Promise<void> {
  const thrown: unknown = await attempt.then(
    () => "no error",
    (error) => error?.code ?? String(error),
  );
  equal(thrown, code);
}

export type ThreadChecks = Record<string, (probe: ThreadProbe) => Promise<void>>;

/** One check's view of a store. It has an owner of its own, so checks can share a database. */
export class ThreadProbe {
  readonly store: ThreadStore;
  readonly owner = `owner-${crypto.randomUUID()}`;
  readonly #created: ThreadRef[] = [];

  constructor(store: ThreadStore) {
    this.store = store;
  }

  async create(options: { owner?: string; agent?: string; metadata?: Metadata } = {}): Promise<ThreadRef> {
    const { id, owner } = await this.store.createThread({ owner: this.owner, agent: "support", ...options });
    this.#created.push({ owner, thread: id });
    return { owner, thread: id };
  }

  async send(ref: ThreadRef, key: string): Promise<number> {
    return (await this.store.send({ ...ref, key, content: key })).seq;
  }

  tryClaim(ref: ThreadRef, leaseMs = longLeaseMs): Promise<Claim | null> {
    return this.store.storage.claim(ref, leaseMs);
  }

  async claim(ref: ThreadRef, leaseMs = longLeaseMs): Promise<Claim> {
    const claim = await this.tryClaim(ref, leaseMs);
    ok(claim !== null, "a thread that is due could not be claimed");
    return claim;
  }

  save(ref: ThreadRef, claim: Claim, change: Partial<Change>) {
    return this.store.storage.save(ref, claim, { leaseMs: longLeaseMs, ...change });
  }

  /** A thread whose run has taken one message. */
  async running(options: Parameters<ThreadProbe["create"]>[0] = {}) {
    const ref = await this.create(options);
    const seq = await this.send(ref, "first");
    const claim = await this.claim(ref);
    await this.save(ref, claim, { inbox: [{ seq, status: "started" }] });
    return { ref, claim, seq };
  }

  /** A thread that waits for decisions on the calls `a` and `b`. */
  async paused(options: Parameters<ThreadProbe["create"]>[0] = {}) {
    const { ref, claim } = await this.running(options);
    await this.save(ref, claim, { status: "paused", pending: [pendingCall("a"), pendingCall("b")], leaseMs: 0 });
    return ref;
  }

  async isDue(ref: ThreadRef): Promise<boolean> {
    const due = await this.store.storage.dueAcrossOwners(100_000);
    return due.some(({ owner, thread }) => owner === ref.owner && thread === ref.thread);
  }

  /** Everything that can be read of a thread. */
  snapshot(ref: ThreadRef): Promise<unknown[]> {
    const readers = ["transcript", "inbox", "history", "runs", "events", "pending"] as const;
    return Promise.all(readers.map((reader) => this.store[reader](ref)));
  }

  async cleanUp(): Promise<void> {
    for (const ref of this.#created) await this.store.deleteThread(ref);
  }
}
