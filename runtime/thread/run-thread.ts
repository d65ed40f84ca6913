import { AgentError, type Runnable, type RunResult, type RunValues } from "../agent/index.ts";
import { threadNotFound } from "./errors.ts";
import { checkPositive, type Assignment, type RunnerOptions, type ThreadRunSettings } from "./options.ts";
import type { ThreadRef } from "./records.ts";
import { runNext } from "./run-next.ts";

export type RunThreadOptions<Context = undefined, Input = undefined, Output = undefined> = RunnerOptions &
  ThreadRef & {
    agent: Runnable<Context, Input, Output>;
    /** Cancels the run for good. */
    signal?: AbortSignal | undefined;
  } & NoInfer<ThreadRunSettings<Context> & RunValues<Context, Input>>;

/**
 * Runs the agent until the thread has no more work, and gives the last run's result.
 * Gives undefined if there is nothing to do, or if another runner has the thread and so will do it.
 */
export async function runThread<Context = undefined, Input = undefined, Output = undefined>(
  options: RunThreadOptions<Context, Input, Output>,
): Promise<RunResult<Output> | undefined> {
  const { store, owner, thread, signal, leaseMs, maxAttempts, ...assignment } = options;
  checkPositive({ leaseMs, maxAttempts });
  if (typeof options.agent?.run !== "function") throw new TypeError(`runThread: "agent" must be an agent`);
  if (signal?.aborted) throw new AgentError("aborted", "the run was aborted", { cause: signal.reason });

  const next = { store, owner, thread, signal, leaseMs, maxAttempts, resolve: () => assignment as Assignment };
  let result: RunResult | undefined;
  const errors: unknown[] = [];
  // Whoever sent a message meanwhile found the thread taken, so it is answered here, even after a failure.
  while (!signal?.aborted) {
    const outcome = await runNext(next);
    if (!outcome) break;
    if (outcome.type === "finished") result = outcome.result;
    else if (outcome.type !== "closed") errors.push(outcome.error);
    if (outcome.type === "interrupted" || (outcome.type === "finished" && outcome.isIdle)) break;
  }
  if (errors.length > 0) throw errors[0];
  if (!result && !(await store.getThread({ owner, thread }))) throw threadNotFound();
  return result as RunResult<Output> | undefined;
}
