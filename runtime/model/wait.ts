import { AgentError } from "../agent/index.ts";

const waiters = new WeakMap<AbortSignal, Set<() => void>>();

/** A batch may share one signal, and each `addEventListener` walks all the listeners before it. */
function waitersOf(signal: AbortSignal): Set<() => void> {
  const known = waiters.get(signal);
  if (known) return known;
  const added = new Set<() => void>();
  waiters.set(signal, added);
  signal.addEventListener("abort", () => added.forEach((abort) => abort()), { once: true });
  return added;
}

export function abortedWhileWaiting(signal: AbortSignal): AgentError {
  return new AgentError("aborted", "aborted while waiting to call the model", { cause: signal.reason });
}

/** Waits until `start` calls `done`. On an abort, it calls what `start` returned and rejects. */
export function waitFor(signal: AbortSignal | undefined, start: (done: () => void) => () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    if (!signal) return void start(resolve);
    const fail = () => reject(abortedWhileWaiting(signal));
    if (signal.aborted) return fail();
    const waiting = waitersOf(signal);
    const abort = () => {
      waiting.delete(abort);
      cancel();
      fail();
    };
    waiting.add(abort);
    const cancel = start(() => {
      waiting.delete(abort);
      resolve();
    });
  });
}

export function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return waitFor(signal, (done) => {
    const timer = setTimeout(done, ms);
    return () => clearTimeout(timer);
  });
}
