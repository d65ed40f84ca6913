import { isObject, type Described } from "../tool/index.ts";
import type { Message, ToolResultPart } from "./message.ts";
import type { Model, ModelRequest, ModelResponse, SystemBlock } from "./model.ts";
import type { AgentEvent, RunResult } from "./result.ts";
import type { CallState, RunState, ToolCall } from "./state.ts";

export type Awaitable<Value> = Value | Promise<Value>;

/** What every hook is told about the run. It is one object for the whole run. */
export interface RunInfo<Context = unknown> {
  /** The agent's name. */
  readonly agent: string;
  readonly model: Model;
  readonly context: Context;
  readonly signal: AbortSignal;
  /** The turn under way, from 1. */
  readonly turn: number;
  readonly maxTurns: number;
  /** The system prompt and the allowed tools, from the first `beforeTurn` on. */
  readonly system: readonly SystemBlock[];
  readonly tools: readonly Described[];
}

/** What the model reads in answer to a call. */
export interface ToolOutcome {
  content: ToolResultPart["content"];
  isError?: boolean | undefined;
}

/** What changed since the previous checkpoint, or since the `messages` or `state` that the run was given. */
export interface Step {
  /**
   * `turn`: the model is about to be called. `calls`: its calls, or decisions on them, are about to take effect.
   * `result`: a call finished. `subagent`: a call's subagent took a step. `paused`, `done`: the run is over.
   */
  type: "turn" | "calls" | "result" | "subagent" | "paused" | "done";
  /** How many leading messages are as they were. Fewer than were saved means that the history was rewritten. */
  kept: number;
  /** The one call that changed, for `result` and `subagent`. */
  call: CallState | undefined;
}

/** Runs around each part of a run, as tracing needs. Each must call `next` once and return what it gives. */
export interface Wrap<Context = unknown> {
  run?: ((run: RunInfo<Context>, next: () => Promise<RunResult>) => Promise<RunResult>) | undefined;
  modelCall?:
    | ((request: ModelRequest, run: RunInfo<Context>, next: () => Promise<ModelResponse>) => Promise<ModelResponse>)
    | undefined;
  /** `next` gives `undefined` when the call's subagent pauses. */
  toolCall?:
    | ((
        call: ToolCall,
        run: RunInfo<Context>,
        next: () => Promise<ToolOutcome | undefined>,
      ) => Promise<ToolOutcome | undefined>)
    | undefined;
}

/** Both an agent and a single run take these; the agent's go first. One that throws ends the run, unless noted. */
export interface Hooks<Context = unknown> {
  /** Picks the tools of a run. The others are not offered, and calls to them are refused. */
  allow?: ((tool: string, run: RunInfo<Context>) => Awaitable<boolean>) | undefined;
  /** Returns the conversation to use from now on: compacted, or with messages added. */
  beforeTurn?: ((messages: Message[], run: RunInfo<Context>) => Awaitable<readonly Message[] | void>) | undefined;
  beforeModelCall?: ((request: ModelRequest, run: RunInfo<Context>) => unknown) | undefined;
  afterModelCall?: ((response: ModelResponse, run: RunInfo<Context>) => unknown) | undefined;
  /**
   * Runs once a call is valid and approved. Return `false` or a reason to deny it,
   * or an outcome to use without running it.
   */
  beforeToolCall?:
    | ((call: ToolCall & { args: unknown }, run: RunInfo<Context>) => Awaitable<ToolOutcome | string | boolean | void>)
    | undefined;
  /** Sees every result, failures and denials included. Return an outcome to replace it. */
  afterToolCall?:
    ((call: ToolCall, outcome: ToolOutcome, run: RunInfo<Context>) => Awaitable<ToolOutcome | void>) | undefined;
  /** Saves the run. Awaited, and never called twice at once. `state` keeps changing, so serialize it. */
  checkpoint?: ((state: RunState, step: Step, run: RunInfo<Context>) => unknown) | undefined;
  /** Not awaited, and what it throws goes to `onError`. It does not make the model stream. */
  onEvent?: ((event: AgentEvent, run: RunInfo<Context>) => unknown) | undefined;
  /** Gets the error that ends a run, and each exception hidden from the model, which by default goes to the console. */
  onError?: ((error: unknown, run: RunInfo<Context>, call?: ToolCall) => unknown) | undefined;
  /** Subagents that have none of their own inherit it. */
  wrap?: Wrap<Context> | undefined;
}

export function isOutcome(returned: unknown): returned is ToolOutcome {
  return isObject(returned) && (typeof returned["content"] === "string" || Array.isArray(returned["content"]));
}

/** Whether `beforeToolCall` keeps a tool from running. An object that is no outcome does too, to be safe. */
export function isVerdict(returned: unknown): boolean {
  return returned === false || typeof returned === "string" || isObject(returned);
}

function both<Hook>(first: Hook | undefined, second: Hook | undefined, join: (a: Hook, b: Hook) => NoInfer<Hook>) {
  return first && second ? join(first, second) : (first ?? second);
}

function inOrder<Args extends unknown[]>(a: (...args: Args) => unknown, b: (...args: Args) => unknown) {
  return async (...args: Args) => {
    await a(...args);
    await b(...args);
  };
}

/** Calls both at once, so that one listener's failure does not keep the other from hearing. */
function together<Args extends unknown[]>(a: (...args: Args) => unknown, b: (...args: Args) => unknown) {
  return (...args: Args) => Promise.all([a, b].map(async (listener) => listener(...args)));
}

/** Each is named, and may be undefined. `Required` would say so only under `exactOptionalPropertyTypes`. */
type EveryHook<Context> = { [Name in keyof Required<Hooks>]: Hooks<Context>[Name] };

/** Hooks that run `first`'s and then `second`'s. */
export function combineHooks<Context>(first: Hooks<Context>, second: Hooks<Context>): EveryHook<Context> {
  return {
    allow: both(first.allow, second.allow, (a, b) => async (tool, run) => (await a(tool, run)) && b(tool, run)),
    beforeTurn: both(first.beforeTurn, second.beforeTurn, (a, b) => async (messages, run) => {
      const next = [...((await a(messages, run)) ?? messages)];
      return (await b(next, run)) ?? next;
    }),
    beforeModelCall: both(first.beforeModelCall, second.beforeModelCall, inOrder),
    afterModelCall: both(first.afterModelCall, second.afterModelCall, inOrder),
    beforeToolCall: both(first.beforeToolCall, second.beforeToolCall, (a, b) => async (call, run) => {
      const verdict = await a(call, run);
      return isVerdict(verdict) ? verdict : b(call, run);
    }),
    afterToolCall: both(first.afterToolCall, second.afterToolCall, (a, b) => async (call, outcome, run) => {
      for (const hook of [a, b]) {
        const returned = await hook(call, outcome, run);
        if (isOutcome(returned)) outcome = returned;
      }
      return outcome;
    }),
    checkpoint: both(first.checkpoint, second.checkpoint, inOrder),
    onEvent: both(first.onEvent, second.onEvent, together),
    onError: both(first.onError, second.onError, together),
    wrap: both(first.wrap, second.wrap, nest),
  };
}

function nest<Context>(outer: Wrap<Context>, inner: Wrap<Context>): Wrap<Context> {
  return {
    run: both(outer.run, inner.run, (a, b) => (run, next) => a(run, () => b(run, next))),
    modelCall: both(outer.modelCall, inner.modelCall, (a, b) => (request, run, next) => {
      return a(request, run, () => b(request, run, next));
    }),
    toolCall: both(outer.toolCall, inner.toolCall, (a, b) => (call, run, next) => {
      return a(call, run, () => b(call, run, next));
    }),
  };
}
