/** A value as Postgres reads and writes it. Only text crosses a driver, so every driver gives the same values. */
export type SqlText = string | null;

/** Each driver would make something else of any other value, and PGlite would lose its connection. */
export function checkTexts(values: SqlText[]): void {
  const index = values.findIndex((value) => value !== null && typeof value !== "string");
  if (index >= 0) throw new TypeError(`the value of $${index + 1} must be a string or null`);
}

export interface SqlResult {
  rows: SqlText[][];
  /** How many rows the statement returned or changed. */
  rowCount: number;
}

/** What agentflow needs of a database. Implement it to use another driver, or to log statements. */
export interface Db {
  /** Runs a statement. With no values, `text` may hold several, and the result is that of the last. */
  runSql(text: string, values: SqlText[]): Promise<SqlResult>;
  /** Needed only by `transaction`. */
  transact?<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
}

export interface Transaction extends Db {
  /** The `pg` client or PGlite transaction underneath, for libraries that should join in. */
  readonly driver: unknown;
}

/** A `pg` pool or client, PGlite, or a PGlite transaction. */
export interface Driver {
  query(text: string): Promise<{ rows: unknown[] }>;
}

export type Database = Db | Driver;

/** A database, or a function that wraps each route or tool call, as row-level security needs. */
export type DatabaseFor<Caller> =
  Database | (<Result>(caller: Caller, run: (db: Database) => Promise<Result>) => Promise<Result>);
