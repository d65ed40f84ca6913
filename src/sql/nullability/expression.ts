import type { A_Expr, CaseExpr, Node, SelectStmt, SubLink, TypeCast } from "libpg-query";
import { functionName, itemsOf, namesOf, nodesIn, targetsOf } from "../ast.ts";
import { assuming, comparisons } from "./conditions.ts";
import { callValue, isAggregate } from "./functions.ts";
import { anyOf, arrayOf, bindingsOf, findColumn, nested, oneOf, present, unknown } from "./scope.ts";
import type { Scope, Value } from "./scope.ts";

export function valueOf(node: Node | undefined, scope: Scope): Value {
  if (!node) return unknown;
  const valuesOf = (nodes: Node[] = [], within = scope) => nodes.map((part) => valueOf(part, within));

  if ("ColumnRef" in node) {
    const column = findColumn(scope, node);
    if (!column) return unknown;
    return { ...oneOf([column]), nullable: column.nullable && !scope.tested?.has(column) };
  }
  if ("A_Const" in node) return { ...present, nullable: node.A_Const.isnull === true };
  if ("ParamRef" in node) return scope.context.params[node.ParamRef.number! - 1] ?? unknown;
  if ("NullTest" in node || "BooleanTest" in node || "GroupingFunc" in node || "MergeSupportFunc" in node)
    return present;
  if ("SQLValueFunction" in node) return { ...present, nullable: node.SQLValueFunction.op === "SVFOP_CURRENT_SCHEMA" };
  if ("BoolExpr" in node) return { ...present, nullable: anyOf(valuesOf(node.BoolExpr.args)).nullable };
  if ("CollateClause" in node) return valueOf(node.CollateClause.arg, scope);
  if ("NamedArgExpr" in node) return valueOf(node.NamedArgExpr.arg, scope);
  if ("CoalesceExpr" in node) return firstPresent(valuesOf(node.CoalesceExpr.args));
  if ("MinMaxExpr" in node) return firstPresent(valuesOf(node.MinMaxExpr.args));
  if ("TypeCast" in node) return castValue(node.TypeCast, scope);
  if ("A_Expr" in node) return operatorValue(node.A_Expr, scope);
  if ("CaseExpr" in node) return caseValue(node.CaseExpr, scope);
  if ("SubLink" in node) return subqueryValue(node.SubLink, scope);
  if ("A_ArrayExpr" in node) return arrayOf(valuesOf(node.A_ArrayExpr.elements));
  if ("A_Indirection" in node) return { ...anyOf([valueOf(node.A_Indirection.arg, scope)]), ...unknown };
  if ("FuncCall" in node) {
    const { args, agg_filter } = node.FuncCall;
    return callValue(node.FuncCall, valuesOf(args, assuming(agg_filter, scope)), scope);
  }
  return unknown;
}

function firstPresent(values: Value[]): Value {
  return { ...oneOf(values), nullable: values.every((value) => value.nullable) };
}

const numbersAndBool = /^(?:int[248]|float[48]|numeric|bool)$/;
const otherSimpleTypes = /^(?:text|varchar|bpchar|uuid|date|time(?:stamp)?(?:tz)?|interval|vector)$/;

function castValue({ arg, typeName }: TypeCast, scope: Scope): Value {
  const value = valueOf(arg, scope);
  const type = typeName?.arrayBounds ? "array" : namesOf(typeName?.names).at(-1)!;
  const isSimple = numbersAndBool.test(type) || otherSimpleTypes.test(type);
  // JSON's null becomes SQL's when it is cast to a number, a boolean, or a domain of one.
  const keepsValue = value.isSimple || otherSimpleTypes.test(type) || /^(?:array|jsonb?)$/.test(type);
  // A parameter takes the type of its cast, unless an earlier use made it JSON.
  const isParam = arg !== undefined && "ParamRef" in arg && (value.isSimple || !isSimple);
  const isSafe = isParam || (keepsValue && !scope.context.catalog.userDefined.has("::"));
  const dimensions = typeName?.arrayBounds && (value.dimensions ?? typeName.arrayBounds.length);
  return { ...value, nullable: value.nullable || !isSafe, isSimple, dimensions };
}

const totalOnAnyType = new Set(["||", "@>", "<@", "&&", "?", "?|", "?&"]);
const totalOnSimpleTypes = new Set(["+", "-", "*", "/", "%", "^", "&", "|", "<<", ">>", "@@", "<->", "<=>", "<#>"]);

function operatorValue({ kind, name, lexpr, rexpr }: A_Expr, scope: Scope): Value {
  if (kind === "AEXPR_DISTINCT" || kind === "AEXPR_NOT_DISTINCT") return present;
  const values = [...itemsOf(lexpr), ...itemsOf(rexpr)].map((operand) => valueOf(operand, scope));
  const operands = anyOf(values);
  const operator = namesOf(name).at(-1)!;
  if (scope.context.catalog.userDefined.has(operator)) return unknown;
  if (kind === "AEXPR_NULLIF") return { ...operands, nullable: true };
  // A stored array may hold a null.
  if (kind === "AEXPR_OP_ANY" || kind === "AEXPR_OP_ALL") return { ...present, nullable: true };
  if (kind !== "AEXPR_OP" || comparisons.has(operator)) return { ...present, nullable: operands.nullable };
  if (operator === "->>" || operator === "#>>") return { ...present, nullable: true };
  const appendsNull = operator === "||" && !operands.isSimple && values.some((item) => item.isSimple && item.nullable);
  if (appendsNull) return { ...operands, nullableItems: true };
  return totalOnAnyType.has(operator) || (totalOnSimpleTypes.has(operator) && operands.isSimple) ? operands : unknown;
}

function caseValue({ arg, args = [], defresult }: CaseExpr, scope: Scope): Value {
  const results = args.map((branch) => {
    if (!("CaseWhen" in branch)) return unknown;
    return valueOf(branch.CaseWhen.result, arg ? scope : assuming(branch.CaseWhen.expr, scope));
  });
  return oneOf([...results, defresult ? valueOf(defresult, scope) : { ...present, nullable: true }]);
}

function subqueryValue({ subLinkType, subselect, testexpr, operName }: SubLink, scope: Scope): Value {
  if (subLinkType === "EXISTS_SUBLINK") return present;
  const [column = unknown] = scope.context.columnsOf(subselect!, scope);
  if (subLinkType === "ARRAY_SUBLINK") return arrayOf([column]);
  if (subLinkType === "EXPR_SUBLINK")
    return { ...oneOf([column]), nullable: column.nullable || !givesOneRow(subselect, scope) };
  const isIn = subLinkType === "ANY_SUBLINK" && !operName;
  return { ...present, nullable: !isIn || column.nullable || valueOf(testexpr, scope).nullable };
}

/** Finding out reads the subquery again, which would double the work at each level of nesting. */
const oneRowAnswers = new WeakMap<Node, boolean>();

/** Whether a subquery always has a row, as an aggregate with no GROUP BY does. */
export function givesOneRow(statement: Node | undefined, outer: Scope): boolean {
  if (!statement || !("SelectStmt" in statement)) return false;
  if (!oneRowAnswers.has(statement)) oneRowAnswers.set(statement, selectsOneRow(statement.SelectStmt, outer));
  return oneRowAnswers.get(statement)!;
}

function selectsOneRow(select: SelectStmt, outer: Scope): boolean {
  if (select.larg || select.groupClause || select.havingClause || select.limitCount || select.limitOffset) return false;

  const parts = nodesIn(
    [targetsOf(select.targetList), select.sortClause, select.distinctClause],
    (node) => !("SubLink" in node),
  );
  const calls = parts.flatMap((node) => ("FuncCall" in node ? [node.FuncCall] : []));
  if (calls.some((call) => outer.context.catalog.setReturning.has(functionName(call)))) return false;
  if (!select.fromClause && !select.whereClause) return true;

  // An aggregate of nothing but an outer query's columns belongs to that query.
  const own = nested(outer, outer.context.sourcesOf(select, outer));
  const ownColumns = bindingsOf(own);
  return calls.some((call) => {
    const references = nodesIn([call.args, call.agg_filter, call.agg_order]).filter((node) => "ColumnRef" in node);
    const isOwn = (node: Node) => ownColumns.has(findColumn(own, node)!);
    return isAggregate(call, outer) && (references.length === 0 || references.some(isOwn));
  });
}
