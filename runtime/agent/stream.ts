import { execute } from "./loop.ts";
import type { AnyRunOptions } from "./options.ts";
import type { AgentEvent } from "./result.ts";
import { Run, type Listener } from "./run.ts";
import type { Setup } from "./setup.ts";

type Next = IteratorResult<AgentEvent, undefined>;

/**
 * A run's events. The run starts at the first read, waits for its reader before each turn and each set of calls,
 * and is cancelled when the reader leaves. An async generator would cost several promises for each event.
 */
export class EventStream implements AsyncIterableIterator<AgentEvent>, Listener {
  readonly #run: Run;
  #running: Promise<void> | undefined;
  #isClosed = false;
  #failure: { error: unknown } | undefined;
  #events: (AgentEvent | undefined)[] = [];
  #read = 0;
  readonly #readers: ((next: Next | Promise<Next>) => void)[] = [];
  #wakeRun: (() => void) | undefined;

  constructor(setup: Setup, options: AnyRunOptions) {
    this.#run = new Run(setup, options, this);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<Next> {
    if (this.#read < this.#events.length) return Promise.resolve({ done: false, value: this.#take() });
    if (this.#isClosed) return this.#end();
    const next = new Promise<Next>((resolve) => this.#readers.push(resolve));
    this.#wake();
    this.#running ??= execute(this.#run).then(
      () => this.#close(undefined),
      (error) => this.#close({ error }),
    );
    return next;
  }

  async return(): Promise<Next> {
    this.#events = [];
    this.#failure = undefined;
    this.#close(undefined);
    this.#run.abort(undefined);
    this.#wake();
    await this.#running;
    return { done: true, value: undefined };
  }

  push(event: AgentEvent): void {
    if (this.#readers.length > 0) this.#readers.shift()!({ done: false, value: event });
    else if (!this.#isClosed) this.#events.push(event);
  }

  caughtUp(): Promise<void> | undefined {
    if (this.#readers.length > 0 || this.#isClosed) return undefined;
    return new Promise((resolve) => (this.#wakeRun = resolve));
  }

  #take(): AgentEvent {
    const event = this.#events[this.#read]!;
    // A reader that stays behind would otherwise keep every snapshot of an output alive.
    this.#events[this.#read++] = undefined;
    if (this.#read === this.#events.length) {
      this.#events = [];
      this.#read = 0;
    }
    return event;
  }

  #wake(): void {
    this.#wakeRun?.();
    this.#wakeRun = undefined;
  }

  #close(failure: { error: unknown } | undefined): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#failure = failure;
    for (const reader of this.#readers.splice(0)) reader(this.#end());
  }

  async #end(): Promise<Next> {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
    return { done: true, value: undefined };
  }
}
