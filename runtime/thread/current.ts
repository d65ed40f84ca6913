import { AsyncLocalStorage } from "node:async_hooks";
import type { InboxMessage, RunEvent, Thread } from "./records.ts";

/** The run that the calling code is part of: a tool, a hook, a compactor, or one of a subagent's. */
export interface CurrentRun {
  readonly thread: Thread;
  /** The run's id. */
  readonly run: string;
  /** The messages that it has taken so far. */
  readonly messages: readonly InboxMessage[];
}

interface Scope extends CurrentRun {
  record(event: RunEvent): void;
}

/** Shared, so that an ejected copy of this folder sees the runs of the packaged one. */
function scopes(): AsyncLocalStorage<Scope> {
  const shared = globalThis as Record<symbol, AsyncLocalStorage<Scope> | undefined>;
  return (shared[Symbol.for("agentflow.currentRun")] ??= new AsyncLocalStorage());
}

export function inScope<Result>(scope: Scope, work: () => Result): Result {
  return scopes().run(scope, work);
}

/** Undefined outside a thread's run. */
export function currentRun(): CurrentRun | undefined {
  return scopes().getStore();
}

/** Adds a `custom` event to the current run. Outside a thread's run it does nothing. */
export function record(name: string, data: unknown = null): void {
  scopes()
    .getStore()
    ?.record({ type: "custom", name, data: JSON.parse(JSON.stringify(data)) });
}
