// One call's way from the model's request to an outcome: prepare, then perform.
import {
  ArgsError,
  FatalError,
  isContent,
  ToolError,
  type AnyTool,
  type Decision,
  type ToolContext,
} from "../tool/index.ts";
import { onAbort } from "./abort.ts";
import { unreadableMedia } from "./history.ts";
import type { ToolOutcome } from "./hooks.ts";
import type { Run } from "./run.ts";
import type { CallState, Subrun, ToolCall } from "./state.ts";

/** Where a tool's `ctx` holds its `Caller`. The key is shared, so an ejected agent can run a packaged one. */
export const callerKey = Symbol.for("agentflow.caller");

/** What a subagent needs from the call that runs it. */
export interface Caller {
  readonly run: Run;
  readonly call: CallState;
  /** The saved subagent runs that this attempt has not taken up yet. */
  readonly saved: Subrun[];
}

/** A call that is valid and free to run. */
export interface Ready {
  tool: AnyTool;
  args: unknown;
}

export function describeCall({ callId, id, name, arguments: text }: ToolCall): ToolCall {
  return { callId, id, name, arguments: text };
}

export function failed(content: string): ToolOutcome {
  return { content, isError: true };
}

/** Gives a call that is ready, the outcome of one that will not run, or `undefined` for one that must wait. */
export async function prepare(run: Run, call: CallState): Promise<Ready | ToolOutcome | undefined> {
  if (call.decision?.approved === false) return denial(call.decision);
  const tool = run.setup.toolsByName.get(call.name);
  if (!tool || (run.tools !== run.setup.tools && !run.tools.includes(tool))) {
    const available = run.tools.map(({ name }) => name).join(", ") || "none";
    return failed(`unknown tool ${JSON.stringify(call.name)} (available: ${available})`);
  }

  let args: unknown;
  try {
    args = tool.decode(call.arguments);
    if (args instanceof Promise) args = await args;
  } catch (error) {
    return error instanceof ArgsError ? failed(error.message) : outcomeOfError(run, call, error);
  }
  if (!tool.needsApproval || call.decision) return { tool, args };

  try {
    const isGated =
      typeof tool.needsApproval !== "function" || (await tool.needsApproval(args as never, contextOf(run, call)));
    return isGated ? undefined : { tool, args };
  } catch (error) {
    return outcomeOfError(run, call, error);
  }
}

function denial({ reason }: Decision): ToolOutcome {
  return failed(`This call was denied, so the tool did not run.${reason ? ` Reason: ${reason}` : ""}`);
}

/** Runs a tool. Gives `undefined` when one of its subagents has paused. */
export async function perform(run: Run, call: CallState, { tool, args }: Ready): Promise<ToolOutcome | undefined> {
  if (run.hooks.beforeToolCall) {
    const verdict = await run.hooks.beforeToolCall({ ...describeCall(call), args }, run);
    if (verdict === false) return denial({ approved: false });
    if (verdict && typeof verdict === "object") return verdict;
  }
  run.throwIfStopped();

  const caller: Caller = { run, call, saved: call.subagents?.slice() ?? [] };
  try {
    let value =
      tool.timeoutMs === undefined
        ? tool.run(args as never, contextOf(run, call, caller))
        : runTimed(caller, tool, args);
    if (isThenable(value)) value = await value;
    return hasPaused(caller) ? undefined : outcomeOfValue(run, value);
  } catch (error) {
    return !(error instanceof FatalError) && hasPaused(caller) ? undefined : outcomeOfError(run, call, error);
  }
}

/** Asks the state, not the tool: code that wraps a subagent cannot turn its pause into a result. */
function hasPaused({ call, saved }: Caller): boolean {
  if (!call.subagents) return false;
  call.subagents = call.subagents.filter((subrun) => !saved.includes(subrun));
  return call.subagents.some(({ state }) => state.status === "paused");
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

function contextOf(run: Run, call: CallState, caller?: Caller, signal?: AbortSignal): ToolContext {
  const ctx = {
    context: run.context,
    callId: call.callId,
    decision: call.decision,
    [callerKey]: caller,
    get signal() {
      return signal ?? run.signal;
    },
  };
  return ctx;
}

async function runTimed(caller: Caller, tool: AnyTool, args: unknown): Promise<unknown> {
  const { run, call } = caller;
  const controller = new AbortController();
  const { signal } = controller;
  const message = `${tool.name} timed out after ${tool.timeoutMs} ms. It may have taken effect.`;
  // A longer delay overflows the timer, which then fires at once.
  const timer = setTimeout(() => controller.abort(new ToolError(message)), Math.min(tool.timeoutMs!, 2 ** 31 - 1));
  const unwatch = onAbort(run.signal, () => controller.abort(run.signal.reason));
  try {
    return await new Promise((resolve, reject) => {
      onAbort(signal, () => reject(signal.reason));
      Promise.resolve(tool.run(args as never, contextOf(run, call, caller, signal))).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    unwatch();
  }
}

function outcomeOfValue(run: Run, value: unknown): ToolOutcome {
  if (typeof value === "string") return { content: value };
  if (!isContent(value)) return { content: JSON.stringify(value) ?? "ok" };
  const media = unreadableMedia(value.parts, run.setup.capabilities);
  return media ? failed(`The tool ran, but its result has ${media}, which you cannot read.`) : { content: value.parts };
}

function outcomeOfError(run: Run, call: CallState, error: unknown): ToolOutcome {
  // A call that was cut short has no result, so a resumed run makes it again.
  run.throwIfStopped();
  if (error instanceof FatalError) throw error;
  if (error instanceof ToolError) return failed(error.message || "the tool failed");
  void run.report(error, describeCall(call));
  return failed("internal error");
}
