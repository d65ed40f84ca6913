import type { Decision, ToolContext } from "../tool/index.ts";
import type { Run } from "./run.ts";
import type { CallState, Subrun } from "./state.ts";

/** Where a tool's `ctx` holds its `Caller`. The key is shared, so an ejected agent can run a packaged one. */
export const callerKey = Symbol.for("agentflow.caller");

/** What a subagent needs from the call that runs it. */
export interface Caller {
  readonly run: Run;
  readonly call: CallState;
  /** The saved subagent runs that this attempt has not taken up yet. */
  readonly saved: Subrun[];
  /** The subagent runs that this attempt has started. */
  readonly started: Promise<unknown>[];
}

// A getter, so that the run makes its signal only when asked; on each `ctx` itself, so that `{ ...ctx }` keeps it.
const lazySignal = {
  enumerable: true,
  get(this: CallContext): AbortSignal {
    return this[callerKey].run.signal;
  },
};

/** The `ctx` of one attempt at a call. */
export class CallContext implements ToolContext {
  declare readonly signal: AbortSignal;
  readonly context: unknown;
  readonly callId: string;
  readonly decision: Decision | undefined;
  readonly [callerKey]: Caller;

  constructor(run: Run, call: CallState) {
    this.context = run.context;
    this.callId = call.callId;
    this.decision = call.decision;
    this[callerKey] = { run, call, saved: call.subagents?.slice() ?? [], started: [] };
    Object.defineProperty(this, "signal", lazySignal);
  }
}
