import { parseSync, type Alias, type JoinExpr, type Node, type RangeFunction, type RangeVar } from "libpg-query";
import { functionName, itemsOf, namesOf } from "../ast.ts";
import type { CatalogTable } from "../catalog.ts";
import { filterBy } from "./conditions.ts";
import { givesOneRow, valueOf } from "./expression.ts";
import { builtinName } from "./functions.ts";
import { anyOf, bindingsOf, concat, gap, hasGap, nested, noSources, present, unknown } from "./scope.ts";
import type { Binding, Column, Context, Scope, Sources } from "./scope.ts";

/** Applies a list of names such as the one in `AS t(a, b)`. */
export function renamed(columns: Column[], list: Node[] | undefined): Column[] {
  const names = namesOf(list);
  if (hasGap(columns.slice(0, names.length))) return [...names.map((name) => ({ ...unknown, name })), gap];
  return columns.map((column, index) => ({ ...column, name: names[index] ?? column.name }));
}

function relation(columns: Column[], alias: Alias | undefined, ownName?: string, schema?: string): Sources {
  const name = alias?.aliasname ?? ownName;
  const implies: Binding[] = [];
  const bindings = renamed(columns, alias?.colnames).map((column) => ({ ...column, qualifier: name, implies }));
  implies.push(...bindings.filter((column) => !column.nullable));
  return { relations: [{ name, schema: alias ? undefined : schema, columns: bindings }], columns: bindings };
}

const views = new WeakMap<CatalogTable, Column[]>();

function viewColumns(view: CatalogTable, context: Context): Column[] {
  if (!views.has(view)) {
    // Views can be replaced so that they read each other.
    views.set(view, [gap]);
    const scope = { ...noSources, context: { ...context, stars: new Map() }, ctes: new Map() };
    try {
      views.set(view, context.columnsOf(parseSync(view.definition!).stmts![0]!.stmt!, scope));
    } catch {
      // The server is one version newer than the parser, and may print what that cannot read.
    }
  }
  return views.get(view)!;
}

/** A table or view. What a write to a view returns is up to its triggers, and not to its query. */
export function tableSources({ schemaname, relname, alias }: RangeVar, context: Context, isWritten = false): Sources {
  const table = context.catalog.table(schemaname, relname);
  if (!table) return relation([gap], alias, relname, schemaname);
  const computed = table.definition && !isWritten ? viewColumns(table, context) : [gap];
  const columns = table.columns.map(({ name, notNull, type, dimensions }, index) => ({
    dimensions: dimensions || undefined,
    ...(hasGap(computed) ? { nullable: !notNull } : computed[index]!),
    isSimple: context.catalog.isSimple(type),
    name,
  }));
  return relation(columns, alias, relname, table.schema);
}

function functionSources({ functions = [], ordinality, alias, coldeflist }: RangeFunction, scope: Scope): Sources {
  const [node] = itemsOf(functions[0]);
  if (functions.length > 1 || !node || !("FuncCall" in node)) return relation([gap], alias);
  const call = node.FuncCall;
  const ownName = functionName(call);
  const name = alias?.aliasname ?? ownName;
  const args = call.args ?? [];
  const json = { nullable: false, isSimple: false };
  const text = { nullable: true, isSimple: true };

  function columnsOf(builtin: string | undefined): Column[] {
    const declared = coldeflist?.map((column) =>
      "ColumnDef" in column ? { ...unknown, name: column.ColumnDef.colname } : gap,
    );
    if (declared) return declared;
    if (builtin === "generate_series") return [{ ...present, name }];
    if (/^jsonb?_array_elements/.test(builtin ?? ""))
      return [{ ...(ownName.endsWith("_text") ? text : json), name: "value" }];
    const [only] = args;
    if (builtin !== "unnest" || args.length !== 1 || !only || !("TypeCast" in only)) return [gap];
    // The items of an argument are checked when it is sent. An array of a composite type would give several columns.
    const { arg, typeName } = only.TypeCast;
    const item = valueOf({ TypeCast: { arg: { A_Const: {} }, typeName: { names: typeName?.names ?? [] } } }, scope);
    const isChecked = arg !== undefined && "ParamRef" in arg && !valueOf(arg, scope).nullableItems;
    return item.isSimple ? [{ ...present, nullable: !isChecked, name }] : [gap];
  }

  const counter = ordinality ? [{ ...present, name: "ordinality" }] : [];
  return relation([...columnsOf(builtinName(call, scope)), ...counter], alias, ownName);
}

/** `before` is what a LATERAL item can see of its own FROM list. */
function itemSources(node: Node, before: Sources, outer: Scope): Sources {
  if ("RangeVar" in node) {
    const { schemaname, relname, alias } = node.RangeVar;
    const cte = schemaname ? undefined : outer.ctes.get(relname!);
    return cte ? relation(cte, alias, relname) : tableSources(node.RangeVar, outer.context);
  }
  if ("RangeSubselect" in node) {
    const { subquery, lateral, alias } = node.RangeSubselect;
    return relation(outer.context.columnsOf(subquery!, lateral ? nested(outer, before) : outer), alias);
  }
  if ("RangeFunction" in node) return functionSources(node.RangeFunction, nested(outer, before));
  if ("RangeTableSample" in node) return itemSources(node.RangeTableSample.relation!, before, outer);
  return "JoinExpr" in node ? joinSources(node.JoinExpr, before, outer) : relation([gap], undefined);
}

export function fromSources(items: Node[] | undefined, outer: Scope, first = noSources): Sources {
  return (items ?? []).reduce((before, item) => concat(before, itemSources(item, before, outer)), first);
}

export function blank(sources: Sources): void {
  for (const column of bindingsOf(sources)) column.nullable = true;
}

/** The columns of a join with USING or NATURAL: first those that it merges, then the rest. */
function mergedColumns({ usingClause, isNatural, jointype }: JoinExpr, left: Binding[], right: Binding[]): Binding[] {
  const unknowable = [{ ...gap, qualifier: undefined, implies: [] }];
  const both = [...left, ...right];
  if (isNatural && both.some((column) => column.name === undefined)) return unknowable;
  const find = (side: Binding[], name: string | undefined) => side.find((column) => column.name === name);
  const names = isNatural
    ? left.map((column) => column.name).filter((name) => find(right, name))
    : namesOf(usingClause);
  const merged = names.map((name) => {
    const [a = gap, b = gap] = [find(left, name), find(right, name)];
    const keepsLeft = jointype === "JOIN_LEFT" || jointype === "JOIN_FULL";
    const keepsRight = jointype === "JOIN_RIGHT" || jointype === "JOIN_FULL";
    const nullable = (keepsLeft && a.nullable) || (keepsRight && b.nullable);
    return { ...anyOf([a, b]), nullable, name, qualifier: undefined, implies: [] };
  });
  const rest = both.filter((column) => !names.includes(column.name));
  const hasStray = names.some((name) => !find(left, name) || !find(right, name));
  return [...merged, ...rest, ...(hasStray ? unknowable : [])];
}

function joinSources(join: JoinExpr, before: Sources, outer: Scope): Sources {
  const { jointype, larg, rarg, quals, alias, join_using_alias } = join;
  const left = itemSources(larg!, before, outer);
  const right = itemSources(rarg!, concat(before, left), outer);
  const joined = { ...concat(left, right), columns: mergedColumns(join, left.columns, right.columns) };
  if (join_using_alias) joined.relations.push(...relation([gap], join_using_alias).relations);

  const isOnTrue = quals !== undefined && "A_Const" in quals && quals.A_Const.boolval?.boolval === true;
  const subquery = "RangeSubselect" in rarg! ? rarg.RangeSubselect.subquery : undefined;
  const alwaysMatches = isOnTrue && givesOneRow(subquery, nested(outer, concat(before, left)));
  if (jointype === "JOIN_INNER") filterBy(quals, nested(outer, joined));
  if (jointype === "JOIN_FULL" || (jointype === "JOIN_LEFT" && !alwaysMatches)) blank(right);
  if (jointype === "JOIN_FULL" || jointype === "JOIN_RIGHT") blank(left);
  return alias ? relation(joined.columns, alias) : joined;
}
