import { AsyncResource } from "node:async_hooks";
import { ThreadError } from "./errors.ts";
import type { RunEvent, ThreadEvent, ThreadRef } from "./records.ts";
import type { Change, Claim, ThreadStorage } from "./storage.ts";

/** Each renewal also asks whether the run was cancelled, so even a long lease is renewed this often. */
const maxRenewalMs = 1000;
/** How long streamed text and custom events wait for others to share their write. */
const flushMs = 50;

export type Step = Omit<Change, "leaseMs" | "events">;

/** A runner's hold on a thread: it renews itself, and makes the run's writes one at a time. */
export class Lease {
  /** Whether messages were queued at the last write. */
  hasMail = false;
  /** The `seq` of the last event recorded. */
  lastEvent: number;
  readonly #storage: ThreadStorage;
  readonly #ref: ThreadRef;
  readonly #claim: Claim;
  readonly #leaseMs: number;
  /** Called when the run is cancelled, and when it can no longer write. */
  readonly #stop: () => void;
  readonly #renewal: ReturnType<typeof setInterval>;
  /** A write that began inside a tool's transaction would wait for that to end, and hold up the renewals. */
  readonly #context = new AsyncResource("agentflow.lease");
  #flush: ReturnType<typeof setTimeout> | undefined;
  #events: ThreadEvent[] = [];
  /** Once one write has failed nobody knows what is stored, so every later one fails too. */
  #writes: Promise<void> = Promise.resolve();
  #renewedAt = performance.now();
  #isRenewalQueued = false;
  #isClosed = false;

  constructor(storage: ThreadStorage, ref: ThreadRef, claim: Claim, leaseMs: number, stop: () => void) {
    this.#storage = storage;
    this.#ref = ref;
    this.#claim = claim;
    this.lastEvent = claim.thread.lastEvent;
    this.#leaseMs = leaseMs;
    this.#stop = stop;
    this.#renewal = setInterval(() => this.#renew(), Math.min(leaseMs / 3, maxRenewalMs));
  }

  /** Adds an event to the next write. */
  record(event: RunEvent): void {
    if (this.#isClosed) return;
    const last = this.#events.at(-1);
    if (event.type === "text" && last?.type === "text") last.text += event.text;
    else this.#events.push({ ...event, seq: ++this.lastEvent, run: this.#claim.run, at: new Date().toISOString() });
    this.#flush ??= setTimeout(() => this.#context.runInAsyncScope(() => this.#renew()), flushMs);
  }

  /** Writes the step that `describe` gives once earlier writes are done. With no step, it writes only if it has events. */
  save(describe: () => Step | undefined): Promise<void> {
    return this.#inTurn(async () => {
      const step = describe();
      if (step || this.#events.length > 0) await this.#write(step, this.#leaseMs);
    });
  }

  /** Makes the last write, which lets others claim the thread after `delayMs`. */
  release(step: Step, delayMs = 0): Promise<void> {
    this.close();
    return this.#inTurn(() => this.#write(step, delayMs));
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#renewal);
    clearTimeout(this.#flush);
  }

  #inTurn(write: () => Promise<void>): Promise<void> {
    this.#writes = this.#writes.then(write);
    this.#writes.catch(this.#stop);
    return this.#writes;
  }

  #renew(): void {
    if (this.#isRenewalQueued) return;
    this.#isRenewalQueued = true;
    void this.#inTurn(async () => {
      this.#isRenewalQueued = false;
      const hasEvents = this.#events.length > 0;
      await this.#write(undefined, this.#leaseMs).catch((error) => {
        // A bare renewal can be tried again, for as long as the lease lasts.
        const hasLapsed = performance.now() - this.#renewedAt > this.#leaseMs;
        if (hasEvents || hasLapsed || error instanceof ThreadError) throw error;
      });
    });
  }

  async #write(step: Step | undefined, leaseMs: number): Promise<void> {
    const events = this.#events;
    this.#events = [];
    clearTimeout(this.#flush);
    this.#flush = undefined;
    const news = await this.#storage.save(this.#ref, this.#claim, { ...step, events, leaseMs });
    if (!news) throw new ThreadError("lease_lost", "the thread was taken over by another runner, or deleted");
    this.#renewedAt = performance.now();
    this.hasMail = news.hasMail;
    if (news.isCancelled) this.#stop();
  }
}
