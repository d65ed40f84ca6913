// A transaction's work that awaits the outer `db` would wait for itself on one connection. On a pool it would run
// outside the transaction and its role, and hang once every connection is lent.
import type { AsyncLocalStorage } from "node:async_hooks";
import type { Db } from "./db.ts";

/** Long enough for a transaction to end when it did not await the statement, which is no mistake. */
const graceMs = 1_000;

interface Hold {
  owner: object;
  isOpen: boolean;
  released: Promise<unknown>;
}

/** The transactions whose work led to the running code. */
let holds: AsyncLocalStorage<Hold[]> | undefined;
let openCount = 0;

async function holding<Result>(owner: object, transact: () => Promise<Result>): Promise<Result> {
  // Not an import, so that bundlers for other runtimes have nothing to resolve.
  const hooks = globalThis.process?.getBuiltinModule?.("node:async_hooks");
  if (!hooks) return transact();
  holds ??= new hooks.AsyncLocalStorage();
  let release!: () => void;
  const hold = { owner, isOpen: true, released: new Promise<void>((resolve) => (release = resolve)) };
  const outer = holds.getStore()?.filter(({ isOpen }) => isOpen) ?? [];
  openCount++;
  try {
    return await holds.run([...outer, hold], transact);
  } finally {
    hold.isOpen = false;
    release();
    // While it is on, every promise of the process is slower.
    if (--openCount === 0) holds.disable();
  }
}

function afterOwnTransaction<Result>(owner: object, job: () => Promise<Result>): Promise<Result> {
  const hold = holds?.getStore()?.find((hold) => hold.isOpen && hold.owner === owner);
  if (!hold) return job();
  const mistake = new Error("this statement waits for the transaction that it is in: give it that transaction's `tx`");
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, graceMs, mistake);
    void hold.released.then(() => resolve(clearTimeout(timer)));
  }).then(job);
}

/** Makes it an error for a transaction's work to wait on `db`, which runs on `owner`: a pool, a connection or a `tx`. */
export function guardOuterDb(db: Db, owner: object): Db {
  return {
    runSql: (text, values) => afterOwnTransaction(owner, () => db.runSql(text, values)),
    transact: (work) => afterOwnTransaction(owner, () => holding(owner, () => db.transact!(work))),
  };
}
