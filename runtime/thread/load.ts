import { messageFormat, noUsage, pendingCalls, stateFormat, type Decisions, type RunState } from "../agent/index.ts";
import { ThreadError, threadNotFound } from "./errors.ts";
import { Intake } from "./intake.ts";
import type { InboxMessage, Thread, ThreadEvent, ThreadRef } from "./records.ts";
import type { Claim, ThreadStorage } from "./storage.ts";

const everything = 2 ** 31 - 1;
const maxMessagesPerTurn = 100;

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
  return storage.inbox(ref, "queued", { cursor: undefined, limit: maxMessagesPerTurn });
}

export async function load(storage: ThreadStorage, ref: ThreadRef, { run, progress }: Claim): Promise<Loaded> {
  const [thread, messages, inbox] = await Promise.all([
    storage.getThread(ref),
    storage.transcript(ref),
    progress ? storage.inbox(ref, "started", { cursor: undefined, limit: everything }) : readQueued(storage, ref),
  ]);
  if (!thread) throw threadNotFound();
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
    return { thread, state, intake: new Intake([], []), isResumed: false, queued: inbox, decisions: {} };
  }

  const state = { ...progress.state, messages };
  const intake = new Intake(inbox, progress.unanswered);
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
