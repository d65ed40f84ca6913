import type { CommonTableExpr, Node, ResTarget, SelectStmt, WithClause } from "libpg-query";
import { functionName, itemsOf, namesOf, nodesIn, targetsOf } from "../ast.ts";
import type { Catalog } from "../catalog.ts";
import { filterBy } from "./conditions.ts";
import { valueOf } from "./expression.ts";
import { blank, fromSources, renamed, tableSources } from "./from.ts";
import {
  anyOf,
  bindingsOf,
  concat,
  findColumn,
  findRelation,
  gap,
  hasGap,
  nested,
  noSources,
  oneOf,
  unknown,
} from "./scope.ts";
import type { Binding, Column, Context, Relation, Scope, Sources, Value } from "./scope.ts";

export interface Analysis {
  columns: Column[];
  stars: Map<number, Binding[]>;
}

/** Which of a statement's columns can be null, and what each `*` in it stands for. */
export function analyse(statement: Node, catalog: Catalog, params: Value[]): Analysis {
  const context: Context = {
    catalog,
    params,
    stars: new Map(),
    columnsOf,
    sourcesOf: (select, outer) => fromSources(select.fromClause, withCtes(select.withClause, outer)),
  };
  return { columns: columnsOf(statement, { ...noSources, context, ctes: new Map() }), stars: context.stars };
}

export function writeOf(node: Node) {
  if ("InsertStmt" in node) return { ...node.InsertStmt, from: [] };
  if ("UpdateStmt" in node) return { ...node.UpdateStmt, from: node.UpdateStmt.fromClause };
  if ("DeleteStmt" in node) return { ...node.DeleteStmt, from: node.DeleteStmt.usingClause };
  return "MergeStmt" in node ? { ...node.MergeStmt, from: [node.MergeStmt.sourceRelation!] } : undefined;
}

function columnsOf(statement: Node, parent: Scope): Column[] {
  if ("SelectStmt" in statement) return selectColumns(statement.SelectStmt, parent);
  const write = writeOf(statement);
  if (!write) return [gap];

  // WHERE tells nothing here: it tested the rows before they were changed.
  const outer = withCtes(write.withClause, parent);
  const target = tableSources(write.relation!, outer.context, true);
  const others = fromSources(write.from, outer);
  if ("MergeStmt" in statement) blank(others);
  const sources = "MergeStmt" in statement ? concat(others, target) : concat(target, others);
  const versions = nested(outer, rowVersions(statement, outer.context));
  return targetColumns(targetsOf(write.returningClause?.exprs), nested(versions, sources));
}

/** `old` and `new` in RETURNING. An inserted row has no old version, and a deleted row no new one. */
function rowVersions(statement: Node, context: Context): Sources {
  const { relation, returningClause } = writeOf(statement)!;
  function version(name: string, exists: boolean): Relation[] {
    const option = returningClause?.options?.find(
      (node) => "ReturningOption" in node && node.ReturningOption.option === `RETURNING_OPTION_${name.toUpperCase()}`,
    );
    const aliasname = option && "ReturningOption" in option ? option.ReturningOption.value! : name;
    const sources = tableSources({ ...relation, alias: { aliasname } }, context, true);
    if (!exists && !("UpdateStmt" in statement)) blank(sources);
    return sources.relations;
  }
  return {
    columns: [],
    relations: [...version("old", "DeleteStmt" in statement), ...version("new", "InsertStmt" in statement)],
  };
}

function withCtes(clause: WithClause | undefined, outer: Scope): Scope {
  if (!clause) return outer;
  const ctes = new Map(outer.ctes);
  const scope = { ...outer, ctes };
  const list = (clause.ctes ?? []).flatMap((node) => ("CommonTableExpr" in node ? [node.CommonTableExpr] : []));
  if (clause.recursive) for (const cte of list) ctes.set(cte.ctename!, [gap]);

  for (const cte of list) {
    const name = cte.ctename!;
    const read = (query: Node) => cteColumns(cte, columnsOf(query, scope));
    const union = clause.recursive && "SelectStmt" in cte.ctequery! ? cte.ctequery.SelectStmt : undefined;
    if (union?.op !== "SETOP_UNION" || union.withClause) {
      ctes.set(name, read(cte.ctequery!));
      continue;
    }
    // Start from the rows that need no recursion, and go round until no more columns turn nullable.
    let columns = read({ SelectStmt: union.larg! });
    do {
      ctes.set(name, columns);
      columns = read(cte.ctequery!);
    } while (JSON.stringify(columns) !== JSON.stringify(ctes.get(name)));
  }
  return scope;
}

function cteColumns({ aliascolnames, search_clause, cycle_clause }: CommonTableExpr, columns: Column[]): Column[] {
  return [...renamed(columns, aliascolnames), ...(search_clause || cycle_clause ? [gap] : [])];
}

function selectColumns(select: SelectStmt, parent: Scope): Column[] {
  const outer = withCtes(select.withClause, parent);
  if (select.larg) return combine(select, selectColumns(select.larg, outer), selectColumns(select.rarg!, outer));
  if (select.valuesLists) {
    const rows = select.valuesLists.map(itemsOf);
    if (rows.flat().some(isStar)) return [gap];
    return rows[0]!.map((_, index) => ({
      ...anyOf(rows.map((row) => valueOf(row[index], nested(outer)))),
      name: `column${index + 1}`,
    }));
  }

  const scope = nested(outer, fromSources(select.fromClause, outer));
  const targets = targetsOf(select.targetList);
  filterBy(select.whereClause, scope);
  const groups = select.groupClause ?? [];
  if (!groups.some((group) => "GroupingSet" in group))
    return targetColumns(targets, { ...scope, hasGroups: groups.length > 0 });

  // ROLLUP and its kin put null in place of whatever they group by, even if that is `coalesce(a, 0)`.
  for (const column of bindingsOf(scope)) Object.assign(column, { nullable: true, implies: [] });
  const isList = (node: Node) => "GroupingSet" in node || "RowExpr" in node;
  const groupsByColumns = nodesIn(groups, isList).every((node) => isList(node) || findColumn(scope, node));
  return targets.flatMap((target) => {
    const columns = targetColumns([target], scope);
    const isCount = target.val && "FuncCall" in target.val && functionName(target.val.FuncCall) === "count";
    return groupsByColumns || isCount ? columns : columns.map((column) => ({ ...column, nullable: true }));
  });
}

function combine({ op }: SelectStmt, left: Column[], right: Column[]): Column[] {
  if (hasGap(left)) return [gap];
  return left.map((column, index) => {
    const other = hasGap(right) ? unknown : (right[index] ?? unknown);
    const either = { ...oneOf([column, other]), name: column.name };
    if (op === "SETOP_UNION") return either;
    return { ...either, nullable: column.nullable && (op === "SETOP_EXCEPT" || other.nullable) };
  });
}

function isStar(node: Node): boolean {
  const path =
    "ColumnRef" in node ? node.ColumnRef.fields : "A_Indirection" in node ? node.A_Indirection.indirection : [];
  return "A_Star" in (path?.at(-1) ?? {});
}

function targetColumns(targets: ResTarget[], scope: Scope): Column[] {
  return targets.flatMap(({ name, val }): Column[] => {
    if (!isStar(val!)) return [{ ...valueOf(val, scope), name: name ?? defaultName(val) }];
    if (!("ColumnRef" in val!)) return [gap];
    const path = namesOf(val.ColumnRef.fields).slice(0, -1);
    const columns = path.length > 0 ? findRelation(scope, path)?.columns : scope.columns;
    if (!columns) return [gap];
    scope.context.stars.set(val.ColumnRef.location ?? 0, columns);
    return columns.map((column) => (column.isGap ? gap : { ...oneOf([column]), name: column.name }));
  });
}

/** What Postgres calls a column that has no alias, where that is easy to tell. */
function defaultName(node: Node | undefined): string | undefined {
  if (!node) return undefined;
  if ("ColumnRef" in node) return namesOf(node.ColumnRef.fields).at(-1);
  if ("FuncCall" in node) return functionName(node.FuncCall);
  if ("CoalesceExpr" in node) return "coalesce";
  if ("TypeCast" in node && "ColumnRef" in node.TypeCast.arg!) return defaultName(node.TypeCast.arg);
  return "A_Const" in node ? "?column?" : undefined;
}
