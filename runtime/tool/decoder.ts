import { conform } from "./conform.ts";
import { ArgsError, type Issue } from "./errors.ts";
import type { JsonSchema, ObjectSchema } from "./json.ts";
import type { StandardJsonSchema, StandardResult, StandardSchema } from "./standard-schema.ts";

/** A compiled test that a value is valid exactly as it stands. */
export type Guard = (value: unknown) => boolean;

export interface Decoder<Value> extends StandardJsonSchema<Value> {
  /** Checks a parsed value, or throws an `ArgsError`. The value given is never changed. */
  parse(value: unknown): Value;
}

/**
 * Valid values cost only the guard. The rest take the slower walk, which explains what is wrong or tidies the value.
 * A schema with no guard comes from outside the compiler, and keeps JSON Schema's own meaning of null.
 */
export function createDecoder<Value>(heading: string, schema: JsonSchema, guard?: Guard): Decoder<Value> {
  const copySchema = () => structuredClone(schema);
  function settle(given: unknown): Value {
    const { value, issues } = conform(schema, given, !guard);
    if (issues.length > 0) throw new ArgsError(heading, issues);
    return value as Value;
  }
  return {
    parse: guard ? (value) => (guard(value) ? (value as Value) : settle(value)) : settle,
    "~standard": {
      version: 1,
      vendor: "agentflow",
      validate(given) {
        if (guard?.(given)) return { value: given as Value };
        const { value, issues } = conform(schema, given, !guard);
        return issues.length > 0 ? { issues } : { value: value as Value };
      },
      // Callers such as the AI SDK edit the schema they are given.
      jsonSchema: { input: copySchema, output: copySchema },
    },
  };
}

/** A UTF-16 code unit is one to three bytes, and at most two below U+0800, so most texts need no encoding. */
function isLarger(text: string, maxBytes: number): boolean {
  if (text.length * 3 <= maxBytes) return false;
  if (text.length * 2 <= maxBytes && !/[\u0800-\uffff]/.test(text)) return false;
  return text.length > maxBytes || new TextEncoder().encode(text).length > maxBytes;
}

/** Parses JSON that a model wrote. Blank text is `{}`, which is how models call a tool with no arguments. */
export function parseJson(heading: string, text: string, maxBytes: number): unknown {
  if (isLarger(text, maxBytes)) {
    throw new ArgsError(heading, [{ path: [], message: `too large: the limit is ${maxBytes} bytes` }]);
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    if (text.trim() === "") return {};
    // The engine's message quotes the text, and may cut it in the middle of a character.
    const reason = (error as Error).message.replace(/\p{Surrogate}/gu, "");
    throw new ArgsError(heading, [{ path: [], message: `not valid JSON (${reason})` }]);
  }
}

/** A Standard Schema as a function that returns the valid value or throws an `ArgsError`. */
export function standardParser<Value>(
  heading: string,
  schema: StandardSchema<Value>,
): (value: unknown) => Value | Promise<Value> {
  function unwrap(result: StandardResult<Value>): Value {
    if (!result.issues) return result.value;
    const issues = result.issues.slice(0, 20).map(({ message, path = [] }): Issue => {
      const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step));
      return { message, path: keys.map((key) => (typeof key === "number" ? key : String(key))) };
    });
    throw new ArgsError(heading, issues);
  }
  return (value) => {
    const result = schema["~standard"].validate(value);
    return result instanceof Promise ? result.then(unwrap) : unwrap(result);
  };
}

/** The JSON Schema to show a model for `owner`: the one given, or else the validator's own. */
export function objectSchemaOf(owner: string, validator: StandardSchema | undefined, given?: JsonSchema): ObjectSchema {
  const found = given ?? validator?.["~standard"].jsonSchema?.input({ target: "draft-2020-12" });
  if (!found) throw new TypeError(`${owner}: its validator gives no JSON Schema, so pass one as "schema"`);
  const { $schema: _, ...schema } = found;
  if (schema.type !== "object") throw new TypeError(`${owner}: the schema's root must have type "object"`);
  return schema as ObjectSchema;
}
