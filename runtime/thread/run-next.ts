import { AgentError, onAbort, type RunResult } from "../agent/index.ts";
import { checkedRef } from "./checks.ts";
import { conduct, take, type Hold } from "./conduct.ts";
import { currentRun, inScope } from "./current.ts";
import { Journal } from "./journal.ts";
import { Lease } from "./lease.ts";
import { load, readQueued } from "./load.ts";
import type { Assignment, RunnerOptions } from "./options.ts";
import { joinProbation, suspectAfter, type Probation } from "./probation.ts";
import type { RunFailure, Thread, ThreadRef } from "./records.ts";
import type { Claim, ThreadStorage } from "./storage.ts";

const defaultLeaseMs = 30_000;
const defaultMaxAttempts = 8;
const maxRetryDelayMs = 600_000;

export interface RunNextOptions extends RunnerOptions, ThreadRef {
  /** Called once the thread is claimed. If it throws, the run is tried again. */
  resolve(job: { thread: Thread }): Assignment | Promise<Assignment>;
  /** Cancels the run for good. */
  signal?: AbortSignal | undefined;
  /** Stops the run, and leaves it for the next runner to carry on. */
  handOver?: AbortSignal | undefined;
  /** The wait after a retryable error. It doubles with each attempt. */
  retryDelayMs?: number | undefined;
}

export type Outcome =
  /** `isIdle`: the thread has no more work, so there is no need to look again. */
  | { type: "finished"; result: RunResult; isIdle: boolean }
  /** `ended`: the run failed or was cancelled. `interrupted`: it is still open, for a later attempt. */
  | { type: "ended" | "interrupted"; error: unknown }
  /** The run was ended without running the agent. `error` is set if it had crashed too often. */
  | { type: "closed"; error?: Error };

/** Makes one attempt at a thread's next run. Gives undefined if the thread is not due, and throws if storage fails. */
export async function runNext(options: RunNextOptions): Promise<Outcome | undefined> {
  const { store, signal, handOver, leaseMs = defaultLeaseMs } = options;
  const { storage } = store;
  const ref = checkedRef(options);
  const claim = await storage.claim(ref, leaseMs);
  if (!claim) return undefined;

  const stopping = new AbortController();
  const lease = new Lease(storage, ref, claim, leaseMs, () => stopping.abort());
  const watching = [signal, handOver].map((given) => given && onAbort(given, () => stopping.abort(given.reason)));
  let probation: Probation | undefined;
  try {
    const loaded = await load(storage, ref, claim);
    const journal = new Journal(lease, loaded.intake, loaded.state, claim.attempts);
    const hold = { loaded, lease, journal, signal: stopping.signal, readQueued: () => readQueued(storage, ref) };
    const closed = await closeIfOver(hold, claim, options);
    if (closed) return closed;

    if (claim.token === 1) {
      lease.record({ type: "run_start", attempt: 1 });
    } else {
      if (await isSuspect(storage, ref, claim)) probation = joinProbation(stopping.signal);
      await probation?.started;
      await journal.countAttempt(probation?.end);
    }
    return await attempt(hold, claim, options);
  } finally {
    probation?.end();
    lease.close();
    for (const unwatch of watching) unwatch?.();
  }
}

/** Whether the run keeps getting no further, and its last attempt ended without a word. */
async function isSuspect(storage: ThreadStorage, ref: ThreadRef, { run, attempts, thread }: Claim): Promise<boolean> {
  // A run that is started by another's tool would wait for its own caller.
  if (attempts < suspectAfter || currentRun()) return false;
  const [last] = await storage.events(ref, run, { cursor: thread.lastEvent - 1, limit: 1 });
  return last?.type !== "interrupted";
}

async function closeIfOver(hold: Hold, claim: Claim, options: RunNextOptions): Promise<Outcome | undefined> {
  const { loaded, journal } = hold;
  const { maxAttempts = defaultMaxAttempts } = options;
  if (claim.isCancelled) {
    // A run that saved nothing began with the oldest message. The others may have been sent after the cancel.
    take(hold, loaded.queued.slice(0, 1));
    await journal.cancel();
    return { type: "closed" };
  }
  if (claim.token === 1 || claim.attempts < maxAttempts) return undefined;
  const message = `the run was given up after ${maxAttempts} attempts that got no further`;
  take(hold, loaded.queued);
  await journal.fail({ code: "crashed", message });
  return { type: "closed", error: new Error(message) };
}

async function attempt(hold: Hold, { run }: Claim, options: RunNextOptions): Promise<Outcome> {
  const { loaded, lease, journal } = hold;
  const { thread, intake } = loaded;
  const scope = { thread, run, messages: intake.taken, record: lease.record.bind(lease) };
  let assignment: Assignment | undefined;
  let result: RunResult;
  try {
    result = await inScope(scope, async () => {
      assignment = await Promise.race([options.resolve({ thread }), rejectOnAbort(hold.signal)]);
      return conduct(hold, assignment);
    });
  } catch (error) {
    if (!assignment) take(hold, loaded.queued);
    const isRetryable = !assignment || (error instanceof AgentError && error.retryable);
    return settle(hold, error, isRetryable, options);
  }
  await journal.finish(result);
  return { type: "finished", result, isIdle: result.status === "done" && !lease.hasMail };
}

function rejectOnAbort(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    onAbort(signal, () => reject(new AgentError("aborted", "the run was aborted", { cause: signal.reason })));
  });
}

/** If the lease is what failed, the write here throws its error. */
async function settle(hold: Hold, error: unknown, isRetryable: boolean, options: RunNextOptions): Promise<Outcome> {
  const { lease, journal } = hold;
  const { signal, handOver, maxAttempts = defaultMaxAttempts, retryDelayMs = 0 } = options;
  if (handOver?.aborted && !signal?.aborted) {
    await lease.release({ attempts: journal.attempts - 1 });
    return { type: "interrupted", error };
  }
  if (hold.signal.aborted) {
    await journal.cancel();
  } else if (isRetryable && journal.attempts < maxAttempts) {
    const askedFor = (retryDelayMs > 0 && error instanceof AgentError && error.retryAfterMs) || 0;
    const delayMs = Math.max(askedFor, retryDelayMs * 2 ** (journal.attempts - 1));
    lease.record({ type: "interrupted", error: failureOf(error) });
    await lease.release({}, Math.ceil(Math.min(delayMs, maxRetryDelayMs)));
    return { type: "interrupted", error };
  } else {
    await journal.fail(failureOf(error));
  }
  return { type: "ended", error };
}

function failureOf(error: unknown): RunFailure {
  const message = error instanceof Error ? error.message : String(error);
  return { code: error instanceof AgentError ? error.code : "unknown_error", message };
}
