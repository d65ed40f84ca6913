// Types the two sides of a prompt's comparisons. It runs last, since an annotation anywhere types every use.
import * as problems from "../diagnostics/catalogue/prompts.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Comparison, Literal } from "../syntax/ast.ts";
import type { Location } from "../syntax/source.ts";
import { entry } from "./directory.ts";
import { describeKind, type Variable, type VariableKind } from "./variables.ts";

export interface Compared {
  left: Variable;
  right: Variable | Literal;
  comparison: Comparison;
  /** The operand's place. */
  location: Location;
}

export function checkComparisons(all: Compared[], report: Report): void {
  // Fractions go first, so that a variable compared with both 1 and 2.5 is a float.
  const queue = all.toSorted((a, b) => Number(kindOfRight(b) === "float") - Number(kindOfRight(a) === "float"));
  const comparedIn = new Map<Variable, Compared[]>();
  for (const compared of all)
    for (const side of variablesOf(compared)) entry(comparedIn, side, () => []).push(compared);
  // A variable that gets its kind here passes it on to all that it is compared with.
  for (const compared of queue) {
    for (const typed of shareKind(compared)) for (const next of comparedIn.get(typed)!) queue.push(next);
  }
  for (const compared of all) checkComparison(compared, report);
}

function kindOfRight({ right, location }: Compared): VariableKind | undefined {
  if (!("value" in right)) return right.type?.kind;
  if (typeof right.value === "number") return /^-?\d+$/.test(location.source.slice(location)) ? "int" : "float";
  return typeof right.value === "string" ? "string" : "bool";
}

function variablesOf({ left, right }: Compared): Variable[] {
  return "value" in right ? [left] : [left, right];
}

/** Gives an untyped side the other's kind, and returns the sides that got one. */
function shareKind(compared: Compared): Variable[] {
  const kind = compared.left.type?.kind ?? kindOfRight(compared);
  if (!kind || !isComparable(kind)) return [];
  const untyped = variablesOf(compared).filter((side) => !side.type);
  for (const side of untyped) side.type = { kind, location: compared.location };
  return untyped;
}

function isComparable(kind: VariableKind): boolean {
  return kind !== "object" && kind !== "list" && kind !== "any";
}

function checkComparison(compared: Compared, report: Report): void {
  const { left, right, comparison, location } = compared;
  const [leftKind, rightKind] = [left.type?.kind ?? "string", kindOfRight(compared) ?? "string"];
  const family = (kind: VariableKind) => (kind === "int" ? "float" : kind);
  if (!isComparable(leftKind) || !isComparable(rightKind)) {
    report(
      problems.incomparable(
        location.source.at(comparison.operatorSpan),
        describeKind(isComparable(leftKind) ? rightKind : leftKind),
      ),
    );
  } else if (family(leftKind) !== family(rightKind)) {
    report(
      problems.conflictingTypes(
        location,
        left.label,
        describeKind(rightKind),
        describeKind(leftKind),
        left.type!.location,
      ),
    );
  } else if (comparison.operator !== "eq" && comparison.operator !== "ne") {
    if (leftKind === "bool")
      report(problems.unorderedType(location.source.at(comparison.operatorSpan), comparison.operator));
  } else if (left.declared?.kind === "enum") {
    const values = left.declared.values.map(({ value }) => value);
    const others =
      "value" in right
        ? [String(right.value)]
        : right.declared?.kind === "enum"
          ? right.declared.values.map(({ value }) => value)
          : values;
    if (!others.some((other) => values.includes(other))) {
      report(
        problems.impossibleValue(
          location,
          others[0] ?? "",
          values,
          "value" in right ? closest(others[0]!, values) : undefined,
        ),
      );
    }
  }
}
