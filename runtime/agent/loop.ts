import { ArgsError } from "../tool/index.ts";
import { AgentError, invalidRequest } from "./errors.ts";
import { checkConversation, sharedLength, stripReasoning } from "./history.ts";
import { textOf, toolCallsOf, type AssistantMessage, type ToolCallPart } from "./message.ts";
import { rejectionMessage } from "./rejection.ts";
import { callModel } from "./model-call.ts";
import type { ModelResponse } from "./model.ts";
import type { PausedResult, RunResult } from "./result.ts";
import type { Run } from "./run.ts";
import { start } from "./start.ts";
import { failedResult, pendingCalls, resultsMessage } from "./state.ts";
import { describeCall } from "./tool-call.ts";
import { runCalls } from "./tool-turn.ts";

/** Takes a run to its answer or to a pause. */
export async function execute(run: Run): Promise<RunResult> {
  const { wrap, onError } = run.hooks;
  try {
    const result = await (wrap?.run ? wrap.run(run, () => run.supervise(loop)) : run.supervise(loop));
    run.emit({ type: "done", result });
    return result;
  } catch (error) {
    if (onError) await run.report(error);
    throw error;
  }
}

// Between any two awaits the state is one that a run can resume from, since a checkpoint may read it then.
async function loop(run: Run): Promise<RunResult> {
  await start(run);
  const { state, listener } = run;
  if (state.status === "done") return recall(run);
  let response: ModelResponse | undefined;

  for (;;) {
    if (state.pending) {
      const { message, calls } = state.pending;
      const saving = run.save("calls");
      if (saving) await saving;
      if (listener) await listener.caughtUp();
      await runCalls(run, calls);
      if (calls.some((call) => !call.result)) return finish(run, "paused", response ?? { message });
      state.messages.push(message, resultsMessage(calls));
      delete state.pending;
    }

    if (listener) await listener.caughtUp();
    run.throwIfStopped();
    run.turn = state.turns + 1;
    if (run.hooks.beforeTurn) await revise(run);
    if ((state.messages.at(-1)?.role ?? "assistant") === "assistant") {
      throw invalidRequest(`there is nothing for the model to answer: pass "message"`);
    }
    const saving = run.save("turn");
    if (saving) await saving;

    response = await callModel(run);
    const calls = toolCallsOf(response.message);
    if (calls.length > 0) {
      plan(run, response, calls);
      continue;
    }

    run.emit({ type: "turn_end", turn: run.turn, response });
    const { output, rejection } = await judge(run, textOf(response.message));
    run.throwIfStopped();
    state.turns = run.turn;
    state.messages.push(response.message);
    if (rejection === undefined) return finish(run, "done", response, output);
    reject(run, rejection);
  }
}

/** Lets `beforeTurn` change the conversation. */
async function revise(run: Run): Promise<void> {
  const { state } = run;
  const copy = state.messages.slice();
  const revised = (await run.hooks.beforeTurn!(copy, run)) ?? copy;
  run.throwIfStopped();
  if (!Array.isArray(revised)) throw new TypeError("beforeTurn must return a list of messages, or nothing");
  const shared = sharedLength(state.messages, revised);
  checkConversation(revised, shared, run.setup.capabilities);
  const added = revised.slice(shared);
  // A rewrite gets a new list, since models may rely on the one they have seen only growing.
  if (shared < state.messages.length) state.messages = state.messages.slice(0, shared).concat(stripReasoning(added));
  else for (const message of added) state.messages.push(message);
  run.kept = Math.min(run.kept, shared);
}

/** Makes a response's calls the pending turn. */
function plan(run: Run, response: ModelResponse, parts: ToolCallPart[]): void {
  const { state, turn } = run;
  const { message } = response;
  state.turns = turn;
  if (turn >= run.setup.maxTurns) {
    const content = parts.map((part) => failedResult(part, "No turns were left, so the tool did not run."));
    state.messages.push(message, { role: "tool", content });
    run.emit({ type: "turn_end", turn, response });
    throw new AgentError("max_iterations_exceeded", `the model was still calling tools on its last turn (${turn})`);
  }
  const calls = parts.map(({ id, name, arguments: text }) => ({ callId: run.mintCallId(), id, name, arguments: text }));
  state.pending = { message, calls };
  if (!run.isObserved) return;
  for (const call of calls) run.emit({ type: "tool_call_end", ...describeCall(call) });
  run.emit({ type: "turn_end", turn, response });
}

async function judge(run: Run, text: string): Promise<{ output?: unknown; rejection?: string }> {
  const { answer, options } = run.setup;
  let output: unknown;
  try {
    if (answer) output = await answer.read(text);
  } catch (error) {
    if (error instanceof ArgsError) return { rejection: error.message };
    throw error;
  }
  const verdict = options.check && (await options.check(answer ? output : text, run));
  if (typeof verdict === "boolean") throw new TypeError("check must return a string to reject an answer, or nothing");
  return typeof verdict === "string" ? { rejection: verdict } : { output };
}

function reject(run: Run, reason: string): void {
  run.state.messages.push(rejectionMessage(reason));
  run.emit({ type: "answer_rejected", reason });
  if (run.turn >= run.setup.maxTurns) {
    throw new AgentError(
      "max_iterations_exceeded",
      `the answer on the last turn (${run.turn}) was rejected: ${reason}`,
    );
  }
}

/** The result of a run that had already saved its answer. */
async function recall(run: Run): Promise<RunResult> {
  const message = run.state.messages.at(-1) as AssistantMessage;
  return resultOf(run, { message }, await run.setup.answer?.read(textOf(message)));
}

async function finish(run: Run, status: RunResult["status"], response: ModelResponse, output?: unknown) {
  run.state.status = status;
  await run.save(status);
  return resultOf(run, response, output);
}

function resultOf({ state, setup, tools }: Run, response: ModelResponse, output: unknown): RunResult {
  const outcome = {
    text: textOf(response.message),
    messages: state.messages.slice(),
    usage: state.usage,
    turns: state.turns,
    stopReason: response.stopReason ?? (state.pending ? "tool_use" : "end_turn"),
    response,
    outOfTurns: tools.length > 0 && state.turns >= setup.maxTurns,
    outOfToolCalls: tools.length > 0 && state.toolCalls >= setup.maxToolCalls,
    pending: pendingCalls(state),
  };
  if (state.status !== "paused") return { status: "done", ...outcome, output };
  const paused = { status: "paused", ...outcome, state } as PausedResult;
  // Not enumerable, so that the result can still be logged and stored.
  return setup.answer ? Object.defineProperty(paused, "output", { get: noOutputYet }) : paused;
}

function noOutputYet(): never {
  throw new TypeError(`the run is paused for approval and has no output yet: check "status" first`);
}
