// Reading a route's inputs from the path, the query string and the body.
import { conform, isObject, jsonOrText, type Guard, type Issue, type JsonSchema } from "../tool/index.ts";
import { argumentKey } from "./argument-key.ts";
import { checkedJson } from "./json.ts";

export interface InputDefinition {
  schema: JsonSchema;
  guard: Guard;
}

export type Values = Record<string, unknown>;

/** The inputs that come from one part of a request. Each method adds what is wrong to `issues`. */
export class Inputs {
  readonly #schema: JsonSchema;
  readonly #guard: Guard;
  readonly #properties: Map<string, JsonSchema>;
  readonly #spellings: Map<string, string>;

  constructor(definition?: InputDefinition) {
    this.#schema = definition?.schema ?? { type: "object", additionalProperties: false };
    this.#guard = definition?.guard ?? (() => false);
    this.#properties = new Map(Object.entries(this.#schema.properties ?? {}));
    this.#spellings = new Map(Array.from(this.#properties.keys(), (name) => [argumentKey(name), name]));
  }

  fromJson(body: unknown, issues: Issue[]): Values {
    if (this.#guard(body)) return body as Values;
    if (!isObject(body)) return this.#check(body, issues);
    const values = new Map<string, unknown>();
    for (const key of Object.keys(body)) this.#setOnce(values, this.#nameOf(key) ?? key, body[key], issues);
    return this.#check(Object.fromEntries(values), issues);
  }

  /** A list is given by repeating its name, to which clients such as axios add `[]` or `[0]`. */
  fromText(entries: Iterable<[string, string]>, unknownNames: "ignore" | "refuse", issues: Issue[]): Values {
    const values = new Map<string, unknown>();
    for (const [key, text] of entries) {
      const name = this.#nameOf(key) ?? this.#nameOf(key.replace(/\[\d*\]$/, ""));
      if (name === undefined) {
        if (unknownNames === "refuse") values.set(key, text);
        continue;
      }
      const schema = this.#properties.get(name)!;
      if (schema.type !== "array") this.#setOnce(values, name, valueOf(text, schema), issues);
      else if (!values.has(name)) values.set(name, [valueOf(text, schema.items)]);
      else (values.get(name) as unknown[]).push(valueOf(text, schema.items));
    }
    const object = Object.fromEntries(values);
    return this.#guard(object) ? object : this.#check(object, issues);
  }

  refuseInQuery(entries: Iterable<[string, string]>, issues: Issue[]): void {
    for (const [key] of entries) {
      if (this.#nameOf(key)) issues.push({ path: [key], message: "belongs in the JSON body, not in the URL" });
    }
  }

  #nameOf(key: string): string | undefined {
    return this.#properties.has(key) ? key : this.#spellings.get(argumentKey(key));
  }

  #setOnce(values: Map<string, unknown>, name: string, value: unknown, issues: Issue[]): void {
    if (values.has(name)) issues.push({ path: [name], message: "given more than once" });
    values.set(name, value);
  }

  #check(given: unknown, issues: Issue[]): Values {
    const result = conform(this.#schema, given);
    issues.push(...result.issues);
    return result.value as Values;
  }
}

/** Text that does not read as its type stays text, for the decoder to explain. */
function valueOf(text: string, schema: JsonSchema = {}): unknown {
  const { type } = schema.anyOf?.[0] ?? schema;
  switch (Array.isArray(type) ? type[0] : type) {
    case "string":
      return text;
    case "integer":
      return /^-?\d+$/.test(text) ? Number(text) : text;
    case "number":
      return /^-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(text) ? Number(text) : text;
    default:
      return checkedJsonOrText(text);
  }
}

function checkedJsonOrText(text: string): unknown {
  const value = jsonOrText(text);
  return value === text ? text : checkedJson(value, text);
}
