// What `af gen` calls for each query. There is one function for each of sqlc's commands.
import { encodeValue, type Member } from "./containers.ts";
import { toDb, transaction } from "./database.ts";
import type { Database, SqlResult, SqlText } from "./db.ts";
import { SqlInputError } from "./errors.ts";
import { rowReader, type Column } from "./rows.ts";

export interface Statement {
  name: string;
  text: string;
  /** In the order of `$1`, `$2` and so on. */
  params?: readonly Member[];
  columns?: readonly Column[];
}

/** The arguments can be left out when none is required. */
export type Query<Params, Result> = (
  db: Database,
  ...args: {} extends Params ? [params?: Params] : [params: Params]
) => Promise<Result>;

function encodeParams({ params = [] }: Statement, args: unknown): SqlText[] {
  return params.map(([name, codec]) => {
    const value = (args as Record<string, unknown> | undefined)?.[name];
    // An optional argument called `constructor` is absent, not a function.
    const isInherited = typeof value === "function" && name in Object.prototype;
    try {
      return encodeValue(codec, isInherited ? undefined : value);
    } catch (cause) {
      throw new SqlInputError(name, (cause as Error).message, { cause });
    }
  });
}

/** When Postgres cannot read an argument, it says which one in the error's context. */
function blameParam({ params = [] }: Statement, error: unknown): unknown {
  const { code = "", where = "" } = (error ?? {}) as { code?: string; where?: string };
  const number = /^(?:unnamed portal|portal "[^"]*") parameter \$(\d+)/m.exec(where)?.[1];
  const param = number && /^(?:22|23|42601)/.test(code) && params[Number(number) - 1];
  return param ? new SqlInputError(param[0], "is not a valid value", { cause: error }) : error;
}

function query<Params, Result>(statement: Statement, finish: (result: SqlResult) => Result): Query<Params, Result> {
  return async (db: Database, args?: unknown) => {
    const values = encodeParams(statement, args);
    try {
      return finish(await toDb(db).runSql(statement.text, values));
    } catch (error) {
      throw blameParam(statement, error);
    }
  };
}

/** The first row, or null when there is none. */
export function one<Params, Row>(statement: Statement): Query<Params, Row | null> {
  const read = rowReader<Row>(statement.name, statement.columns ?? []);
  return query(statement, ({ rows: [first] }) => (first ? read(first) : null));
}

export function many<Params, Row>(statement: Statement): Query<Params, Row[]> {
  const read = rowReader<Row>(statement.name, statement.columns ?? []);
  return query(statement, ({ rows }) => rows.map(read));
}

export function exec<Params>(statement: Statement): Query<Params, void> {
  return query(statement, () => {});
}

/** How many rows the statement changed. */
export function execRows<Params>(statement: Statement): Query<Params, number> {
  return query(statement, ({ rowCount }) => rowCount);
}

export function execResult<Params>(statement: Statement): Query<Params, { rowCount: number }> {
  return query(statement, ({ rowCount }) => ({ rowCount }));
}

/** Runs a query once for each set of arguments, in one transaction. */
export function batch<Params, Result>(single: Query<Params, Result>) {
  const run = single as (db: Database, params: Params) => Promise<Result>;
  return (db: Database, list: readonly Params[]): Promise<Result[]> =>
    transaction(db, async (tx) => {
      const results: Result[] = [];
      for (const params of list) results.push(await run(tx, params));
      return results;
    });
}

/** PGlite counts a statement's parameters in a signed 16-bit number. */
const maxParams = 32_767;

/** Inserts all of the rows or none, many to a statement, and counts them. `text` ends with VALUES. */
export function copyFrom<Params>(statement: Statement) {
  const width = statement.params!.length;
  const rowsAtOnce = Math.floor(maxParams / width);
  return async (db: Database, list: readonly Params[]): Promise<number> => {
    const rows = list.map((params) => encodeParams(statement, params));
    async function insertAll(target: Database): Promise<number> {
      let count = 0;
      for (let start = 0; start < rows.length; start += rowsAtOnce) {
        const some = rows.slice(start, start + rowsAtOnce);
        const tuples = some.map((row, index) => `(${row.map((_, column) => `$${index * width + column + 1}`).join()})`);
        count += (await toDb(target).runSql(`${statement.text} ${tuples.join()}`, some.flat())).rowCount;
      }
      return count;
    }
    return rows.length > rowsAtOnce ? transaction(db, insertAll) : insertAll(db);
  };
}
