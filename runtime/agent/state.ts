import type { Decision, Json } from "../tool/index.ts";
import { invalidRequest } from "./errors.ts";
import type { AssistantMessage, Message, ToolMessage, ToolResultPart } from "./message.ts";
import type { Usage } from "./usage.ts";

/** The version of `RunState`. */
export const stateFormat = 1;

/** Everything needed to carry on with a run, as plain JSON. */
export interface RunState {
  format: typeof stateFormat;
  status: "running" | "paused" | "done";
  /** Never holds a call without its result. */
  messages: Message[];
  /** The turn whose calls are under way. It joins `messages` once they all have results. */
  pending?: { message: AssistantMessage; calls: CallState[] };
  turns: number;
  toolCalls: number;
  usage: Usage;
}

export interface ToolCall {
  /** Minted by the loop: unique, and the same after a resume. */
  callId: string;
  /** The provider's id for the call. */
  id: string;
  name: string;
  /** JSON text, exactly as the model wrote it. */
  arguments: string;
}

export interface CallState extends ToolCall {
  /** Set once a person has been asked. */
  asked?: true;
  decision?: Decision;
  /** The runs that the tool has started. */
  subagents?: Subrun[];
  result?: ToolResultPart;
}

export interface Subrun {
  agent: string;
  task: string;
  state: RunState;
}

/** A call that waits for a person's decision. */
export interface PendingCall {
  callId: string;
  name: string;
  args: Json;
  /** The subagents that lead to the call, outermost first. Empty for the agent's own calls. */
  path: string[];
}

/** Decisions by `callId`. */
export type Decisions = Readonly<Record<string, Decision>>;

function awaitsDecision(call: CallState): boolean {
  return call.asked === true && call.decision === undefined;
}

/** Whether nothing can happen to a call until someone decides. */
export function isBlocked(call: CallState): boolean {
  if (!call.subagents) return awaitsDecision(call);
  const statuses = call.subagents.map(({ state }) => state.status);
  return statuses.includes("paused") && !statuses.includes("running");
}

/** The calls that wait for a decision, those of subagents included. */
export function pendingCalls(state: Pick<RunState, "pending">): PendingCall[] {
  return (state.pending?.calls ?? []).flatMap((call) => {
    if (awaitsDecision(call)) {
      return { callId: call.callId, name: call.name, args: JSON.parse(call.arguments.trim() || "{}"), path: [] };
    }
    return (call.subagents ?? []).flatMap((subrun) =>
      pendingCalls(subrun.state).map((nested) => ({ ...nested, path: [subrun.agent, ...nested.path] })),
    );
  });
}

/** A copy of a saved state with the decisions recorded in it. */
export function restoreState(saved: RunState, decisions: Decisions = {}): RunState {
  if (saved.format !== stateFormat) {
    throw invalidRequest(`the state has format ${saved.format}, not ${stateFormat}`);
  }
  const state = { ...saved, messages: saved.messages.slice() };
  if (saved.pending) state.pending = structuredClone(saved.pending);
  for (const [callId, decision] of Object.entries(decisions)) {
    if (typeof decision?.approved !== "boolean") {
      throw invalidRequest(`the decision on call ${callId} needs "approved": true or false`);
    }
    if (!decide(state, callId, decision)) {
      throw invalidRequest(`call ${callId} is not waiting for a decision`);
    }
  }
  return state;
}

function decide(state: RunState, callId: string, decision: Decision): boolean {
  const found = state.pending?.calls.some((call) => {
    if (call.callId !== callId) return call.subagents?.some((subrun) => decide(subrun.state, callId, decision));
    if (awaitsDecision(call)) call.decision = { ...decision };
    // Repeating a decision is harmless; reversing one is not possible.
    return call.decision?.approved === decision.approved;
  });
  if (found) state.status = "running";
  return found === true;
}

export function failedResult({ id, name }: Pick<ToolCall, "id" | "name">, content: string): ToolResultPart {
  return { type: "tool_result", id, name, content, isError: true };
}

export function resultsMessage(calls: CallState[]): ToolMessage {
  return { role: "tool", content: calls.map((call) => call.result ?? unfinishedResult(call)) };
}

function unfinishedResult(call: CallState): ToolResultPart {
  const outcome = awaitsDecision(call) ? "was approved, so it did not run" : "finished. It may have taken effect";
  return failedResult(call, `The run ended before this call ${outcome}.`);
}

/** The conversation of a run that will not be resumed. Finished calls keep their results, and the rest say so. */
export function closeConversation({ messages, pending }: Pick<RunState, "messages" | "pending">): Message[] {
  return pending ? [...messages, pending.message, resultsMessage(pending.calls)] : messages.slice();
}
