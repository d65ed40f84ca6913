import { messageFormat, noUsage, type Message, type UserMessage } from "../agent/index.ts";
import type { Decision } from "../tool/index.ts";
import { checkedContent, checkedFilter, checkedLimit, checkedMetadata, checkedName, checkedRef } from "./checks.ts";
import { checkedStatus, idOf, isName, paged, refOf, searchableMetadata, type PageOptions } from "./checks.ts";
import { invalid, ThreadError, threadNotFound } from "./errors.ts";
import type { Approval, HistoryEntry, InboxMessage, MessageStatus, Metadata, MetadataFilter } from "./records.ts";
import type { Page, Sender, StoredRun, Thread, ThreadEvent, ThreadRef, ThreadRun } from "./records.ts";
import type { Sent, ThreadStorage, WakeQueue } from "./storage.ts";

export interface CreateOptions<Transaction> {
  owner: string;
  agent: string;
  metadata?: Metadata | undefined;
  /** A transaction of yours to join. */
  db?: Transaction | undefined;
}

export interface SendOptions<Transaction> extends ThreadRef {
  /** Sending a key again does nothing, so a retry is always safe. */
  key: string;
  content: UserMessage["content"];
  metadata?: Metadata | undefined;
  /** Set by the messenger. */
  from?: Sender | undefined;
  /** A transaction of yours to join. */
  db?: Transaction | undefined;
}

/** Threads in any storage. A thread that is missing, malformed or another owner's is a `not_found` error. */
export class ThreadStore<Transaction = never> {
  readonly storage: ThreadStorage<Transaction>;
  readonly queue: WakeQueue | undefined;
  /** Workers in this process, which hear of each thread that this store gives work to. */
  readonly watchers = new Set<(ref: ThreadRef) => void>();

  constructor(storage: ThreadStorage<Transaction>, queue?: WakeQueue) {
    this.storage = storage;
    this.queue = queue;
  }

  async createThread({ owner, agent, metadata, db }: CreateOptions<Transaction>): Promise<Thread> {
    const names = { owner: checkedName("owner", owner), agent: checkedName("agent", agent) };
    const thread = { id: crypto.randomUUID(), ...names, metadata: searchableMetadata(metadata), format: messageFormat };
    return this.storage.createThread(thread, db);
  }

  /** Null if it is not found. */
  async getThread(options: ThreadRef): Promise<Thread | null> {
    const ref = refOf(options);
    return ref ? this.storage.getThread(ref) : null;
  }

  /** Newest first. */
  listThreads(options: { owner: string; agent?: string | undefined } & PageOptions): Promise<Page<Thread>> {
    const { owner, agent } = options;
    const canMatch = isName(owner) && (agent === undefined || isName(agent));
    return paged(options, async (range) => (canMatch ? this.storage.listThreads(owner, agent, range) : []));
  }

  /** Removes a thread and all that is in it, and says whether it was there. A run that is under way stops. */
  async deleteThread(options: ThreadRef): Promise<boolean> {
    const ref = refOf(options);
    return ref ? this.storage.deleteThread(ref) : false;
  }

  /** Queues a message for the thread's agent. */
  async send(options: SendOptions<Transaction>): Promise<Sent> {
    const ref = checkedRef(options);
    const message = {
      key: checkedName("key", options.key),
      content: checkedContent(options.content),
      metadata: checkedMetadata(options.metadata),
      from: options.from ?? null,
    };
    const sent = await this.storage.send(ref, message, options.db);
    if (!sent) throw threadNotFound();
    wake(this, ref);
    return sent;
  }

  /** The messages that were sent, and what became of each. Oldest first. */
  async inbox(options: ThreadRef & { status?: MessageStatus | undefined } & PageOptions): Promise<Page<InboxMessage>> {
    const status = checkedStatus(options.status);
    return paged(options, (range) => read(this, options, (ref) => this.storage.inbox(ref, status, range)));
  }

  /** What the model sees. */
  transcript(options: ThreadRef): Promise<Message[]> {
    return read(this, options, (ref) => this.storage.transcript(ref));
  }

  /** What a client may see. The first page is the latest, and each page reads oldest first. */
  async history(options: ThreadRef & PageOptions): Promise<Page<HistoryEntry>> {
    const page = await paged(options, (range) => read(this, options, (ref) => this.storage.history(ref, range)));
    return { ...page, items: page.items.toReversed() };
  }

  /** Newest first. */
  async runs(options: ThreadRef & PageOptions): Promise<Page<ThreadRun>> {
    const page = await paged(options, (range) => read(this, options, (ref) => this.storage.runs(ref, range)));
    return { ...page, items: page.items.map(summaryOf) };
  }

  /** The events whose `seq` is past `after`, of the whole thread or of one run. They hold tool arguments and results. */
  async events(
    options: ThreadRef & { run?: string | undefined; after?: number | undefined; limit?: number | undefined },
  ): Promise<ThreadEvent[]> {
    const { after = 0 } = options;
    if (!Number.isSafeInteger(after) || after < 0) throw invalid("after", `must be the "seq" of an event`);
    const run = idOf(options.run);
    const range = { cursor: after, limit: checkedLimit(options.limit) };
    const canMatch = run !== undefined || options.run === undefined;
    return read(this, options, async (ref) => (canMatch ? this.storage.events(ref, run, range) : []));
  }

  /** The calls that wait for a decision. */
  async pending(options: ThreadRef): Promise<Approval[]> {
    const approvals = await read(this, options, (ref) => this.storage.approvals(ref));
    return approvals.filter(({ decision }) => decision === null);
  }

  /** Every owner's calls that wait for a decision, oldest first. It is for staff: check who asks. */
  async pendingAcrossOwners(
    options: { metadata?: MetadataFilter | undefined } & PageOptions = {},
  ): Promise<Page<Approval>> {
    const filter = checkedFilter(options.metadata);
    return paged(options, (range) => this.storage.pendingAcrossOwners(filter, range));
  }

  /** Approves or denies a call. The first decision stands: repeating it is harmless, and reversing it a `conflict`. */
  async decide(options: ThreadRef & { callId: string } & Decision): Promise<Decision> {
    const ref = checkedRef(options);
    const { callId, approved, by, reason } = options;
    if (typeof approved !== "boolean") throw invalid("approved", "must be true or false");
    for (const [field, value] of Object.entries({ by, reason })) {
      if (value !== undefined && typeof value !== "string") throw invalid(field, "must be a string");
    }
    const standing = isName(callId) && (await this.storage.decide(ref, callId, { approved, by, reason }));
    if (!standing) throw new ThreadError("not_found", "pending call not found");
    if (standing.approved !== approved) {
      throw new ThreadError("conflict", `the call was already ${standing.approved ? "approved" : "denied"}`);
    }
    wake(this, ref);
    return standing;
  }

  /** Cancels the run that is under way or paused, in any process, and says whether there was one. */
  async cancel(options: ThreadRef): Promise<boolean> {
    const ref = checkedRef(options);
    const hadRun = await this.storage.cancel(ref);
    if (hadRun) wake(this, ref);
    else if (!(await this.storage.getThread(ref))) throw threadNotFound();
    return hadRun;
  }
}

// These are not private methods, which would keep an ejected copy of the class from passing for the packaged one.
function wake(store: ThreadStore, ref: ThreadRef): void {
  for (const watcher of store.watchers) watcher(ref);
}

/** Tells an empty list from a missing thread. */
async function read<Item>(store: ThreadStore, given: ThreadRef, list: (ref: ThreadRef) => Promise<Item[]>) {
  const ref = checkedRef(given);
  const items = await list(ref);
  if (items.length === 0 && !(await store.storage.getThread(ref))) throw threadNotFound();
  return items;
}

function summaryOf({ progress, ...run }: StoredRun): ThreadRun {
  const { turns = 0, toolCalls = 0, usage = noUsage() } = progress?.state ?? {};
  return { ...run, turns, toolCalls, usage, error: progress?.error ?? null };
}
