import {
  ArgsError,
  isObject,
  objectSchemaOf,
  standardParser,
  type Described,
  type JsonSchema,
  type StandardSchema,
} from "../tool/index.ts";
import { absentRemover } from "./absent.ts";
import type { Awaitable } from "./hooks.ts";
import { parseOrUndefined } from "./partial-json.ts";

/** How to ask for a structured answer, and how to read it. */
export interface AnswerFormat {
  readonly described: Described;
  /** The output within the JSON object that the model writes. */
  unwrap(json: Record<string, unknown>): unknown;
  /** The output in a model's text, or throws an `ArgsError` worded for the model. */
  read(text: string): Awaitable<unknown>;
}

export function answerFormat(
  agent: string,
  output: StandardSchema & Partial<Described>,
  given: JsonSchema | undefined,
): AnswerFormat {
  const schema = given ?? output["~standard"].jsonSchema?.input({ target: "draft-2020-12" });
  if (!schema) throw new TypeError(`agent "${agent}": its output gives no JSON Schema, so pass one as "outputSchema"`);
  const isWrapped = schema.type !== "object";
  const isDeclared = output["~standard"].vendor === "agentflow";
  const name = (isDeclared && output.name) || "answer";
  const heading = `${name}: invalid answer`;
  const parse = standardParser(heading, output);
  const tidy = isDeclared ? (value: unknown) => value : absentRemover(schema);
  const unwrap = (json: Record<string, unknown>) => tidy(isWrapped ? json["value"] : json);
  return {
    described: {
      name,
      description: (isDeclared && output.description) || "",
      schema: objectSchemaOf(name, undefined, isWrapped ? wrapSchema(schema) : schema),
    },
    unwrap,
    read: (text) => parse(unwrap(findObject(heading, text))),
  };
}

/** Asks for the answer in words, for a model that cannot be given its schema natively. */
export function schemaInstruction({ schema }: Described): string {
  return `Answer with only a JSON object that fits this JSON Schema:\n${JSON.stringify(schema)}`;
}

/** Providers want an object at the root, so any other schema is asked for as `{ "value": ... }`. */
function wrapSchema(schema: JsonSchema): JsonSchema {
  const { $schema: _, $defs, ...root } = schema;
  const isRecursive = JSON.stringify([root, $defs]).includes('"$ref":"#"');
  const wrapper = {
    type: "object",
    properties: { value: isRecursive ? { $ref: "#" } : root },
    required: ["value"],
    additionalProperties: false,
    $defs: isRecursive ? { ...$defs, __root: root } : $defs,
  };
  return JSON.parse(JSON.stringify(wrapper).replaceAll('"$ref":"#"', '"$ref":"#/$defs/__root"'));
}

/** The one JSON object in an answer, which may stand in a code fence or among sentences. */
function findObject(heading: string, text: string): Record<string, unknown> {
  const reject = (message: string) => new ArgsError(heading, [{ path: [], message }]);
  const whole = parseOrUndefined(text);
  if (isObject(whole)) return whole;

  const found: Record<string, unknown>[] = [];
  // Only outermost braces count, so a complete part of a cut-off answer is never taken for the whole.
  const opening = /(\[\s*)?\{/g;
  for (let match; (match = opening.exec(text));) {
    const start = opening.lastIndex - 1;
    const end = endOfObject(text, start);
    if (end === undefined) throw reject("the JSON is cut off");
    if (match[1]) throw reject("expected a JSON object, got an array");
    const candidate = text.slice(start, end);
    const value = /^\{\s*["}]/.test(candidate) ? (parseOrUndefined(candidate) ?? null) : undefined;
    if (value === null) throw reject("not valid JSON");
    if (isObject(value) && found.push(value) > 1) throw reject("expected one JSON object, got several");
    opening.lastIndex = end;
  }
  if (!found[0]) throw reject("expected a JSON object");
  return found[0];
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (char === '"') inString = !inString;
    else if (inString) index += char === "\\" ? 1 : 0;
    else if (char === "{") depth++;
    else if (char === "}" && --depth === 0) return index + 1;
  }
  return undefined;
}
