import type { Message, PendingCall } from "../agent/index.ts";
import type { Decision } from "../tool/index.ts";
import type { Approval, HistoryEntry, InboxMessage, MessageStatus, MetadataFilter, NewMessage } from "./records.ts";
import type { Progress, Reply, RunStatus, StoredRun, Thread, ThreadEvent, ThreadRef } from "./records.ts";

/** At most `limit` records that come after the one whose `seq` is `cursor`, in the list's own order. */
export interface Range {
  cursor: number | undefined;
  limit: number;
}

/** The most messages that a run takes in at one turn. */
export const maxQueued = 100;

/** Long enough for a live runner to hear of a cancel. Nothing should wait out a dead one's lease, or a retry's delay. */
export const cancelGraceMs = 2000;

/** The right to write to a thread, and the thread as it was then. */
export interface Claim {
  run: string;
  /** The fencing token: 1 for a new run, and one more at each later claim. */
  token: number;
  /** 1 for a new run, and then what was last saved. */
  attempts: number;
  progress: Progress | null;
  isCancelled: boolean;
  thread: Thread;
  transcript: Message[];
  /** The oldest `maxQueued` of its queued messages. */
  queued: InboxMessage[];
}

/** One step of a run. What is left out stays as it is. */
export interface Change {
  /** Keeps others from claiming for this long from now. */
  leaseMs: number;
  status?: RunStatus;
  attempts?: number;
  progress?: Progress;
  /** Keeps the first `kept` messages, and puts `added` after them. `isAppend` says that there are no others to drop. */
  transcript?: { kept: number; added: Message[]; isAppend?: boolean };
  /** Each of these also records this run as its `run`. */
  inbox?: { seq: number; status: MessageStatus }[];
  /** An entry for the history. */
  reply?: Reply;
  events?: ThreadEvent[];
  /** Opens an approval for each of these that has none, and closes the thread's others. */
  pending?: PendingCall[];
}

/** What a runner learns from each save. */
export interface News {
  /** Whether a message is queued. It must count one whose sender then found the thread taken by this run. */
  hasMail: boolean;
  isCancelled: boolean;
}

/**
 * What a database must do to hold threads. `ThreadStore` checks every value before it gets here.
 * Each method is atomic, and treats another owner's thread as missing: it gives null, false or an empty list.
 */
export interface ThreadStorage<Transaction = never> {
  createThread(thread: Omit<Thread, "seq" | "createdAt" | "lastEvent">, db: Transaction | undefined): Promise<Thread>;
  getThread(ref: ThreadRef): Promise<Thread | null>;
  /** Newest first. */
  listThreads(owner: string, agent: string | undefined, range: Range): Promise<Thread[]>;
  /** Removes everything in it too. */
  deleteThread(ref: ThreadRef): Promise<boolean>;
  /** The oldest thread of each of the owner's agents. */
  directory(owner: string): Promise<{ agent: string; thread: string }[]>;

  /** Queues a message, unless the thread has had its key. */
  send(ref: ThreadRef, message: NewMessage, db: Transaction | undefined): Promise<Sent | null>;
  /** Oldest first. */
  inbox(ref: ThreadRef, status: MessageStatus | undefined, range: Range): Promise<InboxMessage[]>;
  transcript(ref: ThreadRef): Promise<Message[]>;
  /** The replies, and the messages that are from no agent. Newest first. */
  history(ref: ThreadRef, range: Range): Promise<HistoryEntry[]>;
  /** Newest first. */
  runs(ref: ThreadRef, range: Range): Promise<StoredRun[]>;
  /** Oldest first. */
  events(ref: ThreadRef, run: string | undefined, range: Range): Promise<ThreadEvent[]>;

  /** The open approvals, decided or not. Oldest first. */
  approvals(ref: ThreadRef): Promise<Approval[]>;
  /** The open approvals with no decision. Oldest first. */
  pendingAcrossOwners(metadata: MetadataFilter, range: Range): Promise<Approval[]>;
  /** Records a decision on an open approval that has none. Gives the decision that the call has, new or old. */
  decide(ref: ThreadRef, callId: string, decision: Decision): Promise<Decision | null>;
  /** Marks the open run as cancelled, for its runner or the next to end, and cuts its lease to `cancelGraceMs`. */
  cancel(ref: ThreadRef): Promise<boolean>;

  /**
   * A thread is due if it has queued messages and no open run, or if its open run's lease has run out
   * and the run is `running`, is marked as cancelled, or has an open approval with a decision. Oldest first.
   */
  dueAcrossOwners(limit: number): Promise<ThreadRef[]>;
  /** If the thread is due: starts a run or takes over the open one, and makes it `running`. */
  claim(ref: ThreadRef, leaseMs: number): Promise<Claim | null>;
  /** Gives null, and writes nothing, unless the run is open and `token` is its latest. */
  save(ref: ThreadRef, claim: Pick<Claim, "run" | "token">, change: Change): Promise<News | null>;
}

export interface Sent {
  seq: number;
  /** Whether the thread had this key already, so that nothing was added. */
  isDuplicate: boolean;
}

/** Carries wake-ups to workers on other machines. */
export interface WakeQueue {
  /** `driver` is the connection whose transaction the wake-up belongs to. */
  enqueue(ref: ThreadRef, driver: unknown): Promise<void>;
  /** Hands over one wake-up at a time. Resolves to the function that stops this. */
  consume(wake: (ref: ThreadRef) => Promise<void>): Promise<() => Promise<void>>;
}
