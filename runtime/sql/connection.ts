// Transactions on one connection, whichever driver it belongs to.
import type { Db, SqlResult, SqlText, Transaction } from "./db.ts";
import { guardOuterDb } from "./outer-db.ts";

export interface Connection {
  driver: object;
  run(text: string, values: SqlText[]): Promise<SqlResult>;
  /** Runs a statement such as COMMIT, and gives the tag that Postgres answered with. */
  control(text: string): Promise<string | undefined>;
  /** True only when the connection is known to be outside a transaction. */
  isIdle(): boolean;
}

type Work<Result> = (tx: Transaction) => Promise<Result>;

/** For each connection or transaction in which a transaction is open, the moment it is free again. */
const busyUntil = new WeakMap<object, Promise<unknown>>();

function inTurn<Result>(owner: object, job: () => Promise<Result>): Promise<Result> {
  const result = (busyUntil.get(owner) ?? Promise.resolve()).then(job);
  const leave = () => busyUntil.get(owner) === free && busyUntil.delete(owner);
  const free: Promise<unknown> = result.then(leave, leave);
  busyUntil.set(owner, free);
  return result;
}

/** Statements wait for an open transaction: they would otherwise run with its role, and roll back with it. */
export function connectionDb(connection: Connection, owner = connection.driver): Db {
  return {
    runSql: (text, values) =>
      busyUntil.has(owner) ? inTurn(owner, () => connection.run(text, values)) : connection.run(text, values),
    transact: (work) => inTurn(owner, () => transact(connection, work)),
  };
}

export async function transact<Result>(connection: Connection, work: Work<Result>): Promise<Result> {
  const isNested = !connection.isIdle() && (await trySavepoint(connection));
  if (!isNested) await connection.control("BEGIN");
  try {
    const result = await lend(connection, work);
    const tag = await connection.control(isNested ? "RELEASE SAVEPOINT agentflow" : "COMMIT");
    if (tag === "ROLLBACK") throw new Error("the transaction was rolled back, because one of its statements failed");
    return result;
  } catch (error) {
    const undo = isNested ? "ROLLBACK TO SAVEPOINT agentflow; RELEASE SAVEPOINT agentflow" : "ROLLBACK";
    // A lost connection cannot roll back, and the first error is the one that explains why.
    await connection.control(undo).catch(() => {});
    throw error;
  }
}

async function trySavepoint(connection: Connection): Promise<boolean> {
  try {
    await connection.control("SAVEPOINT agentflow");
    return true;
  } catch (error) {
    const noTransaction = "25P01";
    if ((error as { code?: unknown }).code === noTransaction) return false;
    throw error;
  }
}

/** Gives `work` a transaction that stops working when `work` ends, since the connection then serves someone else. */
export async function lend<Result>(connection: Connection, work: Work<Result>): Promise<Result> {
  let isOpen = true;
  const ended = () => Promise.reject(new Error("the transaction has ended"));
  const guarded: Connection = {
    ...connection,
    run: (text, values) => (isOpen ? connection.run(text, values) : ended()),
    control: (text) => (isOpen ? connection.control(text) : ended()),
    isIdle: () => false,
  };
  try {
    return await work({ ...guardOuterDb(connectionDb(guarded, guarded), guarded), driver: connection.driver });
  } finally {
    isOpen = false;
  }
}
