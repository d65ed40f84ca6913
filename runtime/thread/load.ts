import { messageFormat, noUsage, pendingCalls, stateFormat, type Decisions, type RunState } from "../agent/index.ts";
import { ThreadError } from "./errors.ts";
import { Intake } from "./intake.ts";
import type { InboxMessage, Thread, ThreadEvent, ThreadRef } from "./records.ts";
import { maxQueued, type Claim, type ThreadStorage } from "./storage.ts";

const everything = 2 ** 31 - 1;

/** A thread as its new runner finds it. */
export interface Loaded {
  thread: Thread;
  state: RunState;
  intake: Intake;
  /** Whether the run has saved a step. If not, it starts from `queued`. */
  isResumed: boolean;
  queued: InboxMessage[];
  decisions: Decisions;
}

export function readQueued(storage: ThreadStorage, ref: ThreadRef): Promise<InboxMessage[]> {
  return storage.inbox(ref, "queued", { cursor: undefined, limit: maxQueued });
}

export async function load(storage: ThreadStorage, ref: ThreadRef, claim: Claim): Promise<Loaded> {
  const { run, progress, thread, transcript: messages, queued } = claim;
  if (thread.format !== messageFormat) {
    throw new ThreadError(
      "conflict",
      `the thread has format ${thread.format}, not ${messageFormat}: upgrade agentflow`,
    );
  }
  if (!progress) {
    const state: RunState = {
      format: stateFormat,
      status: "running",
      messages,
      turns: 0,
      toolCalls: 0,
      usage: noUsage(),
    };
    return { thread, state, intake: new Intake([], []), isResumed: false, queued, decisions: {} };
  }

  const state = { ...progress.state, messages };
  const started = await storage.inbox(ref, "started", { cursor: undefined, limit: everything });
  const intake = new Intake(started, progress.unanswered);
  if (state.pending) {
    restoreResults(state, await storage.events(ref, run, { cursor: progress.lastEvent, limit: everything }));
  }
  return { thread, state, intake, isResumed: true, queued: [], decisions: await decisionsOn(state, storage, ref) };
}

/** A result is saved as its event alone, since rewriting the whole turn for each would be quadratic. */
function restoreResults(state: RunState, events: ThreadEvent[]): void {
  const calls = new Map(state.pending?.calls.map((call) => [call.callId, call]));
  for (const event of events) {
    if (event.type !== "tool_result") continue;
    const { callId, id, name, content, isError } = event;
    const call = calls.get(callId);
    if (!call) continue;
    call.result = { type: "tool_result", id, name, content, ...(isError && { isError }) };
    delete call.subagents;
  }
}

async function decisionsOn(state: RunState, storage: ThreadStorage, ref: ThreadRef): Promise<Decisions> {
  const waiting = new Set(pendingCalls(state).map(({ callId }) => callId));
  const approvals = waiting.size > 0 ? await storage.approvals(ref) : [];
  return Object.fromEntries(
    approvals.flatMap(({ callId, decision }) => (decision && waiting.has(callId) ? [[callId, decision]] : [])),
  );
}
