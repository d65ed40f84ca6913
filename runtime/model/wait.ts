import { AgentError, onAbort } from "../agent/index.ts";

export function abortedWhileWaiting(signal: AbortSignal): AgentError {
  return new AgentError("aborted", "aborted while waiting", { cause: signal.reason });
}

/** Waits until `start` calls `done`. On an abort, it calls what `start` returned and rejects. */
export function waitFor(signal: AbortSignal | undefined, start: (done: () => void) => () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    if (!signal) return void start(resolve);
    if (signal.aborted) return reject(abortedWhileWaiting(signal));
    const unwatch = onAbort(signal, () => {
      unwatch();
      cancel();
      reject(abortedWhileWaiting(signal));
    });
    const cancel = start(() => {
      unwatch();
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
