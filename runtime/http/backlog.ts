/** A client that takes nothing for this long would otherwise keep its run, and its session, for ever. */
const stalledMs = 60_000;

/** The wait for a client that reads a stream more slowly than it is written. */
export class Backlog {
  readonly #drop: () => void;
  #waiting: Promise<void> | undefined;
  #resume = () => {};
  #deadline: ReturnType<typeof setTimeout> | undefined;

  /** `drop` ends the connection. */
  constructor(drop: () => void) {
    this.#drop = drop;
  }

  wait(): Promise<void> {
    return (this.#waiting ??= new Promise((resolve) => {
      this.#resume = resolve;
      this.#deadline = setTimeout(this.#drop, stalledMs);
    }));
  }

  /** For when the client has caught up, or has left. */
  readonly clear = (): void => {
    clearTimeout(this.#deadline);
    this.#waiting = undefined;
    this.#resume();
  };
}
