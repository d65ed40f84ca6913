// Rows as records. A `json` column holds whatever was put in it, which the casts here restate.
import type { Message, PendingCall } from "../agent/index.ts";
import type { Approval, Claim, HistoryEntry, InboxMessage, Metadata, Progress } from "../thread/index.ts";
import type { StoredRun, Thread, ThreadRef } from "../thread/index.ts";
import type { OpenApprovalsRow } from "./approvals_sql.ts";
import type { ClaimRow, RunsRow } from "./runs_sql.ts";
import type { GetThreadRow, HistoryRow, InboxRow } from "./threads_sql.ts";

export function toThread(row: GetThreadRow): Thread {
  const { id, seq, owner, agent, metadata, format, created_at, last_event } = row;
  return {
    id,
    seq,
    owner,
    agent,
    metadata: metadata as Metadata,
    format,
    createdAt: created_at,
    lastEvent: last_event ?? 0,
  };
}

export function toInboxMessage({ seq, key, status, run, body, sender, created_at }: InboxRow): InboxMessage {
  return { seq, key, status, run, ...(body as object), from: sender, createdAt: created_at } as InboxMessage;
}

export function toHistoryEntry({ key, body, created_at, ...row }: HistoryRow): HistoryEntry {
  const author = key === null ? { role: "assistant" } : { role: "user", key };
  return { ...author, ...row, ...(body as object), createdAt: created_at } as HistoryEntry;
}

export function toRun({ started_at, ended_at, ...row }: RunsRow): StoredRun {
  return { ...row, startedAt: started_at, endedAt: ended_at } as StoredRun;
}

export function toApproval({ call, created_at, ...row }: OpenApprovalsRow): Approval {
  return { ...(call as PendingCall), ...row, createdAt: created_at } as Approval;
}

export function toClaim({ owner, thread: id }: ThreadRef, row: ClaimRow): Claim {
  const { run, token, attempts, progress, is_cancelled, transcript, queued } = row;
  // Inside JSON, a time is written in the connection's zone.
  const inUtc = (message: InboxRow) => ({ ...message, created_at: new Date(message.created_at).toISOString() });
  return {
    run,
    token,
    attempts,
    progress: progress as Progress | null,
    isCancelled: is_cancelled,
    thread: toThread({ id, owner, ...row }),
    transcript: transcript as Message[],
    queued: (queued as InboxRow[]).map(inUtc).map(toInboxMessage),
  };
}
