// On one connection, a statement waits for the open transaction. If that transaction waits for it, neither ever ends.
import type { AsyncLocalStorage } from "node:async_hooks";
import type { Db } from "./db.ts";

/** Long enough for a transaction to end when it did not await the statement, which is no deadlock. */
const graceMs = 1_000;

interface Hold {
  owner: object;
  released: Promise<unknown>;
}

/** The transactions whose work led to the running code. */
let holds: AsyncLocalStorage<Hold[]> | undefined;
let openCount = 0;

async function holding<Result>(owner: object, work: () => Promise<Result>): Promise<Result> {
  // Not an import, so that bundlers for other runtimes have nothing to resolve.
  const hooks = globalThis.process?.getBuiltinModule?.("node:async_hooks");
  if (!hooks) return work();
  holds ??= new hooks.AsyncLocalStorage();
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  openCount++;
  try {
    return await holds.run([...(holds.getStore() ?? []), { owner, released }], work);
  } finally {
    release();
    // While it is on, every promise of the process is slower.
    if (--openCount === 0) holds.disable();
  }
}

function unlessDeadlocked<Result>(owner: object, job: () => Promise<Result>): Promise<Result> {
  const hold = holds?.getStore()?.findLast((hold) => hold.owner === owner);
  if (!hold) return job();
  const deadlock = new Error("this statement waits for the transaction that it is in: give it that transaction's `tx`");
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, graceMs, deadlock);
    void hold.released.then(() => resolve(clearTimeout(timer)));
  }).then(job);
}

/** Makes it an error for a transaction's work to wait on `db`, which runs on the single connection `owner`. */
export function withoutDeadlock(db: Required<Db>, owner: object): Required<Db> {
  return {
    runSql: (text, values) => unlessDeadlocked(owner, () => db.runSql(text, values)),
    transact: (work) => unlessDeadlocked(owner, () => db.transact((tx) => holding(owner, () => work(tx)))),
  };
}
