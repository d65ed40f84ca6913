// What stands inside `<!...>`, `<?...>` and `<*...>`. A tag with an error still gives a node, so blocks stay paired.
import { tooDeep } from "../diagnostics/catalogue/files.ts";
import * as problems from "../diagnostics/catalogue/prompts.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import { operators } from "./ast.ts";
import type { Annotation, Comparison, ConditionNode, ListType, LoopNode, Operator, Path, VariableNode } from "./ast.ts";
import { limits } from "./limits.ts";
import type { Source, Span, Word } from "./source.ts";
import { foreignTypes, scalars, suggestType } from "./type.ts";
import { parseLiteral, wordAt, wordsOf } from "./words.ts";

export type Tag = Span & { inside: Word };

const identifier = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;
const tagWord = /(?:"(?:[^"\\]|\\.)*"?|\S)+/g;

const operatorSlips: ReadonlyMap<string, Operator> = new Map([
  ["=", "eq"],
  ["==", "eq"],
  ["===", "eq"],
  ["is", "eq"],
  ["!=", "ne"],
  ["!==", "ne"],
  ["neq", "ne"],
  ["<", "lt"],
  ["<=", "lte"],
  ["le", "lte"],
  ["ge", "gte"],
]);

export function pathOf(word: Word): Path {
  const { text, start, end } = word;
  return { text, start, end, steps: text === "" || text.includes(".") ? wordsOf(word, /[^.]+/g) : [word] };
}

function isPath(text: string): boolean {
  return text.split(".").every((step) => identifier.test(step));
}

/** The tag's path and the words after it. A bad path has no steps. */
function splitTag(tag: Tag, source: Source, report: Report): [Path, Word[]] {
  const [first = tag.inside, ...rest] = wordsOf(tag.inside, tagWord);
  const path = pathOf(first);
  if (!isPath(first.text)) report(problems.badPath(source.at(first.text ? first : tag), first.text));
  else if (first.start > tag.inside.start)
    report(problems.spaceBeforePath(source.at({ ...first, start: tag.inside.start }), first.text));
  else if (path.steps.length > limits.nesting) report(tooDeep(source.at(first), "names", limits.nesting));
  else return [path, rest];
  return [{ ...path, steps: [] }, []];
}

function parseAnnotation(word: Word, source: Source, report: Report): Annotation | undefined {
  const scalar = scalars.get(word.text);
  if (scalar) return { scalar, start: word.start, end: word.end };
  report(
    problems.badVariableType(
      source.at(word),
      word.text,
      word.text.includes("[]") ? undefined : suggestType(word.text, scalars.keys()),
    ),
  );
  return undefined;
}

function spanOf(words: Word[]): Span {
  return { start: words[0]!.start, end: words.at(-1)!.end };
}

export function parseVariable(tag: Tag, source: Source, report: Report): VariableNode {
  const [path, [typeWord, ...extra]] = splitTag(tag, source, report);
  const type = typeWord && parseAnnotation(typeWord, source, report);
  if (type && extra.length > 0) report(problems.extraWords(source.at(spanOf(extra))));
  return { kind: "variable", path, type, start: tag.start, end: tag.end };
}

export function parseCondition(tag: Tag, source: Source, report: Report): ConditionNode {
  const [path, words] = splitTag(tag, source, report);
  const [first] = words;
  const isTyped = first && (scalars.has(first.text) || (words.length % 2 === 1 && !isOperatorLike(first.text)));
  const type = isTyped ? parseAnnotation(words.shift()!, source, report) : undefined;
  const comparison = words.length > 0 ? parseComparison(words, source, report) : undefined;

  // In `<?age >= 18>` the `>` ends the tag, and the rest would pass as text.
  const stray = (/\s$/.test(tag.inside.text) ? /^(=?)\s*[\w."-]+>/ : /^(=?)\s*-?\d[\d.]*>/).exec(
    source.text.slice(tag.end, tag.end + 80),
  );
  if (stray && !comparison) {
    const symbol = wordAt(tag.end - 1, `>${stray[1]}`);
    report(problems.badOperator(source.at(symbol), symbol.text, stray[1] ? "gte" : "gt"));
  }
  return { kind: "condition", path, type, comparison, body: [], start: tag.start, end: tag.end };
}

function isOperator(text: string): text is Operator {
  return (operators as readonly string[]).includes(text);
}

function isOperatorLike(text: string): boolean {
  return isOperator(text.toLowerCase()) || operatorSlips.has(text);
}

function parseComparison(words: Word[], source: Source, report: Report): Comparison | undefined {
  const [operator, value, ...extra] = words as [Word, ...Word[]];
  if (!isOperator(operator.text)) {
    const meant = operatorSlips.get(operator.text) ?? closest(operator.text, operators);
    return void report(problems.badOperator(source.at(operator), operator.text, meant));
  }
  if (!value) return void report(problems.missingOperand(source.at(operator), operator.text));
  const isVariable = isPath(value.text) && value.text !== "null" && value.text.split(".").length <= limits.nesting;
  const operand = parseLiteral(value) ?? (isVariable ? pathOf(value) : undefined);
  if (!operand || extra.length > 0) {
    const span = spanOf([value, ...extra]);
    return void report(problems.badOperand(source.at(span), source.slice(span)));
  }
  return { operator: operator.text, operatorSpan: operator, operand };
}

export function parseLoop(tag: Tag, source: Source, report: Report): LoopNode {
  const [path, words] = splitTag(tag, source, report);
  const loop: LoopNode = {
    kind: "loop",
    path,
    type: undefined,
    alias: undefined,
    body: [],
    start: tag.start,
    end: tag.end,
  };
  const last = words.at(-1);
  if (last && words.at(-2)?.text === "as" && identifier.test(last.text)) loop.alias = last;
  if (loop.alias && words.length === 3) loop.type = parseListType(words[0]!, source, report);
  else if (path.steps.length > 0) report(problems.badLoop(source.at(tag), path.text));
  return loop;
}

function parseListType(word: Word, source: Source, report: Report): ListType | undefined {
  const { start, end, text } = word;
  const [, brackets, star = "", element = ""] = /^((?:\[\])+)(\*?)(.*)$/.exec(text) ?? [];
  if (!brackets) {
    const meant = text.endsWith("[]") ? suggestType(text, scalars.keys())! : `[]${text}`;
    return void report(problems.notAListType(source.at(word), text, meant));
  }
  const depth = brackets.length / 2;
  if (depth > limits.nesting) return void report(tooDeep(source.at(word), "lists", limits.nesting));

  const name = wordAt(start + brackets.length + star.length, element);
  const scalar = scalars.get(element);
  const declared = /^type\((.+)\)$/.exec(element)?.[1];
  if (scalar) return { depth, element: { kind: "scalar", scalar }, start, end };
  if (declared)
    return { depth, element: { kind: "declared", name: wordAt(name.start + "type(".length, declared) }, start, end };
  if (identifier.test(element) && !foreignTypes.has(element))
    return { depth, element: { kind: "name", name }, start, end };
  return void report(problems.badElementType(source.at(name), element, suggestType(element, scalars.keys())));
}
