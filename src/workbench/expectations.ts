// Holds what happened against what a test expects.
import { isDeepStrictEqual } from "node:util";
import { isObject, jsonOrText, type Json } from "agentflow/tool";
import { quote } from "../diagnostics/words.ts";
import { readsResultText, type Condition, type Expectation } from "../syntax/expectation.ts";
import type { Word } from "../syntax/source.ts";
import { outputOf, type Exchange, type SeenCall } from "./conversation.ts";

/** What happened instead, or nothing when the expectation is met. */
export function unmetInPrompt(expectation: Expectation, prompt: string): string | undefined {
  return expectation.kind === "value" && holds(expectation.condition, { prompt })
    ? undefined
    : `the prompt is:\n${prompt}`;
}

export function unmet(expectation: Expectation, exchange: Exchange): string | undefined {
  const { calls, result } = exchange;
  if (expectation.kind === "value") {
    const { text, turns, usage } = result;
    const subjects = {
      text,
      output: outputOf(exchange) ?? null,
      turns,
      tokens: usage.inputTokens + usage.outputTokens,
    };
    const subject = expectation.condition.path[0]!.text;
    if (subject === "output" && result.status === "paused") return "the run is paused";
    if (subject === "tokens" && subjects.tokens === 0) return "the model reported no usage";
    if (holds(expectation.condition, subjects)) return undefined;
    return `got ${JSON.stringify(valueAt(expectation.condition.path, subjects) ?? null)}`;
  }

  const all = [...calls.values()];
  const named = all.filter(({ name }) => !expectation.tool || name === expectation.tool.text);
  if (expectation.kind === "result") {
    const texts = named.flatMap((call) => call.result?.text ?? []);
    return unmetInResults(expectation.condition, texts);
  }
  const matching = named.filter(({ args }) => expectation.conditions.every((condition) => holds(condition, args)));
  if (expectation.kind === "no calls") return matching.length > 0 ? listed(matching) : undefined;
  if (matching.length === 0) return listed(all);
  if (expectation.kind === "calls") return undefined;
  const wasHeld = ([callId, call]: [string, SeenCall]) =>
    call.decision !== undefined || result.pending.some((pending) => pending.callId === callId);
  return [...calls].some((seen) => matching.includes(seen[1]) && wasHeld(seen))
    ? undefined
    : "the call did not wait for approval";
}

function unmetInResults(condition: Condition, texts: string[]): string | undefined {
  const tool = condition.path[0]!.text;
  if (texts.length === 0) return `${tool} gave no result`;
  const roots = texts.map((text) => ({ [tool]: readsResultText(condition) ? text : jsonOrText(text) }));
  const passes = (root: Json) => holds(condition, root);
  const got = texts.map((text) => `got ${text}`).join("\n");
  const { path, operator } = condition;
  if (operator.text !== "lacks" && operator.text !== "ne") return roots.some(passes) ? undefined : got;

  // A hand-written tool has no type to check the path against, and a wrong one would pass whatever leaked.
  const [unknown] = roots.flatMap((root) => unknownStep(path, root) ?? []);
  if (unknown && roots.every((root) => valueAt(path, root) === undefined))
    return `no result has ${quote(unknown.text)} there; to expect that, write \`eq null\`\n${got}`;
  // One leak among several calls is a failure.
  return roots.every(passes) ? undefined : got;
}

/** The step that names no member of the list or object that it is read from. An empty one tells nothing. */
function unknownStep(path: Word[], root: Json): Word | undefined {
  return path.find(({ text }, index) => {
    const owner = valueAt(path.slice(0, index), root);
    if (!isContainer(owner) || Object.keys(owner).length === 0) return false;
    return !Object.hasOwn(owner, text) && !(Array.isArray(owner) && /^\d+$/.test(text));
  });
}

function listed(calls: SeenCall[]): string {
  return calls.map(({ name, args }) => `called ${name} ${JSON.stringify(args)}`).join("\n") || "no tool was called";
}

function valueAt(path: Word[], root: Json): Json | undefined {
  let value: Json | undefined = root;
  for (const { text } of path) {
    const owner: Record<string, Json> = Object(value);
    value = Object.hasOwn(owner, text) ? owner[text] : undefined;
  }
  return value;
}

function holds(condition: Condition, root: Json): boolean {
  const value = valueAt(condition.path, root) ?? null;
  const operand = condition.operand.value;
  if (operand instanceof RegExp) return typeof value === "string" && operand.test(value);
  const difference = typeof value === "number" && typeof operand === "number" ? value - operand : NaN;
  switch (condition.operator.text) {
    case "eq":
      return isSame(value, operand);
    case "ne":
      return !isSame(value, operand);
    case "contains":
      return contains(value, operand);
    case "lacks":
      return !contains(value, operand);
    case "gt":
      return difference > 0;
    case "gte":
      return difference >= 0;
    case "lt":
      return difference < 0;
    default:
      return difference <= 0;
  }
}

/** A list is searched by item, and all else as text. So are the rows of a list, for a value that cannot be a row. */
function contains(whole: Json, part: Json): boolean {
  if (Array.isArray(whole))
    return whole.some((item) => (isContainer(item) && !isContainer(part) ? contains(item, part) : isSame(item, part)));
  if (whole === null) return false;
  const [text, sought] = [asText(whole), asText(part)];
  // JSON escapes the quotes, backslashes and line breaks in its strings.
  return text.includes(sought) || (isContainer(jsonOrText(text)) && text.includes(JSON.stringify(sought).slice(1, -1)));
}

function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function isContainer(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** A field that is null and one that is left out are the same. */
function isSame(a: Json, b: Json): boolean {
  return isDeepStrictEqual(withoutNulls(a), withoutNulls(b));
}

function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(present.map(([name, member]) => [name, withoutNulls(member as Json)]));
}
