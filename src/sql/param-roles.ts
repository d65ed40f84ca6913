// What each `$n` is used for, which gives it a name and says whether it may be null.
import type { FuncCall, InsertStmt, Node, RangeVar } from "libpg-query";
import { functionName, itemsOf, namesOf, nodesIn, targetsOf } from "./ast.ts";
import type { Catalog, CatalogColumn } from "./catalog.ts";

export interface Role {
  name: string;
  /** The column that it is stored in. */
  column?: CatalogColumn | undefined;
  /** Whether it is a LIMIT or OFFSET. */
  isRowCount?: boolean;
}

const uncast = (node: Node | undefined): Node | undefined =>
  node && "TypeCast" in node ? uncast(node.TypeCast.arg) : node;

function paramsIn(node: unknown): number[] {
  const found = nodesIn(node, (part) => !("SubLink" in part));
  return found.flatMap((part) => ("ParamRef" in part ? [part.ParamRef.number!] : []));
}

function columnIn(node: unknown): string | undefined {
  const column = nodesIn(node, (part) => !("SubLink" in part)).find((part) => "ColumnRef" in part);
  return column && namesOf(column.ColumnRef.fields).at(-1);
}

/** The roles of each parameter, by its number, best name first. */
export function paramRoles(statement: Node, catalog: Catalog): Map<number, Role[]> {
  const roles = new Map<number, Role[]>();
  const fallbacks: [number, string][] = [];
  const add = (number: number, role: Role) => roles.set(number, [...(roles.get(number) ?? []), role]);
  const nameAll = (node: unknown, name: string | undefined, isRowCount = false) => {
    if (name) for (const number of paramsIn(node)) add(number, { name, isRowCount });
  };
  const columnsOf = (table: RangeVar | undefined) => catalog.table(table?.schemaname, table?.relname)?.columns ?? [];

  function store(table: RangeVar | undefined, name: string | undefined, value: Node | undefined): void {
    const bare = uncast(value);
    if (!name || !bare) return;
    if ("ParamRef" in bare) add(bare.ParamRef.number!, { name, column: columnsOf(table).find((c) => c.name === name) });
    else for (const number of paramsIn(bare)) fallbacks.push([number, name]);
  }

  function assign(table: RangeVar | undefined, list: Node[] | undefined): void {
    for (const { name, val, indirection } of targetsOf(list)) {
      const multiple = val && "MultiAssignRef" in val ? val.MultiAssignRef : undefined;
      const row = multiple?.source && "RowExpr" in multiple.source ? multiple.source.RowExpr.args : undefined;
      store(indirection ? undefined : table, name, row ? row[multiple!.colno! - 1] : val);
    }
  }

  function insert({ relation, cols, selectStmt, onConflictClause }: InsertStmt): void {
    const names = (cols ? targetsOf(cols) : columnsOf(relation)).map((column) => column.name);
    const select = selectStmt && "SelectStmt" in selectStmt ? selectStmt.SelectStmt : {};
    const rows = select.valuesLists?.map(itemsOf) ?? [targetsOf(select.targetList).map((target) => target.val)];
    for (const row of rows) row.forEach((value, index) => store(relation, names[index], value));
    assign(relation, onConflictClause?.targetList);
  }

  function call(called: FuncCall): void {
    const name = functionName(called);
    for (const [index, argument] of (called.args ?? []).entries()) {
      for (const number of paramsIn(argument))
        fallbacks.push([number, catalog.argumentNames.get(name)?.[index] || name]);
    }
  }

  const nodes = nodesIn(statement);
  for (const node of nodes) {
    if ("InsertStmt" in node) insert(node.InsertStmt);
    else if ("UpdateStmt" in node) assign(node.UpdateStmt.relation, node.UpdateStmt.targetList);
    else if ("SelectStmt" in node) {
      nameAll(node.SelectStmt.limitCount, "limit", true);
      nameAll(node.SelectStmt.limitOffset, "offset", true);
    }
  }
  // Innermost first, so that the nearest column or function names a parameter.
  for (const node of nodes.toReversed()) {
    if ("A_Expr" in node) {
      const { lexpr, rexpr } = node.A_Expr;
      const [left, right] = [lexpr, rexpr].map((side) => (side && "RowExpr" in side ? side.RowExpr.args! : [side]));
      const pairs =
        left!.length === right!.length ? left!.map((item, index) => [item, right![index]]) : [[lexpr, rexpr]];
      for (const [a, b] of pairs) {
        nameAll(b, columnIn(a));
        nameAll(a, columnIn(b));
      }
    } else if ("NamedArgExpr" in node) nameAll(node.NamedArgExpr.arg, node.NamedArgExpr.name);
    else if ("FuncCall" in node) call(node.FuncCall);
    else if ("CallStmt" in node) call(node.CallStmt.funccall!);
  }
  for (const [number, name] of fallbacks) if (!roles.has(number)) add(number, { name });
  return roles;
}
