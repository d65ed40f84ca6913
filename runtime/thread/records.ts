// What a thread store holds. All of it is plain JSON. A `seq` is a positive integer that grows with each new record.
import type { ErrorCode, PendingCall, RunState, StopReason, ToolCall, ToolResultPart } from "../agent/index.ts";
import type { Usage, UserMessage } from "../agent/index.ts";
import type { Decision, Json } from "../tool/index.ts";

export type Metadata = Readonly<Record<string, Json>>;

/** Matches the threads whose metadata has each of these values. */
export type MetadataFilter = Readonly<Record<string, string | number | boolean>>;

export interface ThreadRef {
  owner: string;
  /** The thread's id. */
  thread: string;
}

export interface Thread {
  id: string;
  seq: number;
  owner: string;
  /** The name of the agent that answers. */
  agent: string;
  metadata: Metadata;
  /** The version of the messages and records in it. */
  format: number;
  createdAt: string;
  /** The `seq` of its latest event, or 0. */
  lastEvent: number;
}

/** The agent that sent a message. */
export interface Sender {
  agent: string;
  /** Where a reply goes. */
  thread?: string | undefined;
  /** How many messages between agents led to this one, itself included. */
  hops: number;
}

export interface NewMessage {
  /** A thread accepts each key once. */
  key: string;
  content: UserMessage["content"];
  metadata: Metadata;
  from: Sender | null;
}

export const messageStatuses = ["queued", "started", "done", "failed", "cancelled"] as const;
export type MessageStatus = (typeof messageStatuses)[number];

export interface InboxMessage extends NewMessage {
  seq: number;
  status: MessageStatus;
  /** The run that last took it. */
  run: string | null;
  createdAt: string;
}

/** What the agent said to its user. */
export interface Reply {
  content: string;
  /** The answer of an agent that has an output. */
  output?: Json;
}

export type HistoryEntry = { seq: number; status: MessageStatus; createdAt: string } & (
  ({ role: "user" } & Omit<NewMessage, "from">) | ({ role: "assistant" } & Reply)
);

/** A run is open while it is `running` or `paused`. A thread has one open run at most. */
export type RunStatus = "running" | "paused" | "done" | "failed" | "cancelled";

export interface RunFailure {
  /** `crashed`: its runner died or stalled at every attempt. */
  code: ErrorCode | "crashed";
  message: string;
}

/** What the next runner needs, beside the transcript. Storage keeps it as it is given. */
export interface Progress {
  state: Omit<RunState, "messages">;
  /** The messages in the transcript that the model has not answered yet, by `seq`. */
  unanswered: number[];
  /** Tool results in later events are missing from `state`. */
  lastEvent: number;
  error?: RunFailure;
}

export interface StoredRun {
  id: string;
  seq: number;
  status: RunStatus;
  progress: Progress | null;
  startedAt: string;
  endedAt: string | null;
}

export interface ThreadRun extends Omit<StoredRun, "progress"> {
  turns: number;
  toolCalls: number;
  usage: Usage;
  error: RunFailure | null;
}

export interface Approval extends PendingCall {
  seq: number;
  owner: string;
  thread: string;
  /** The thread's agent and metadata. */
  agent: string;
  metadata: Metadata;
  createdAt: string;
  decision: Decision | null;
}

export type RunEvent =
  /** A runner starts or resumes the run. Text since the last tool call is void. */
  | { type: "run_start"; attempt: number }
  /** The attempt met a retryable error, and another will follow. */
  | { type: "interrupted"; error: RunFailure }
  | { type: "message_taken"; message: number; key: string; from: Sender | null }
  | { type: "text"; text: string }
  | ({ type: "tool_call_end" } & ToolCall)
  | { type: "turn_end"; turn: number; usage?: Partial<Usage> | undefined; stopReason?: StopReason | undefined }
  | {
      type: "tool_result";
      callId: string;
      id: string;
      name: string;
      content: ToolResultPart["content"];
      isError: boolean;
      decision: Decision | undefined;
    }
  | { type: "answer_rejected"; reason: string }
  | ({ type: "decision"; callId: string } & Decision)
  | { type: "custom"; name: string; data: Json }
  | { type: "paused"; text: string; pending: PendingCall[]; usage: Usage }
  | { type: "done"; text: string; output?: Json; usage: Usage }
  | { type: "failed"; error: RunFailure }
  | { type: "cancelled" };

/** A thread's events are numbered 1, 2, 3... across all its runs. */
export type ThreadEvent = RunEvent & { seq: number; run: string; at: string };

export interface Page<Item> {
  items: Item[];
  /** The `cursor` of the next page, or null on the last. */
  next: string | null;
}
