// One call's way from the model's request to an outcome: prepare, then perform.
import { ArgsError, FatalError, isContent, ToolError, type AnyTool, type ToolContext } from "../tool/index.ts";
import { onAbort } from "./abort.ts";
import { unreadableMedia } from "./history.ts";
import { isOutcome, isVerdict, type ToolOutcome } from "./hooks.ts";
import type { Run } from "./run.ts";
import type { CallState, ToolCall } from "./state.ts";
import { CallContext, callerKey, type Caller } from "./tool-context.ts";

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
  if (call.decision?.approved === false) return denial(call.decision.reason);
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
  if (typeof tool.needsApproval !== "function") return undefined;

  try {
    return (await tool.needsApproval(args as never, new CallContext(run, call))) ? undefined : { tool, args };
  } catch (error) {
    return outcomeOfError(run, call, error);
  }
}

function denial(reason: string | undefined): ToolOutcome {
  return failed(`This call was denied, so the tool did not run.${reason ? ` Reason: ${reason}` : ""}`);
}

/** Runs a tool. Gives `undefined` when one of its subagents has paused. */
export async function perform(run: Run, call: CallState, { tool, args }: Ready): Promise<ToolOutcome | undefined> {
  if (run.hooks.beforeToolCall) {
    const verdict = await run.hooks.beforeToolCall({ ...describeCall(call), args }, run);
    if (isOutcome(verdict)) return verdict;
    if (isVerdict(verdict)) return denial(typeof verdict === "string" ? verdict : undefined);
  }
  run.throwIfStopped();

  const ctx = new CallContext(run, call);
  try {
    let value = tool.timeoutMs === undefined ? tool.run(args as never, ctx) : runTimed(tool, args, ctx);
    if (isThenable(value)) value = await value;
    if (call.subagents && (await hasPaused(ctx[callerKey]))) return undefined;
    return outcomeOfValue(run, call, value);
  } catch (error) {
    if (call.subagents && !(error instanceof FatalError) && (await hasPaused(ctx[callerKey]))) return undefined;
    return outcomeOfError(run, call, error);
  }
}

/** Asks the state, not the tool: code that wraps a subagent cannot turn its pause into a result. */
async function hasPaused({ run, call, saved, started }: Caller): Promise<boolean> {
  // Promise.all gives up at the first pause, while the other subagents are still at work.
  for (const running of started) await running.catch(() => {});
  if (run.stopped) return false;
  call.subagents = call.subagents!.filter((subrun) => !saved.includes(subrun));
  return call.subagents.some(({ state }) => state.status === "paused");
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

async function runTimed(tool: AnyTool, args: unknown, ctx: ToolContext): Promise<unknown> {
  const controller = new AbortController();
  const { signal } = controller;
  const message = `${tool.name} timed out after ${tool.timeoutMs} ms. It may have taken effect.`;
  // A longer delay overflows the timer, which then fires at once.
  const timer = setTimeout(() => controller.abort(new ToolError(message)), Math.min(tool.timeoutMs!, 2 ** 31 - 1));
  const unwatch = onAbort(ctx.signal, () => controller.abort(ctx.signal.reason));
  try {
    return await new Promise((resolve, reject) => {
      onAbort(signal, () => reject(signal.reason));
      Promise.resolve(tool.run(args as never, { ...ctx, signal })).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    unwatch();
  }
}

function outcomeOfValue(run: Run, call: CallState, value: unknown): ToolOutcome {
  if (typeof value === "string") return { content: value };
  if (!isContent(value)) return outcomeOfJson(run, call, value);
  const media = unreadableMedia(value.parts, run.setup.capabilities);
  return media ? failed(`The tool ran, but its result has ${media}, which you cannot read.`) : { content: value.parts };
}

function outcomeOfJson(run: Run, call: CallState, value: unknown): ToolOutcome {
  try {
    return { content: JSON.stringify(value) ?? "ok" };
  } catch (error) {
    void run.report(error, describeCall(call));
    // Told only of an error, a model would make the call again.
    return failed("The tool ran, but its result cannot be shown.");
  }
}

function outcomeOfError(run: Run, call: CallState, error: unknown): ToolOutcome {
  // A call that was cut short has no result, so a resumed run makes it again.
  run.throwIfStopped();
  if (error instanceof FatalError) throw error;
  const isForModel = error instanceof ToolError;
  if (!isForModel || error.cause !== undefined) void run.report(isForModel ? error.cause : error, describeCall(call));
  return failed(isForModel ? error.message || "the tool failed" : "internal error");
}
