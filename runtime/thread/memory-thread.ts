import type { Message, PendingCall } from "../agent/index.ts";
import type { Decision } from "../tool/index.ts";
import type { Approval, HistoryEntry, InboxMessage, NewMessage, StoredRun, Thread, ThreadEvent } from "./records.ts";
import { cancelGraceMs, maxQueued, type Change, type Claim, type News, type Sent } from "./storage.ts";

/** Through JSON, so that values come back as they would from a database. */
export function copy<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

interface OpenRun {
  record: StoredRun;
  token: number;
  attempts: number;
  leasedUntil: number;
  isCancelled: boolean;
}

const now = () => new Date().toISOString();

/** One thread of the memory store. */
export class MemoryThread {
  readonly info: Thread;
  readonly transcript: Message[] = [];
  /** By `seq`. */
  readonly inbox = new Map<number, InboxMessage>();
  readonly runs: StoredRun[] = [];
  readonly events: ThreadEvent[] = [];
  /** The open ones, by call id. */
  readonly approvals = new Map<string, Approval>();
  readonly #decisions = new Map<string, Decision>();
  readonly #keys = new Map<string, number>();
  readonly #queued = new Set<number>();
  readonly #replies: HistoryEntry[] = [];
  readonly #nextSeq: () => number;
  #open: OpenRun | undefined;

  constructor(info: Thread, nextSeq: () => number) {
    this.info = info;
    this.#nextSeq = nextSeq;
  }

  send(message: NewMessage): Sent {
    const earlier = this.#keys.get(message.key);
    if (earlier) return { seq: earlier, isDuplicate: true };
    const seq = this.#nextSeq();
    this.#keys.set(message.key, seq);
    this.#queued.add(seq);
    this.inbox.set(seq, { ...message, seq, status: "queued", run: null, createdAt: now() });
    return { seq, isDuplicate: false };
  }

  history(): HistoryEntry[] {
    const entries = [...this.#replies];
    for (const { seq, status, createdAt, key, content, metadata, from } of this.inbox.values()) {
      if (from === null) entries.push({ role: "user", seq, status, createdAt, key, content, metadata });
    }
    return entries;
  }

  decide(callId: string, decision: Decision): Decision | undefined {
    const approval = this.approvals.get(callId);
    if (approval) this.#decisions.set(callId, (approval.decision ??= decision));
    return this.#decisions.get(callId);
  }

  cancel(): boolean {
    const open = this.#open;
    if (!open) return false;
    open.isCancelled = true;
    open.leasedUntil = Math.min(open.leasedUntil, Date.now() + cancelGraceMs);
    return true;
  }

  isDue(): boolean {
    return (this.#open?.leasedUntil ?? 0) <= Date.now() && this.hasWork();
  }

  /** Whether it is due, or will be once its lease runs out. */
  hasWork(): boolean {
    const open = this.#open;
    if (!open) return this.#queued.size > 0;
    const isDecided = [...this.approvals.values()].some(({ decision }) => decision !== null);
    return open.record.status === "running" || open.isCancelled || isDecided;
  }

  /** The `seq` of the work that makes it due. */
  waitingSince(): number {
    return this.#open?.record.seq ?? this.#queued.values().next().value!;
  }

  claim(leaseMs: number): Claim | undefined {
    if (!this.isDue()) return undefined;
    const open = (this.#open ??= this.#startRun());
    open.record.status = "running";
    open.leasedUntil = Date.now() + leaseMs;
    const oldest = [...this.#queued].sort((a, b) => a - b).slice(0, maxQueued);
    return {
      run: open.record.id,
      token: ++open.token,
      attempts: open.attempts,
      progress: open.record.progress,
      isCancelled: open.isCancelled,
      thread: this.info,
      transcript: this.transcript,
      queued: oldest.map((seq) => this.inbox.get(seq)!),
    };
  }

  #startRun(): OpenRun {
    const identity = { id: crypto.randomUUID(), seq: this.#nextSeq() };
    const record: StoredRun = { ...identity, status: "running", progress: null, startedAt: now(), endedAt: null };
    this.runs.push(record);
    return { record, token: 0, attempts: 1, leasedUntil: 0, isCancelled: false };
  }

  save({ run, token }: Pick<Claim, "run" | "token">, change: Change): News | undefined {
    const open = this.#open;
    if (open?.record.id !== run || open.token !== token) return undefined;
    this.#updateRun(open, change);

    const { transcript, inbox = [], reply, events = [], pending } = change;
    if (transcript) {
      this.transcript.length = transcript.kept;
      for (const message of transcript.added) this.transcript.push(message);
    }
    for (const { seq, status } of inbox) {
      Object.assign(this.inbox.get(seq)!, { status, run });
      if (status === "queued") this.#queued.add(seq);
      else this.#queued.delete(seq);
    }
    if (reply)
      this.#replies.push({ role: "assistant", ...reply, seq: this.#nextSeq(), status: "done", createdAt: now() });
    for (const event of events) this.events.push(event);
    this.info.lastEvent = this.events.at(-1)?.seq ?? 0;
    if (pending) this.#setPending(pending);
    return { hasMail: this.#queued.size > 0, isCancelled: open.isCancelled };
  }

  #updateRun(open: OpenRun, { leaseMs, attempts, status, progress }: Change): void {
    const { record } = open;
    open.leasedUntil = Date.now() + leaseMs;
    open.attempts = attempts ?? open.attempts;
    record.status = status ?? record.status;
    record.progress = progress ?? record.progress;
    if (record.status === "running" || record.status === "paused") return;
    record.endedAt = now();
    this.#open = undefined;
  }

  #setPending(pending: PendingCall[]): void {
    const waiting = new Set(pending.map(({ callId }) => callId));
    for (const callId of this.approvals.keys()) if (!waiting.has(callId)) this.approvals.delete(callId);
    const { owner, id: thread, agent, metadata } = this.info;
    for (const call of pending.filter(({ callId }) => !this.approvals.has(callId))) {
      const details = { seq: this.#nextSeq(), owner, thread, agent, metadata, createdAt: now(), decision: null };
      this.approvals.set(call.callId, { ...call, ...details });
    }
  }
}
