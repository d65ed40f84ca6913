// Checks the names and values in a test against the shapes that they are for.
import { formatPath } from "../../runtime/tool/errors.ts";
import * as problems from "../diagnostics/catalogue/tests.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import { quote } from "../diagnostics/words.ts";
import { operators, type Directive, type Section } from "../syntax/ast.ts";
import { testOperators, type Condition, type TestOperator } from "../syntax/expectation.ts";
import { limits } from "../syntax/limits.ts";
import type { Source, Span, Word } from "../syntax/source.ts";
import { parseValue, splitFirst, type Value } from "../syntax/test.ts";
import { membersOf, misfitsOf, place, type JsonObject, type Misfit } from "./fit.ts";
import type { ObjectShape, Shape } from "./shape.ts";

/** The object that a test's `.input` lines add up to. */
export function checkInput(lines: Directive[], shape: Shape, { source, name }: Section, report: Report): JsonObject {
  const input: JsonObject = {};
  const written = new Map<string, Word>();
  let isReadable = true;
  for (const { argument } of lines) {
    const [path, rest] = splitFirst(argument);
    const steps = path.text.split(".").slice(0, limits.nesting);
    const given = parseValue(rest, source, report);
    if (!given) isReadable = false;
    else if (!place(input, steps, given.value)) report(problems.repeatedValue(source.at(path), path.text));
    for (const [index] of steps.entries()) written.set(formatPath(["input", ...steps.slice(0, index + 1)]), argument);
  }
  for (const misfit of isReadable ? misfitsOf(input, shape, ["input"]) : []) {
    const paths = misfit.path.map((_, index) => formatPath(misfit.path.slice(0, index + 1)));
    const line = written.get(paths.findLast((path) => written.has(path))!);
    if (line) reportMisfit(misfit, line, source, report);
    else report(misfit.at(source.at(name)));
  }
  return input;
}

/** A caller may have any fields, and may lack those of `.auth`, so only one that is nearly such a name is a mistake. */
export function checkCaller(
  lines: Directive[],
  auth: ObjectShape,
  source: Source,
  report: Report,
): JsonObject | undefined {
  if (lines.length === 0) return undefined;
  const caller: JsonObject = {};
  const names = lines.map(({ argument }) => splitFirst(argument)[0].text);
  const missing = auth.fields.map(({ name }) => name).filter((name) => !names.includes(name));
  for (const { argument } of lines) {
    const [name, rest] = splitFirst(argument);
    const given = parseValue(rest, source, report);
    if (!given) continue;
    if (!place(caller, [name.text], given.value)) report(problems.repeatedValue(source.at(name), name.text));
    const field = auth.fields.find((candidate) => candidate.name === name.text);
    const meant = field ? undefined : closest(name.text, missing);
    if (meant) report(problems.unknownField(source.at(name), "`.auth`", name.text, missing, meant));
    if (field && given.value !== null) checkValue(given, field.shape, ["caller", name.text], source, report);
  }
  return caller;
}

export function checkValue(given: Value, shape: Shape, path: string[], source: Source, report: Report): void {
  for (const misfit of misfitsOf(given.value, shape, path)) reportMisfit(misfit, given, source, report);
}

/** Points at the name or value at fault. Where that cannot be told, it points at all of `within`, with no fix. */
function reportMisfit(misfit: Misfit, within: Word, source: Source, report: Report): void {
  const span = misfit.written === undefined ? undefined : onlySpanOf(misfit.written, within);
  report(span ? misfit.at(source.at(span)) : { ...misfit.at(source.at(within)), fix: undefined });
}

function onlySpanOf(text: string, within: Word): Span | undefined {
  const index = within.text.indexOf(text);
  if (index < 0 || within.text.includes(text, index + 1)) return undefined;
  return { start: within.start + index, end: within.start + index + text.length };
}

/** `root` has a field for the first step of the condition's path, and is called `owner` in messages. */
export function checkCondition(condition: Condition, root: Shape, owner: string, source: Source, report: Report): void {
  const { path, operator, operand } = condition;
  const found = shapeAt(path, root, owner, source, report);
  if (!found) return;
  const label = labelOf(path);
  const shape = found.kind === "nullable" ? found.inner : found;
  const fitting = operatorsFor(shape);
  if (!fitting.includes(operator.text)) {
    return report(problems.wrongOperator(source.at(operator), operator.text, label, fitting));
  }
  if (operand.value instanceof RegExp) return;
  checkValue(operand as Value, operandShape(operator.text, found, shape), [label], source, report);
}

function labelOf(path: Word[]): string {
  return formatPath(path.map(({ text }) => (/^\d+$/.test(text) ? Number(text) : text)));
}

function shapeAt(path: Word[], root: Shape, owner: string, source: Source, report: Report): Shape | undefined {
  let shape = root;
  for (const [index, step] of path.entries()) {
    const present = shape.kind === "nullable" ? shape.inner : shape;
    const members = membersOf(present);
    const field = members?.find(({ name }) => name === step.text);
    if (!members) return { kind: "any" };
    if (present.kind === "array" && /^\d+$/.test(step.text)) {
      shape = present.item;
    } else if (field) {
      shape = field.optional ? { kind: "nullable", inner: field.shape } : field.shape;
    } else {
      const known = members.map(({ name }) => name);
      return void report(problems.unknownField(source.at(step), owner, step.text, known, closest(step.text, known)));
    }
    owner = quote(labelOf(path.slice(0, index + 1)));
  }
  return shape;
}

function operatorsFor({ kind }: Shape): readonly TestOperator[] {
  if (kind === "any" || kind === "nullable") return testOperators;
  if (kind === "int" || kind === "float") return operators;
  if (kind === "string" || kind === "enum") return ["eq", "ne", "contains", "lacks", "matches"];
  return kind === "array" ? ["eq", "ne", "contains", "lacks"] : ["eq", "ne"];
}

function operandShape(operator: TestOperator, whole: Shape, present: Shape): Shape {
  if (operator === "eq" || operator === "ne") return whole;
  if (operator !== "contains" && operator !== "lacks") return { kind: "float" };
  if (present.kind === "array") return present.item;
  return present.kind === "any" ? present : { kind: "string" };
}
