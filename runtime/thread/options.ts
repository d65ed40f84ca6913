import type { Runnable, RunSettings } from "../agent/index.ts";
import type { ThreadStore } from "./store.ts";

/** A run's hooks and metadata. The conversation comes from the thread. */
export interface ThreadRunSettings<Context> extends Omit<
  RunSettings<Context>,
  "messages" | "message" | "note" | "state" | "decisions" | "signal"
> {
  /** Makes the model stream, and records its text as it arrives. */
  stream?: boolean | undefined;
}

/** Any agent, with what it is to run on. */
export interface Assignment extends ThreadRunSettings<never> {
  agent: Pick<Runnable<unknown, unknown, unknown>, "hasOutput"> & {
    run(options: never): ReturnType<Runnable<unknown, unknown, unknown>["run"]>;
    stream(options: never): ReturnType<Runnable<unknown, unknown, unknown>["stream"]>;
  };
  input?: unknown;
  context?: unknown;
}

export interface RunnerOptions {
  store: ThreadStore;
  /** How long a runner that has died or stalled keeps its thread. A live one renews it. Default 30 s. */
  leaseMs?: number | undefined;
  /** How many times in a row a run may crash, or meet a retryable error, without getting further. Default 8. */
  maxAttempts?: number | undefined;
}

export function checkPositive(options: Record<string, number | undefined>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || (Number.isInteger(value) && value >= 1 && value < 2 ** 31)) continue;
    throw new TypeError(`"${name}" must be a whole number from 1 to ${2 ** 31 - 1}, not ${value}`);
  }
}
