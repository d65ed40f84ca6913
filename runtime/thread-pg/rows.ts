// Rows as records. A `json` column holds whatever was put in it, which the casts here restate.
import type { PendingCall } from "../agent/index.ts";
import type { Approval, HistoryEntry, InboxMessage, Metadata, StoredRun, Thread } from "../thread/index.ts";
import type { OpenApprovalsRow } from "./approvals_sql.ts";
import type { RunsRow } from "./runs_sql.ts";
import type { GetThreadRow, HistoryRow, InboxRow } from "./threads_sql.ts";

export function toThread({ created_at, last_event, metadata, ...row }: GetThreadRow): Thread {
  return { ...row, metadata: metadata as Metadata, createdAt: created_at, lastEvent: last_event ?? 0 };
}

export function toInboxMessage({ body, sender, created_at, ...row }: InboxRow): InboxMessage {
  return { ...row, ...(body as object), from: sender, createdAt: created_at } as InboxMessage;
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
