import { setTimeout as sleep } from "node:timers/promises";
import type { ThreadEvent, ThreadRef } from "./records.ts";
import type { ThreadStore } from "./store.ts";

const shortestPollMs = 25;
const longestPollMs = 500;

export interface FollowOptions extends ThreadRef {
  store: ThreadStore;
  /** The `seq` of the last event already seen. */
  after?: number | undefined;
  signal: AbortSignal;
}

/** A thread's events, from any process, as they are saved. It ends when `signal` aborts. */
export async function* followThread(options: FollowOptions): AsyncGenerator<ThreadEvent, void> {
  const { store, owner, thread, signal } = options;
  let { after = 0 } = options;
  let pollMs = shortestPollMs;
  while (!signal.aborted) {
    const events = await store.events({ owner, thread, after, limit: 1000 });
    yield* events;
    after = events.at(-1)?.seq ?? after;
    pollMs = events.length > 0 ? shortestPollMs : Math.min(pollMs * 1.5, longestPollMs);
    await sleep(pollMs, undefined, { signal }).catch(() => {});
  }
}
