// Joins Postgres's description of a result to the analysis of its statement.
import type { Node, ResTarget, SelectStmt } from "libpg-query";
import * as problems from "../diagnostics/catalogue/sql.ts";
import { offsetOfByte, targetsOf } from "./ast.ts";
import type { Catalog } from "./catalog.ts";
import type { DescribedColumn } from "./describe.ts";
import { Rewritten, type Edit } from "./edits.ts";
import type { Macros } from "./macros.ts";
import { SqlMistake, type SqlField } from "./model.ts";
import { hasGap, unknown, type Binding, type Column, type Value } from "./nullability/scope.ts";
import { writeOf, type Analysis } from "./nullability/statement.ts";
import { nameOf, nextToken, quoteName } from "./tokens.ts";

/** The value of each described column. Columns between the first and last gap cannot be told apart. */
function align(columns: Column[], described: DescribedColumn[]): Value[] {
  const isGap = (column: Column) => column.isGap;
  const head = hasGap(columns) ? columns.slice(0, columns.findIndex(isGap)) : columns;
  const tail = hasGap(columns) ? columns.slice(columns.findLastIndex(isGap) + 1) : [];
  const aligned = described.map((_, index) => head[index] ?? tail[index - (described.length - tail.length)]);
  const agrees =
    (hasGap(columns) || columns.length === described.length) &&
    aligned.every((column, index) => column?.name === undefined || column.name === described[index]!.name);
  return aligned.map((column) => (agrees && column) || unknown);
}

/** Numbers repeated names, as sqlc does: `id`, `id_2`. */
export function uniquelyNamed(fields: SqlField[], reserved = fields.map((field) => field.name)): SqlField[] {
  const seen = new Set<string>();
  return fields.map((field) => {
    let { name } = field;
    for (let count = 2; seen.has(name) || (name !== field.name && reserved.includes(name)); count++) {
      name = `${field.name}_${count}`;
    }
    seen.add(name);
    return { ...field, name };
  });
}

/** The lists that make a statement's result: one, or one for each side of a UNION. */
function resultLists(statement: Node): ResTarget[][] {
  const sides = (select: SelectStmt): ResTarget[][] =>
    select.larg ? [...sides(select.larg), ...sides(select.rarg!)] : [targetsOf(select.targetList)];
  return "SelectStmt" in statement
    ? sides(statement.SelectStmt)
    : [targetsOf(writeOf(statement)?.returningClause?.exprs)];
}

export interface Result {
  statement: Node;
  sql: Rewritten;
  analysis: Analysis;
  described: DescribedColumn[];
}

function starOf({ val }: ResTarget, { sql, analysis }: Result): { start: number; columns: Binding[] } | undefined {
  const location = val && "ColumnRef" in val ? val.ColumnRef.location : undefined;
  const columns = location === undefined || location < 0 ? undefined : analysis.stars.get(location);
  return columns && { start: offsetOfByte(sql.text, location), columns };
}

export function resultFields(result: Result, macros: Macros, catalog: Catalog): SqlField[] {
  const values = align(result.analysis.columns, result.described);
  const fields = result.described.map(({ name, dataTypeID, tableID, columnID }, index): SqlField => {
    const { nullable, nullableItems = false, dimensions } = values[index]!;
    const type = catalog.type(dataTypeID, dimensions ?? catalog.column(tableID, columnID)?.dimensions);
    return {
      name: name === "?column?" ? `column_${index + 1}` : name,
      type: type.kind === "array" ? { ...type, nullableItems } : type,
      nullable,
    };
  });
  return uniquelyNamed(macros.embeds.length > 0 ? gatherEmbeds(fields, result, macros) : fields);
}

function gatherEmbeds(fields: SqlField[], result: Result, { embeds, source }: Macros): SqlField[] {
  const lists = resultLists(result.statement);
  const embedAt = (start: number) => embeds.find((embed) => embed.start === result.sql.originalOffset(start));
  const listed = lists.flat().flatMap((target) => embedAt(starOf(target, result)?.start ?? -1) ?? []);
  const stray = hasGap(result.analysis.columns) ? embeds[0] : embeds.find((embed) => !listed.includes(embed));
  if (stray) throw new SqlMistake(problems.badEmbed(source.at(stray)));

  const remaining = [...fields];
  return lists[0]!.flatMap((target) => {
    const star = starOf(target, result);
    const taken = remaining.splice(0, star?.columns.length ?? 1);
    const embed = star && embedAt(star.start);
    if (!embed) return taken;
    // A table that an outer join may leave out is one nullable object, with the columns that the table declares.
    const declared = star.columns.map((column) => lists.length === 1 && column.implies.includes(column));
    const nullable = taken.some((field, index) => field.nullable && declared[index]);
    const members = taken.map((field, index) => ({ ...field, nullable: field.nullable && !declared[index] }));
    return { name: nameOf(embed.table), type: { kind: "embed", fields: uniquelyNamed(members) }, nullable };
  });
}

/** Spells out each `*`, so that a column added later, or in another order, cannot shift the result. */
export function withoutStars(result: Result, catalog: Catalog): string {
  const { text } = result.sql;
  const print = (name: string) =>
    /^[a-z_][a-z\d_]*$/.test(name) && !catalog.keywords.has(name) ? name : quoteName(name);
  const edits = resultLists(result.statement)
    .flat()
    .flatMap((target): Edit[] => {
      const star = starOf(target, result);
      // Of a function's columns only Postgres knows the names, which is enough when they are the whole result.
      const isWhole = star && hasGap(star.columns) && result.analysis.columns.length === 1;
      const columns = isWhole ? result.described.map(({ name }) => ({ name, qualifier: undefined })) : star?.columns;
      if (!star || !columns?.length || columns.some((column) => column.name === undefined)) return [];
      let last = nextToken(text, star.start);
      while (last && last.text !== "*") last = nextToken(text, last.end);
      if (!last) return [];
      const isBare = last.start === star.start && new Set(columns.map((column) => column.qualifier)).size === 1;
      const names = columns.map(
        ({ name, qualifier }) => (qualifier && !isBare ? `${print(qualifier)}.` : "") + print(name!),
      );
      const pad = (neighbour = " ") => (/\w/.test(neighbour) ? " " : "");
      return [
        { start: star.start, end: last.end, text: pad(text[star.start - 1]) + names.join(", ") + pad(text[last.end]) },
      ];
    });
  return new Rewritten(text, edits).text;
}
