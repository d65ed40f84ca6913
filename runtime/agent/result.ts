import type { Decision } from "../tool/index.ts";
import type { Message, ToolResultPart } from "./message.ts";
import type { Delta, ModelResponse, StopReason } from "./model.ts";
import type { PendingCall, RunState, ToolCall } from "./state.ts";
import type { Usage } from "./usage.ts";

interface Outcome {
  /** The text of the model's last message. */
  text: string;
  /** The whole conversation. Calls that are still pending are not in it. */
  messages: Message[];
  /** Everything that the run has spent, subagents included. */
  usage: Usage;
  turns: number;
  stopReason: StopReason;
  /** The model's last response. */
  response: ModelResponse;
  /** Whether the model had to answer without tools because it was on its last turn. */
  outOfTurns: boolean;
  /** Whether the run has used all of `maxToolCalls`. */
  outOfToolCalls: boolean;
  /** The calls that wait for a decision. Empty unless the run is paused. */
  pending: PendingCall[];
}

export interface DoneResult<Output = unknown> extends Outcome {
  status: "done";
  output: Output;
  state?: undefined;
}

export interface PausedResult extends Outcome {
  status: "paused";
  /** A paused run has no answer yet, so reading this throws for an agent that has an output. */
  output: never;
  /** Pass it to `run` with `decisions` to carry on. */
  state: RunState;
}

export type RunResult<Output = unknown> = DoneResult<Output> | PausedResult;

/** As much of an output as has arrived. It has not been checked yet. */
export type PartialOutput<Value> = Value extends readonly (infer Item)[]
  ? PartialOutput<Item>[]
  : Value extends object
    ? { [Key in keyof Value]?: PartialOutput<Value[Key]> }
    : Value;

/** What a run reports. Deltas and partial outputs occur only in a streamed run. */
export type AgentEvent<Output = unknown> =
  | Delta
  | { type: "partial_output"; output: PartialOutput<Output> }
  | ({ type: "tool_call_end" } & ToolCall)
  | { type: "turn_end"; turn: number; response: ModelResponse }
  | {
      type: "tool_result";
      callId: string;
      id: string;
      name: string;
      content: ToolResultPart["content"];
      isError: boolean;
      decision: Decision | undefined;
    }
  /** The text and partial outputs so far are void, and start again if a turn is left. */
  | { type: "answer_rejected"; reason: string }
  | { type: "done"; result: RunResult<Output> };
