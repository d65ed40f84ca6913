import { isOutcome, type ToolOutcome } from "./hooks.ts";
import type { ToolResultPart } from "./message.ts";
import type { Run } from "./run.ts";
import { isBlocked, type CallState } from "./state.ts";
import { describeCall, failed, perform, prepare } from "./tool-call.ts";

/** Takes each of a turn's calls as far as it can go: to its result, or to waiting for a decision. */
export async function runCalls(run: Run, calls: CallState[]): Promise<void> {
  const { concurrency, maxToolCalls } = run.setup;
  const withinLimit = maxToolCalls - (run.state.toolCalls - calls.length);
  let next = 0;

  async function work(): Promise<void> {
    try {
      while (next < calls.length && !run.stopped) {
        const index = next++;
        const call = calls[index]!;
        if (!call.result && !isBlocked(call)) await settle(run, call, index < withinLimit);
      }
    } catch (error) {
      run.stop(error);
    }
  }

  const workers = [];
  while (workers.length < concurrency && next < calls.length && !run.stopped) workers.push(work());
  for (const worker of workers) await worker;
  run.throwIfStopped();
}

async function settle(run: Run, call: CallState, isWithinLimit: boolean): Promise<void> {
  const { wrap, afterToolCall } = run.hooks;
  const prepared = isWithinLimit
    ? await prepare(run, call)
    : failed("The limit on tool calls has been reached, so the tool did not run. Answer with what you have.");
  if (!prepared) {
    call.asked = true;
    return;
  }

  const finish = () => ("tool" in prepared ? perform(run, call, prepared) : Promise.resolve(prepared));
  const outcome = await (wrap?.toolCall ? wrap.toolCall(describeCall(call), run, finish) : finish());
  if (!outcome || run.isOver) return;
  const replacement = afterToolCall && (await afterToolCall(describeCall(call), outcome, run));
  record(run, call, isOutcome(replacement) ? replacement : outcome);
  const saving = run.save("result", call);
  if (saving) await saving;
}

function record(run: Run, call: CallState, { content, isError = false }: ToolOutcome): void {
  const { callId, id, name, decision } = call;
  const result: ToolResultPart = { type: "tool_result", id, name, content };
  if (isError) result.isError = true;
  call.result = result;
  if (call.subagents) delete call.subagents;
  if (run.isObserved) run.emit({ type: "tool_result", callId, id, name, content, isError, decision });
}
