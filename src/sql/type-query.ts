import type { PGlite } from "@electric-sql/pglite";
import { hasSqlDetails, parseSync, type Node } from "libpg-query";
import * as problems from "../diagnostics/catalogue/sql.ts";
import { Source } from "../syntax/source.ts";
import { itemsOf, nodesIn } from "./ast.ts";
import type { Catalog } from "./catalog.ts";
import { resultFields, withoutStars } from "./columns.ts";
import { checkBeyondTypes, describe, describeMacros, rejection, type Description } from "./describe.ts";
import type { Rewritten } from "./edits.ts";
import { findMacros, type Macros } from "./macros.ts";
import { SqlMistake, type QueryText, type TypedQuery } from "./model.ts";
import { analyse, writeOf } from "./nullability/statement.ts";
import { applyOverride, overrideMistake, readOverrides } from "./overrides.ts";
import { paramFields } from "./params.ts";
import type { PostgresError } from "./postgres-error.ts";
import { isWord, spanAt, tokenize } from "./tokens.ts";

/** Types one query, or throws a `SqlMistake`. */
export async function typeQuery(db: PGlite, catalog: Catalog, { command, text }: QueryText): Promise<TypedQuery> {
  const source = new Source("", text);
  const macros = findMacros(source);
  const opening = source.at(spanAt(text, macros.span.start));
  const description = await describeMacros(db, catalog, macros);
  const { sql, paramTypes } = description;
  const statement = parse(macros, sql);

  if ("CopyStmt" in statement) throw new SqlMistake(problems.copyQuery(opening));
  const returnsRows = /(?:one|many)$/.test(command);
  if (returnsRows && !description.columns) throw new SqlMistake(problems.noRowsReturned(opening, command));
  const unplannable = await checkBeyondTypes(db, statement, sql.text);
  if (unplannable) throw rejection(macros, sql, { ...unplannable, message: unplannable.message, position: "1" });

  // A parameter's override comes first, since columns may be computed from it.
  const params = paramFields(statement, macros, paramTypes, catalog);
  const overrides = readOverrides(text);
  const columnNames = new Set(returnsRows ? description.columns!.map((column) => column.name) : []);
  const forColumns = overrides.filter((override) => {
    const param = params.find(
      ({ name }) => override.name === `@${name}` || (override.name === name && !columnNames.has(name)),
    );
    return !param || !applyOverride(override, param);
  });

  const paramValues = params.map(({ nullable, type }, index) => ({
    nullable,
    isSimple: catalog.isSimple(paramTypes[index]!),
    nullableItems: type.kind === "array" && type.nullableItems,
  }));
  const result = {
    statement,
    sql,
    analysis: analyse(statement, catalog, paramValues),
    described: description.columns ?? [],
  };
  const columns = returnsRows ? resultFields(result, macros, catalog) : [];
  for (const override of forColumns) {
    const column = columns.find(({ name }) => name === override.name);
    if (column && applyOverride(override, column)) continue;
    throw overrideMistake(source, override, [
      ...columns.map(({ name }) => name),
      ...params.map(({ name }) => `@${name}`),
    ]);
  }

  const writes = nodesIn(statement).some((node) => writeOf(node) || "TruncateStmt" in node);
  if (command === "copyfrom") {
    if (!isPlainInsert(statement)) throw new SqlMistake(problems.badCopyFrom(opening));
    const values = tokenize(sql.text).findLast((token) => isWord(token, "values"))!;
    return { text: sql.text.slice(0, values.end), params, columns, writes };
  }
  const spelled = withoutStars(result, catalog);
  const isSame = spelled === sql.text || sameResult(description, await describe(db, spelled));
  return { text: isSame ? spelled : sql.text, params, columns, writes };
}

function parse(macros: Macros, sql: Rewritten): Node {
  try {
    return parseSync(sql.text).stmts![0]!.stmt!;
  } catch (error) {
    // Embedded Postgres accepted it, so it is syntax of a later version than the parser's.
    const position = String((hasSqlDetails(error) ? error.sqlDetails!.cursorPosition : 0) + 1);
    const hint = "af reads the SQL of Postgres 18 and earlier.";
    throw rejection(macros, sql, { message: (error as Error).message, position, hint } as PostgresError);
  }
}

function isPlainInsert(statement: Node): boolean {
  if (!("InsertStmt" in statement)) return false;
  const { selectStmt, onConflictClause, returningClause, withClause } = statement.InsertStmt;
  const rows = selectStmt && "SelectStmt" in selectStmt ? selectStmt.SelectStmt.valuesLists : undefined;
  if (rows?.length !== 1 || onConflictClause || returningClause || withClause) return false;
  return itemsOf(rows[0]).every((value, index) => "ParamRef" in value && value.ParamRef.number === index + 1);
}

function sameResult(before: Description, after: Description | PostgresError): boolean {
  return "columns" in after && JSON.stringify(before.columns) === JSON.stringify(after.columns);
}
