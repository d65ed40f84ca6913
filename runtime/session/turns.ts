import { AgentError, onAbort } from "../agent/index.ts";
import type { SessionStore, Unlock } from "./store.ts";

/** For each session in use, a promise that settles when the last in line has finished. */
const lines = new WeakMap<SessionStore, Map<string, Promise<unknown>>>();

export function isInUse(store: SessionStore, id: string): boolean {
  return lines.get(store)?.has(id) ?? false;
}

/** Waits for sole use of a session, in order of arrival. */
export async function takeTurn(store: SessionStore, id: string, signal?: AbortSignal): Promise<Unlock> {
  const line = lines.get(store) ?? new Map<string, Promise<unknown>>();
  lines.set(store, line);
  const ahead = line.get(id);
  let finish!: () => void;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const end = ahead ? ahead.then(() => finished) : finished;
  line.set(id, end);

  function leave(): void {
    finish();
    if (line.get(id) === end) line.delete(id);
  }

  try {
    if (ahead) await (signal ? unlessAborted(ahead, signal) : ahead);
    const unlock = await store.lock?.(id, signal);
    return async () => {
      try {
        await unlock?.();
      } finally {
        leave();
      }
    };
  } catch (error) {
    // Those behind must still wait for those ahead.
    void Promise.resolve(ahead).then(leave);
    if (!signal?.aborted) throw error;
    throw new AgentError("aborted", "aborted while waiting for the session", { cause: signal.reason });
  }
}

function unlessAborted(promise: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const unwatch = onAbort(signal, () => reject(signal.reason));
    void promise.then(resolve).then(unwatch);
  });
}
