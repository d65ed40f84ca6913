import { AsyncResource } from "node:async_hooks";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentError } from "../agent/index.ts";
import { checkPositive, runNext } from "../thread/index.ts";
import type { Assignment, RunnerOptions, Thread, ThreadRef } from "../thread/index.ts";
import { Slots } from "./slots.ts";

export interface WorkerOptions extends RunnerOptions {
  /** Picks the agent for a thread, with its `input`, `context` and hooks. It is called for each attempt at a run. */
  resolve(job: { thread: Thread }): Assignment | Promise<Assignment>;
  /** How many threads it runs at once. Default 32. */
  concurrency?: number | undefined;
  /** How often it looks for work that nobody told it of, such as a dead worker's. Default 500 ms. */
  pollMs?: number | undefined;
  /** The wait after a retryable error. It doubles with each attempt. Default 5 s. */
  retryDelayMs?: number | undefined;
  /** Gets each failed attempt, and errors of the store. By default, the console. */
  onError?: ((error: unknown, thread: ThreadRef | undefined) => void) | undefined;
}

export interface ThreadWorker {
  /** Takes no more work. Runs that have not ended after `graceMs` (default 10 s) are handed over to other workers. */
  stop(options?: { graceMs?: number | undefined }): Promise<void>;
}

/** Runs every thread of the store that has work, until it is stopped. Any number of workers can share a store. */
export function startWorker(options: WorkerOptions): ThreadWorker {
  const { leaseMs, maxAttempts, concurrency, pollMs, retryDelayMs } = options;
  checkPositive({ leaseMs, maxAttempts, concurrency, pollMs, retryDelayMs });
  if (typeof options.resolve !== "function") throw new TypeError(`startWorker: "resolve" must be a function`);
  const worker = new Worker(options);
  return { stop: ({ graceMs = 10_000 } = {}) => worker.stop(graceMs) };
}

class Worker {
  readonly #options: WorkerOptions;
  readonly #concurrency: number;
  readonly #slots: Slots;
  readonly #stopping = new AbortController();
  readonly #handOver = new AbortController();
  readonly #sweeping: Promise<void>;
  readonly #consuming: Promise<(() => Promise<void>) | void> | undefined;
  /** Whether a thread has been turned away since the last sweep. */
  #isBehind = false;
  #endNap: (() => void) | undefined;
  /** Bound, so that a run does not inherit the trace or tenant of the request that happened to wake it. */
  readonly #wake = AsyncResource.bind((ref: ThreadRef) => {
    if (!this.#slots.offer(ref)) this.#isBehind = true;
  });

  constructor(options: WorkerOptions) {
    // In an outage every slot waits on this signal, which Node would take for a leak.
    setMaxListeners(0, this.#stopping.signal);
    const { store, concurrency = 32 } = options;
    this.#options = options;
    this.#concurrency = concurrency;
    this.#slots = new Slots(concurrency, (ref) => this.#drain(ref));
    store.watchers.add(this.#wake);
    this.#consuming = store.queue?.consume((ref) => this.#accept(ref)).catch((error) => this.#report(error));
    this.#sweeping = this.#sweep();
  }

  get #isStopping(): boolean {
    return this.#stopping.signal.aborted;
  }

  async stop(graceMs: number): Promise<void> {
    this.#stopping.abort();
    this.#endNap?.();
    this.#options.store.watchers.delete(this.#wake);
    const deadline = setTimeout(() => this.#handOver.abort(), graceMs);
    try {
      await Promise.all([this.#sweeping, this.#consuming?.then((stopConsuming) => stopConsuming?.())]);
    } finally {
      while (!this.#slots.isEmpty) await this.#slots.nextRelease();
      clearTimeout(deadline);
    }
  }

  /** Holds the queue back while this worker is full, so that the next wake-up goes to another. */
  async #accept(ref: ThreadRef): Promise<void> {
    this.#wake(ref);
    while (this.#slots.isFull) await this.#slots.nextRelease();
  }

  async #sweep(): Promise<void> {
    const { store, pollMs = 500 } = this.#options;
    while (!this.#isStopping) {
      while (this.#slots.isFull) await this.#slots.nextRelease();
      this.#isBehind = false;
      try {
        // One more than fits, to learn whether any is left waiting.
        for (const ref of await store.storage.dueAcrossOwners(this.#concurrency + 1)) this.#wake(ref);
      } catch (error) {
        this.#report(error);
      }
      if (!this.#isBehind && !this.#isStopping) await this.#nap(pollMs);
    }
  }

  #nap(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#endNap = () => resolve(clearTimeout(timer));
    });
  }

  async #drain(ref: ThreadRef): Promise<void> {
    const { store, resolve, leaseMs, maxAttempts, pollMs = 500, retryDelayMs = 5000 } = this.#options;
    const next = { ...ref, store, resolve, leaseMs, maxAttempts, retryDelayMs, handOver: this.#handOver.signal };
    try {
      while (!this.#isStopping) {
        const outcome = await runNext(next);
        if (!outcome || (outcome.type === "finished" && outcome.isIdle)) return;
        if (outcome.type !== "finished" && outcome.error && !isAbort(outcome.error)) this.#report(outcome.error, ref);
        // While others wait, a busy thread goes to the back of the line.
        if (this.#isBehind) return;
      }
    } catch (error) {
      this.#report(error, ref);
      // A store that keeps failing must not be tried in a tight loop.
      await sleep(pollMs, undefined, { signal: this.#stopping.signal }).catch(() => {});
    } finally {
      if (this.#isBehind) this.#endNap?.();
    }
  }

  #report(error: unknown, ref?: ThreadRef): void {
    const { onError } = this.#options;
    if (!onError) return console.error(ref ? `thread ${ref.thread}:` : "thread worker:", error);
    // The worker outlives a handler that throws or rejects.
    new Promise((resolve) => resolve(onError(error, ref))).catch((cause) => {
      console.error("thread worker: onError failed:", cause);
    });
  }
}

function isAbort(error: unknown): boolean {
  return error instanceof AgentError && error.code === "aborted";
}
