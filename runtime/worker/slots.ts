import type { ThreadRef } from "../thread/index.ts";

/** Works on a bounded number of threads at once. It queues nothing: what does not fit stays due in the store. */
export class Slots {
  readonly #size: number;
  readonly #work: (ref: ThreadRef) => Promise<void>;
  /** By thread id. `isWoken`: there may be work that the current look at the thread will miss. */
  readonly #taken = new Map<string, { isWoken: boolean }>();
  #waiting: (() => void)[] = [];

  /** `work` must not throw. */
  constructor(size: number, work: (ref: ThreadRef) => Promise<void>) {
    this.#size = size;
    this.#work = work;
  }

  get isFull(): boolean {
    return this.#taken.size >= this.#size;
  }

  get isEmpty(): boolean {
    return this.#taken.size === 0;
  }

  /** Says whether the thread has a slot. */
  offer(ref: ThreadRef): boolean {
    const slot = this.#taken.get(ref.thread);
    if (slot) slot.isWoken = true;
    else if (this.isFull) return false;
    else void this.#occupy(ref);
    return true;
  }

  /** Settles when a slot is next given up. */
  nextRelease(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  async #occupy(ref: ThreadRef): Promise<void> {
    const slot = { isWoken: true };
    this.#taken.set(ref.thread, slot);
    while (slot.isWoken) {
      slot.isWoken = false;
      await this.#work(ref);
    }
    this.#taken.delete(ref.thread);
    for (const resume of this.#waiting.splice(0)) resume();
  }
}
