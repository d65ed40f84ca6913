// Asks Postgres for the types of a statement, without running it.
import { protocol, type PGlite } from "@electric-sql/pglite";
import type { Node } from "libpg-query";
import * as problems from "../diagnostics/catalogue/sql.ts";
import { nodesIn } from "./ast.ts";
import type { Catalog } from "./catalog.ts";
import type { Rewritten } from "./edits.ts";
import { expandMacros, type Macros } from "./macros.ts";
import { SqlMistake } from "./model.ts";
import { asPostgresError, errorOffset, type PostgresError } from "./postgres-error.ts";
import { foreignParameterAt, pastedCharacterIn } from "./slips.ts";
import { spanAt } from "./tokens.ts";

export interface DescribedColumn {
  name: string;
  dataTypeID: number;
  tableID: number;
  columnID: number;
}

export interface Description {
  paramTypes: number[];
  /** Undefined for a statement that returns no rows. */
  columns: DescribedColumn[] | undefined;
}

/** PGlite's `describeQuery` leaves out which table each column comes from. */
export async function describe(db: PGlite, text: string): Promise<Description | PostgresError> {
  const { serialize } = protocol;
  const request = Buffer.concat([serialize.parse({ text }), serialize.describe({ type: "S" }), serialize.sync()]);
  const { messages } = await db.execProtocol(request, { throwOnError: false, syncToFs: false });
  const find = <Message>(name: string) => messages.find((message) => message.name === name) as Message | undefined;
  return (
    find<PostgresError>("error") ?? {
      paramTypes: find<{ dataTypeIDs: number[] }>("parameterDescription")!.dataTypeIDs,
      columns: find<{ fields: DescribedColumn[] }>("rowDescription")?.fields,
    }
  );
}

export function rejection(
  { source, params, span: statement }: Macros,
  sql: Rewritten,
  error: PostgresError,
): SqlMistake {
  const offset = sql.originalOffset(errorOffset(error, sql.text));
  // When PGlite runs out of stack it says nothing, and then has no statement to describe.
  const noStatement = "26000";
  if (error.code === noStatement) return new SqlMistake(problems.queryTooDeep(source.at(spanAt(source.text, offset))));
  const number = /^(?:could not determine data type of|inconsistent types deduced for) parameter \$(\d+)/.exec(
    error.message,
  )?.[1];
  const uses = params.filter((use) => use.number === Number(number));
  const untyped = uses.find((use) => use.start === offset) ?? uses[0];
  if (untyped) return new SqlMistake(problems.untypedParam(source.at(untyped), source.slice(untyped)));
  const syntaxError = "42601";
  const slip =
    pastedCharacterIn(source.text, statement) ??
    (error.code === syntaxError ? foreignParameterAt(source.text, offset) : undefined);
  if (slip) return new SqlMistake(problems.queryRejected(source.at(slip), error.message, slip.hint));
  const span = params.find((use) => use.start === offset) ?? spanAt(source.text, offset);
  return new SqlMistake(problems.queryRejected(source.at(span), error.message, error.hint ?? error.detail));
}

/**
 * Postgres cannot type `$1 IS NULL OR id = $1`, since it settles a parameter at its first use. So the types are learnt
 * with the null tests left out, and then written into them as casts.
 */
export async function describeMacros(
  db: PGlite,
  catalog: Catalog,
  macros: Macros,
): Promise<Description & { sql: Rewritten }> {
  async function attempt(nullTested?: (number: number) => string) {
    const sql = expandMacros(macros, nullTested);
    const description = await describe(db, sql.text);
    if ("code" in description) throw rejection(macros, sql, description);
    return { ...description, sql };
  }
  if (!macros.params.some((use) => use.isNullTest)) return attempt();
  const { paramTypes } = await attempt(() => "NULL");
  return attempt((number) => {
    const type = paramTypes[number - 1];
    return type ? `$${number}::${catalog.printType(type)}` : `$${number}`;
  });
}

/** Describing does not plan, and does not look inside utility statements. */
export async function checkBeyondTypes(db: PGlite, statement: Node, text: string): Promise<PostgresError | undefined> {
  const failure = (sql: string, code: string) =>
    db.exec(sql).then(
      () => undefined,
      (thrown) => (asPostgresError(thrown).code === code ? asPostgresError(thrown) : undefined),
    );
  if (nodesIn(statement).some((node) => "InsertStmt" in node && node.InsertStmt.onConflictClause)) {
    const noMatchingIndex = "42P10";
    return failure(`EXPLAIN (GENERIC_PLAN) ${text}`, noMatchingIndex);
  }
  if ("TruncateStmt" in statement || "LockStmt" in statement || "RefreshMatViewStmt" in statement) {
    const noSuchTable = "42P01";
    return failure(`BEGIN; ${text}`, noSuchTable).finally(() => db.exec("ROLLBACK"));
  }
  return undefined;
}
