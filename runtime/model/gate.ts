import { waitFor } from "./wait.ts";

interface Waiter {
  /** Gone once the caller has given up. */
  admit: (() => void) | undefined;
  next?: Waiter;
}

/** Timers fire late, so a start may make up this much lost time. */
const timerSlackMs = 4;

/** Lets calls through in order of arrival, no faster than its limits and the provider's refusals allow. */
export class Gate {
  readonly #concurrency: number;
  readonly #intervalMs: number;
  #first: Waiter | undefined;
  #last: Waiter | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #running = 0;
  /** How many calls may run at once: halved by a pause, and regained as calls succeed. */
  #window: number;
  #nextStart = -Infinity;
  #pausedUntil = -Infinity;

  constructor(concurrency: number, callsPerMinute: number) {
    this.#concurrency = concurrency;
    this.#window = concurrency;
    this.#intervalMs = 60_000 / callsPerMinute;
  }

  /** Resolves when the caller may start. It must then call `leave`. */
  enter(signal: AbortSignal | undefined): Promise<void> {
    return waitFor(signal, (admit) => {
      const waiter: Waiter = { admit };
      if (this.#first) this.#last!.next = waiter;
      else this.#first = waiter;
      this.#last = waiter;
      this.#admit();
      return () => {
        waiter.admit = undefined;
        this.#admit();
      };
    });
  }

  leave(): void {
    this.#running--;
    this.#admit();
  }

  pause(ms: number): void {
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + ms);
  }

  narrow(): void {
    this.#window = Math.max(1, Math.min(this.#window, this.#running) / 2);
  }

  widen(): void {
    // A backlog would fill any room at once, so it gains only one place per round of calls.
    const gain = this.#first ? 1 / this.#window : 1;
    this.#window = Math.min(this.#window + gain, this.#concurrency);
  }

  #admit(): void {
    for (; this.#first; this.#first = this.#first.next) {
      const { admit } = this.#first;
      if (!admit) continue;
      if (this.#running + 1 > this.#window) return;
      const now = performance.now();
      const wait = Math.max(this.#nextStart, this.#pausedUntil) - now;
      if (wait > 0) return this.#admitAfter(wait);
      this.#nextStart = (now - this.#nextStart > timerSlackMs ? now : this.#nextStart) + this.#intervalMs;
      this.#running++;
      admit();
    }
    // With nobody waiting, a timer would only keep the process alive.
    clearTimeout(this.#timer);
    this.#timer = this.#last = undefined;
  }

  #admitAfter(ms: number): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#admit();
    }, Math.ceil(ms));
  }
}
