import type { Message } from "../agent/index.ts";
import { transaction, type Database } from "../sql/index.ts";
import type { Change, Claim, Range, ThreadEvent, ThreadRef, ThreadStorage, WakeQueue } from "../thread/index.ts";
import { cancelGraceMs, maxQueued } from "../thread/index.ts";
import type { Decision } from "../tool/index.ts";
import * as approvals from "./approvals_sql.ts";
import * as runs from "./runs_sql.ts";
import * as threads from "./threads_sql.ts";
import { toApproval, toClaim, toHistoryEntry, toInboxMessage, toRun, toThread } from "./rows.ts";

const forwards = ({ cursor = 0, limit }: Range) => ({ after: cursor, limit });
const backwards = ({ cursor = Number.MAX_SAFE_INTEGER, limit }: Range) => ({ before: cursor, limit });

export function postgresStorage(db: Database, queue: WakeQueue | undefined): ThreadStorage<Database> {
  /** Commits a write together with its wake-up, if it wrote a row. */
  function waking<Row>(ref: ThreadRef, target: Database, write: (db: Database) => Promise<Row | null>) {
    if (!queue) return write(target);
    return transaction(target, async (tx) => {
      const row = await write(tx);
      if (row) await queue.enqueue(ref, tx.driver);
      return row;
    });
  }

  return {
    async createThread(thread, target = db) {
      const row = await threads.createThread(target, thread);
      return toThread({ ...row!.thread, last_event: null } as threads.GetThreadRow);
    },
    async getThread(ref) {
      const row = await threads.getThread(db, ref);
      return row && toThread(row);
    },
    async listThreads(owner, agent, range) {
      return (await threads.listThreads(db, { owner, agent, ...backwards(range) })).map(toThread);
    },
    deleteThread: async (ref) => (await threads.deleteThread(db, ref)) > 0,
    directory: (owner) => threads.directory(db, { owner }),

    async send(ref, { key, from, ...body }, target = db) {
      const message = { ...ref, key, sender: from, body };
      const added = await waking(ref, target, async (tx) => (await threads.insertMessage(tx, message))!.seq);
      if (added) return { seq: added, isDuplicate: false };
      const earlier = await threads.findMessage(target, { ...ref, key });
      return earlier && { seq: earlier.seq, isDuplicate: true };
    },
    async inbox(ref, status, range) {
      return (await threads.inbox(db, { ...ref, status, ...forwards(range) })).map(toInboxMessage);
    },
    transcript: async (ref) => (await threads.transcript(db, ref)).map(({ message }) => message as Message),
    history: async (ref, range) => (await threads.history(db, { ...ref, ...backwards(range) })).map(toHistoryEntry),
    runs: async (ref, range) => (await runs.runs(db, { ...ref, ...backwards(range) })).map(toRun),
    async events(ref, run, range) {
      return (await threads.events(db, { ...ref, run, ...forwards(range) })).map(({ event }) => event as ThreadEvent);
    },

    approvals: async (ref) => (await approvals.openApprovals(db, ref)).map(toApproval),
    async pendingAcrossOwners(filter, range) {
      return (await approvals.pendingAcrossOwners(db, { filter, ...forwards(range) })).map(toApproval);
    },
    async decide(ref, callId, decision) {
      const values = { ...ref, call_id: callId, decision };
      const row = await waking(ref, db, (tx) => approvals.decide(tx, values));
      return row && (row.decision as Decision);
    },
    async cancel(ref) {
      const values = { ...ref, grace_ms: cancelGraceMs };
      return (await waking(ref, db, (tx) => runs.cancel(tx, values))) !== null;
    },

    dueAcrossOwners: (limit) => runs.dueAcrossOwners(db, { limit }),
    async claim(ref, leaseMs) {
      const row = await runs.claim(db, { ...ref, lease_ms: leaseMs, max_queued: maxQueued });
      return row && toClaim(ref, row);
    },
    async save(ref, claim, change) {
      const { news } = (await runs.save(db, saveParams(ref, claim, change)))!;
      return news && { hasMail: news.has_mail!, isCancelled: news.is_cancelled! };
    },
  };
}

function saveParams({ owner, thread }: ThreadRef, { run, token }: Pick<Claim, "run" | "token">, change: Change) {
  const { leaseMs, status, attempts, progress, transcript, inbox = [], reply, events = [], pending } = change;
  return {
    owner,
    thread,
    run,
    token,
    lease_ms: leaseMs,
    status,
    attempts,
    progress,
    kept: transcript?.kept,
    added: transcript?.added,
    is_append: transcript?.isAppend ?? false,
    seqs: inbox.map((message) => message.seq),
    statuses: inbox.map((message) => message.status),
    reply,
    first_event: events[0]?.seq,
    events,
    call_ids: pending?.map((call) => call.callId),
    calls: pending,
  };
}
