import type { Database, DatabaseFor, Db, Driver, SqlResult, SqlText, Transaction } from "./db.ts";
import { classifyError } from "./errors.ts";
import { guardOuterDb } from "./outer-db.ts";
import { pgDb } from "./pg.ts";
import { isPglite, pgliteDb } from "./pglite.ts";

const adapted = new WeakMap<Driver, Db>();

export function toDb(database: Database): Db {
  if (typeof (database as Partial<Db> | undefined)?.runSql === "function") return database as Db;
  const driver = database as Driver;
  let db = adapted.get(driver);
  if (!db) {
    if (typeof driver?.query !== "function") {
      throw new TypeError("db must be a pg pool or client, PGlite, or an object with a runSql method");
    }
    adapted.set(driver, (db = guardOuterDb(isPglite(driver) ? pgliteDb(driver) : pgDb(driver, false), driver)));
  }
  return db;
}

/** Has each connection of a `pg` pool plan a query once. Not for transaction poolers that lack prepared statements. */
export function namedStatements(driver: Driver): Db {
  return isPglite(driver) ? toDb(driver) : guardOuterDb(pgDb(driver, true), driver);
}

/** Runs SQL that `af gen` has not typed. Values go in and come out as text. */
export async function runSql(db: Database, text: string, values: SqlText[] = []): Promise<SqlResult> {
  const { rows, rowCount } = await toDb(db).runSql(text, values);
  return { rows, rowCount };
}

/**
 * Commits what `work` does with `tx`, or rolls it back if `work` throws. Inside another transaction it is a savepoint.
 * `work` must use `tx`: awaiting a statement that it sends to `db` is an error.
 */
export async function transaction<Result>(db: Database, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  const target = toDb(db);
  if (!target.transact) throw new TypeError("this db has no transact method, so it cannot run a transaction");
  return target.transact(work);
}

/** Sets `role` or any other setting until the transaction ends. */
export async function setLocal(tx: Transaction, settings: Record<string, string | number | boolean>): Promise<void> {
  const entries = Object.entries(settings);
  const values = entries.flatMap(([name, value]) => {
    // To Postgres, null means "reset", which would quietly restore the connection's own role.
    if (value == null) throw new TypeError(`setLocal: "${name}" has no value`);
    return [name, String(value)];
  });
  const calls = entries.map((_, index) => `set_config($${2 * index + 1}, $${2 * index + 2}, true)`);
  await tx.runSql(`SELECT ${calls.join(", ")}`, values).catch((cause) => {
    // A role that does not exist must not pass for a bad value from the client.
    throw classifyError(cause).kind === "invalid" ? new Error(`setLocal: ${cause.message}`, { cause }) : cause;
  });
}

/** Runs one route or tool call on the database that `caller` gets. */
export function withDatabase<Caller, Result>(
  db: DatabaseFor<Caller>,
  caller: Caller,
  run: (db: Database) => Promise<Result>,
): Promise<Result> {
  return typeof db === "function" ? db(caller, run) : run(db);
}
