// What follows `.expect`.
import type { Json } from "../../runtime/tool/json.ts";
import * as problems from "../diagnostics/catalogue/tests.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import { operators } from "./ast.ts";
import type { Source, Word } from "./source.ts";
import { parseJsonValue, tokensOf } from "./test.ts";
import { wordAt, wordsOf } from "./words.ts";

export const testOperators = [...operators, "contains", "lacks", "matches"] as const;
export type TestOperator = (typeof testOperators)[number];

const valueSubjects = ["prompt", "text", "output", "turns", "tokens"] as const;
export const expectationWords = [...valueSubjects, "calls", "no calls", "pauses", "result"];

export interface Condition {
  /** Names, and indexes into lists. */
  path: Word[];
  operator: Word & { text: TestOperator };
  operand: Word & { value: Json | RegExp };
}

export type Expectation = Word &
  (
    | { kind: "value"; condition: Condition }
    /** `tool` is missing only from a bare `no calls`. */
    | { kind: "calls" | "no calls" | "pauses"; tool: Word | undefined; conditions: Condition[] }
    | { kind: "result"; tool: Word; condition: Condition }
  );

/** `lines[0].sku` as `lines`, `0` and `sku`. */
function stepsOf(path: Word): Word[] {
  return wordsOf(path, /[^.[\]]+/g);
}

/** Whether a `result` condition is about the text that the model read, and not the JSON in it. */
export function readsResultText({ path, operand }: Condition): boolean {
  return path.length === 1 && (typeof operand.value === "string" || operand.value instanceof RegExp);
}

export function parseExpectation(argument: Word, source: Source, report: Report): Expectation | undefined {
  const tokens = tokensOf(argument);
  const [first, second] = tokens;

  function expected(word: Word | undefined, wanted: string, choices: readonly string[]): undefined {
    const at = source.at(word ?? tokens.at(-1) ?? argument);
    report(problems.badExpectation(at, wanted, choices, word && closest(word.text, choices)));
  }

  function conditionOf([path, operator, ...rest]: Word[]): Condition | undefined {
    if (!path || stepsOf(path).length === 0) return expected(undefined, "a condition", ['order_id eq "A-1"']);
    if (!operator || !isOperator(operator)) return expected(operator, "an operator", testOperators);
    const [start, end] = [rest[0]?.start ?? operator.end, (rest.at(-1) ?? operator).end];
    const written = wordAt(start, argument.text.slice(start - argument.start, end - argument.start));
    const operand = (operator.text === "matches" ? parsePattern : parseJsonValue)(written, source, report);
    return operand && { path: stepsOf(path), operator, operand };
  }

  function callsOf(kind: "calls" | "no calls" | "pauses", [tool, ...rest]: Word[]): Expectation | undefined {
    if (!tool && kind !== "no calls") return expected(undefined, "a tool's name", [`${kind} lookup_order`]);
    const conditions = splitAtAnd(rest).map(conditionOf);
    return conditions.every((condition) => condition !== undefined)
      ? { ...argument, kind, tool, conditions }
      : undefined;
  }

  if (first?.text === "calls" || first?.text === "pauses") return callsOf(first.text, tokens.slice(1));
  if (first?.text === "no") {
    return second?.text === "calls" ? callsOf("no calls", tokens.slice(2)) : expected(second, "`calls`", ["calls"]);
  }
  if (first?.text === "result") {
    const condition = conditionOf(tokens.slice(1));
    return condition && { ...argument, kind: "result", tool: condition.path[0]!, condition };
  }
  const subject = first && stepsOf(first)[0];
  if (!valueSubjects.some((name) => name === subject?.text))
    return expected(subject, "what to check", expectationWords);
  const condition = conditionOf(tokens);
  return condition && { ...argument, kind: "value", condition };
}

function isOperator(word: Word): word is Condition["operator"] {
  return (testOperators as readonly string[]).includes(word.text);
}

function splitAtAnd(tokens: Word[]): Word[][] {
  const groups: Word[][] = tokens.length > 0 ? [[]] : [];
  for (const token of tokens) {
    if (token.text === "and") groups.push([]);
    else groups.at(-1)!.push(token);
  }
  return groups;
}

function parsePattern(word: Word, source: Source, report: Report): Condition["operand"] | undefined {
  const [, pattern, flags] = /^\/(.+)\/([imsu]*)$/s.exec(word.text) ?? [];
  if (!pattern) return void report(problems.badRegularExpression(source.at(word), "this is not one"));
  try {
    return { ...word, value: new RegExp(pattern, flags) };
  } catch (error) {
    return void report(problems.badRegularExpression(source.at(word), (error as Error).message));
  }
}
