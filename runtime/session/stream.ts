import { onAbort, type AgentEvent } from "../agent/index.ts";
import type { Exchange } from "./exchange.ts";

type Events<Output> = AsyncIterableIterator<AgentEvent<Output>>;
type Next<Output> = IteratorResult<AgentEvent<Output>>;

const end = { done: true, value: undefined } as const;

/** A run's events, once the session is free. Unlike an async generator, it can be left while a read is waiting. */
export class SessionStream<Output> implements Events<Output> {
  readonly #open: (signal: AbortSignal) => Promise<Exchange>;
  readonly #start: (exchange: Exchange) => Events<Output>;
  readonly #signal: AbortSignal | undefined;
  readonly #waiting = new AbortController();
  #first: Promise<Next<Output>> | undefined;
  #events: Events<Output> | undefined;
  #isLeft = false;

  constructor(
    open: (signal: AbortSignal) => Promise<Exchange>,
    start: (exchange: Exchange) => Events<Output>,
    signal: AbortSignal | undefined,
  ) {
    this.#open = open;
    this.#start = start;
    this.#signal = signal;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<Next<Output>> {
    if (this.#events) return this.#events.next();
    if (this.#isLeft) return Promise.resolve(end);
    if (!this.#first) return (this.#first = this.#begin());
    const readOn = () => this.#events?.next() ?? end;
    return this.#first.then(readOn, readOn);
  }

  async return(): Promise<Next<Output>> {
    this.#isLeft = true;
    this.#waiting.abort();
    await this.#events?.return?.();
    return end;
  }

  async #begin(): Promise<Next<Output>> {
    const signal = this.#signal;
    const unwatch = signal && onAbort(signal, () => this.#waiting.abort(signal.reason));
    let exchange: Exchange | undefined;
    try {
      exchange = await this.#open(this.#waiting.signal).finally(unwatch);
      if (this.#isLeft) return await exchange.close().then(() => end);
      this.#events = this.#start(exchange);
      return await this.#events.next();
    } catch (error) {
      if (exchange) return exchange.fail(error);
      if (this.#isLeft) return end;
      throw error;
    }
  }
}
