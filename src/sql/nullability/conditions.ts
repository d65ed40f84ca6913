import type { Node } from "libpg-query";
import { namesOf } from "../ast.ts";
import { bindingsOf, findColumn, type Binding, type Scope } from "./scope.ts";

export const comparisons = new Set([
  "=",
  "<>",
  "<",
  "<=",
  ">",
  ">=",
  "~~",
  "~~*",
  "!~~",
  "!~~*",
  "~",
  "~*",
  "!~",
  "!~*",
]);

/** The expressions that cannot be null when `condition` is true. */
function operandsProven(condition: Node | undefined, scope: Scope): (Node | undefined)[] {
  if (!condition) return [];
  if ("NullTest" in condition) return condition.NullTest.nulltesttype === "IS_NOT_NULL" ? [condition.NullTest.arg] : [];
  if ("BoolExpr" in condition) {
    const { boolop, args = [] } = condition.BoolExpr;
    return boolop === "AND_EXPR" ? args.flatMap((part) => operandsProven(part, scope)) : [];
  }
  if (!("A_Expr" in condition)) return [condition];

  const { kind, name, lexpr, rexpr } = condition.A_Expr;
  const operator = namesOf(name).at(-1)!;
  if (kind === "AEXPR_BETWEEN") return [lexpr];
  if (!comparisons.has(operator) || scope.context.catalog.userDefined.has(operator)) return [];
  if (kind === "AEXPR_OP" || kind === "AEXPR_LIKE" || kind === "AEXPR_ILIKE") return [lexpr, rexpr];
  return kind === "AEXPR_IN" || kind === "AEXPR_OP_ANY" ? [lexpr] : [];
}

function columnsProven(condition: Node | undefined, scope: Scope): Binding[] {
  const columns = operandsProven(condition, scope).flatMap((operand) => findColumn(scope, operand) ?? []);
  return columns.flatMap((column) => [column, ...column.implies]);
}

/** Records that only rows that meet `condition` remain. That says nothing of an outer query's rows. */
export function filterBy(condition: Node | undefined, scope: Scope): void {
  const own = bindingsOf(scope);
  for (const column of columnsProven(condition, scope)) if (own.has(column)) column.nullable = false;
}

/** The scope of an expression that is evaluated only when `condition` holds. */
export function assuming(condition: Node | undefined, scope: Scope): Scope {
  return { ...scope, tested: new Set([...(scope.tested ?? []), ...columnsProven(condition, scope)]) };
}
