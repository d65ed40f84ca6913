// Holds what happened against what a test expects.
import { isDeepStrictEqual } from "node:util";
import { isObject, jsonOrText, type Json } from "agentflow/tool";
import { readsResultText, type Condition, type Expectation } from "../syntax/expectation.ts";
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
    return `got ${JSON.stringify(valueAt(expectation.condition, subjects))}`;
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

/** `lacks` and `ne` must hold for every result, or one leak among several calls would pass. */
function unmetInResults(condition: Condition, texts: string[]): string | undefined {
  const tool = condition.path[0]!.text;
  if (texts.length === 0) return `${tool} gave no result`;
  const { operator } = condition;
  const passes = (text: string) => holds(condition, { [tool]: readsResultText(condition) ? text : jsonOrText(text) });
  const isMet = operator.text === "lacks" || operator.text === "ne" ? texts.every(passes) : texts.some(passes);
  return isMet ? undefined : texts.map((text) => `got ${text}`).join("\n");
}

function listed(calls: SeenCall[]): string {
  return calls.map(({ name, args }) => `called ${name} ${JSON.stringify(args)}`).join("\n") || "no tool was called";
}

/** What is absent is `null`. */
function valueAt({ path }: Condition, root: Json): Json {
  let value: Json | undefined = root;
  for (const { text } of path) {
    const owner: Record<string, Json> = Object(value);
    value = Object.hasOwn(owner, text) ? owner[text] : undefined;
  }
  return value ?? null;
}

function holds(condition: Condition, root: Json): boolean {
  const value = valueAt(condition, root);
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

function contains(whole: Json, part: Json): boolean {
  if (Array.isArray(whole)) return whole.some((item) => isSame(item, part));
  if (whole === null || typeof part !== "string") return false;
  return (typeof whole === "string" ? whole : JSON.stringify(whole)).includes(part);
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
