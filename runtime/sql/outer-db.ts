// A transaction's work that awaits the outer `db` would wait for itself on one connection. On a pool it would run
// outside the transaction and its role, and hang once every connection is lent.
import type { AsyncLocalStorage } from "node:async_hooks";
import type { Db, Transaction } from "./db.ts";

/** How often a waiting statement looks whether its transaction awaits it. */
const lookMs = 250;
/** A stack does not show every wait, such as one through a callback, and those must not hang either. */
const longestWaitMs = 30_000;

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
    if (--openCount === 0) stopTracking();
  }
}

/** While it is on, every promise of the process is slower. */
function stopTracking(): void {
  try {
    holds!.disable();
  } catch {
    // workerd has the method only to throw.
  }
}

function afterOwnTransaction<Result>(owner: object, job: () => Promise<Result>): Promise<Result> {
  const hold = holds?.getStore()?.find((hold) => hold.isOpen && hold.owner === owner);
  if (!hold) return job();
  return untilReleased(hold).then(job);
}

/** A timer or a background job that the work only started may wait: the transaction ends without it. */
async function untilReleased({ released }: Hold): Promise<void> {
  for (let waited = 0; waited < longestWaitMs; waited += lookMs) {
    const isReleased = await new Promise((resolve) => {
      const timer = setTimeout(resolve, lookMs, false);
      void released.then(() => (clearTimeout(timer), resolve(true)));
    });
    if (isReleased) return;
    if (awaitingFunctions().includes(`async ${transactionWork.name} (`)) break;
  }
  throw new Error("this statement waits for the transaction that it is in: give it that transaction's `tx`");
}

/** After an `await`, V8's stack names the async functions that wait for the running one. */
function awaitingFunctions(): string {
  const limit = Error.stackTraceLimit;
  Reflect.set(Error, "stackTraceLimit", Infinity);
  const { stack } = new Error();
  Reflect.set(Error, "stackTraceLimit", limit);
  return String(stack);
}

/** It is there to be found in a stack. */
async function transactionWork<Result>(work: (tx: Transaction) => Promise<Result>, tx: Transaction): Promise<Result> {
  return await work(tx);
}

/** Makes it an error for a transaction's work to wait on `db`, which runs on `owner`: a pool, a connection or a `tx`. */
export function guardOuterDb(db: Db, owner: object): Db {
  return {
    runSql: (text, values) => afterOwnTransaction(owner, () => db.runSql(text, values)),
    transact: (work) =>
      afterOwnTransaction(owner, () => holding(owner, () => db.transact!((tx) => transactionWork(work, tx)))),
  };
}
