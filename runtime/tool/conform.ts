import { codePoints, isFloat, isInt, isObject, maxNesting } from "./checks.ts";
import type { Issue } from "./errors.ts";
import { formats } from "./formats.ts";
import { resolveRef, type JsonSchema } from "./json.ts";

const maxIssues = 20;

const types: Record<string, [wanted: string, test: (value: unknown) => boolean]> = {
  string: ["a string", (value) => typeof value === "string"],
  integer: ["an integer", isInt],
  number: ["a number", isFloat],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  null: ["null", (value) => value === null],
  array: ["an array", Array.isArray],
  object: ["an object", isObject],
};

interface Walk {
  root: JsonSchema;
  /** Whether a property with no stated type may hold null. JSON Schema says yes; `.af` declarations say no. */
  anyTakesNull: boolean;
  path: Issue["path"];
  issues: Issue[];
}

/**
 * Walks a value beside its schema, and gives either everything that is wrong with it or a copy
 * in which null optional properties are gone and defaults are filled in. Unknown keywords accept anything.
 */
export function conform(schema: JsonSchema, value: unknown, anyTakesNull = false): { value: unknown; issues: Issue[] } {
  const walk: Walk = { root: schema, anyTakesNull, path: [], issues: [] };
  return { value: visit(schema, value, walk), issues: walk.issues };
}

function report(walk: Walk, message: string, ...steps: string[]): undefined {
  if (walk.issues.length < maxIssues) walk.issues.push({ path: [...walk.path, ...steps], message });
  else walk.issues[maxIssues] = { path: [], message: "and more problems" };
}

function visit(schema: JsonSchema, value: unknown, walk: Walk): unknown {
  if (walk.issues.length > maxIssues) return undefined;
  if (walk.path.length > maxNesting) {
    walk.issues.push({ path: walk.path.slice(0, 1), message: `nested more than ${maxNesting} levels deep` });
    return undefined;
  }
  if (schema.$ref) value = visit(resolveRef(walk.root, schema.$ref) ?? {}, value, walk);
  for (const part of schema.allOf ?? []) value = visit(part, value, walk);
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches) value = visitBranches(branches, value, walk);

  const mismatch = mismatchOf(schema, value);
  if (mismatch) return report(walk, mismatch);
  if (typeof value === "string") checkString(schema, value, walk);
  else if (typeof value === "number") checkNumber(schema, value, walk);
  else if (Array.isArray(value)) return visitArray(schema, value, walk);
  else if (isObject(value) && (schema.properties || schema.required || "additionalProperties" in schema)) {
    return visitObject(schema, value, walk);
  }
  return value;
}

/** Why a value is of the wrong kind altogether, if it is. */
function mismatchOf(schema: JsonSchema, value: unknown): string | undefined {
  const allowed = choicesOf(schema);
  if (allowed && !allowed.some((choice) => choice === value || (typeof choice === "object" && choice !== null))) {
    return `${show(value)} is not one of ${allowed.map(showChoice).join(", ")}`;
  }
  const names = typeof schema.type === "string" ? [schema.type] : schema.type;
  if (!names || names.some((name) => types[name]?.[1](value) ?? true)) return undefined;
  if (names.includes("integer") && Number.isInteger(value)) return `${show(value)} is too large to be exact`;
  return `expected ${names.map((name) => types[name]![0]).join(" or ")}, got ${show(value)}`;
}

function choicesOf(schema: JsonSchema | undefined): unknown[] | undefined {
  return schema?.const === undefined ? schema?.enum : [schema.const];
}

function visitBranches(branches: JsonSchema[], value: unknown, walk: Walk): unknown {
  const resolved = branches.map((branch) => (branch.$ref && resolveRef(walk.root, branch.$ref)) || branch);
  let fitting = resolved.filter((branch) => !mismatchOf(branch, value));
  if (fitting.length === 0) return visit(resolved[0] ?? {}, value, walk);

  // The tag picks the variant, so the model hears only about the one it meant.
  const tag = Object.keys(fitting[0]!.properties ?? {}).find((key) =>
    fitting.every((branch) => branch.required?.includes(key) && choicesOf(branch.properties?.[key])?.length === 1),
  );
  if (tag !== undefined && fitting.length > 1 && isObject(value)) {
    const tags = fitting.map((branch) => choicesOf(branch.properties![tag])![0]);
    fitting = fitting.filter((_, index) => tags[index] === value[tag]);
    const got = value[tag] === undefined ? "missing; must be" : `${show(value[tag])} is not`;
    if (fitting.length === 0) return report(walk, `${got} one of ${tags.map(showChoice).join(", ")}`, tag);
  }
  for (const branch of fitting.slice(0, -1)) {
    const attempt: Walk = { ...walk, issues: [] };
    const result = visit(branch, value, attempt);
    if (attempt.issues.length === 0) return result;
  }
  return visit(fitting.at(-1)!, value, walk);
}

function checkString(schema: JsonSchema, text: string, walk: Walk): void {
  if (schema.minLength !== undefined || schema.maxLength !== undefined) {
    checkCount(codePoints(text), schema.minLength, schema.maxLength, "character", walk);
  }
  const format = formats.get(schema.format ?? "");
  if (format && !format.test(text)) report(walk, `${show(text)} is not ${format.wanted}`);
  if (schema.pattern !== undefined && !matches(schema.pattern, text)) {
    report(walk, `${show(text)} does not match /${schema.pattern}/`);
  }
}

function matches(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern, "u").test(text);
  } catch {
    // A schema from elsewhere may use another language's dialect, which only its owner can check.
    return true;
  }
}

function checkNumber(schema: JsonSchema, value: number, walk: Walk): void {
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum: above, exclusiveMaximum: below } = schema;
  if (value < minimum) report(walk, `must be at least ${minimum}, got ${value}`);
  if (value > maximum) report(walk, `must be at most ${maximum}, got ${value}`);
  if (typeof above === "number" && value <= above) report(walk, `must be more than ${above}, got ${value}`);
  if (typeof below === "number" && value >= below) report(walk, `must be less than ${below}, got ${value}`);
}

function checkCount(count: number, min = 0, max = Infinity, unit: string, walk: Walk): void {
  const [side, limit] = count < min ? ["least", min] : ["most", max];
  if (count < min || count > max)
    report(walk, `must have at ${side} ${limit} ${unit}${limit === 1 ? "" : "s"}, got ${count}`);
}

function visitAt(step: string | number, schema: JsonSchema, value: unknown, walk: Walk): unknown {
  walk.path.push(step);
  const result = visit(schema, value, walk);
  walk.path.pop();
  return result;
}

function visitArray(schema: JsonSchema, items: unknown[], walk: Walk): unknown[] {
  checkCount(items.length, schema.minItems, schema.maxItems, "item", walk);
  if (!isObject(schema.items) || "prefixItems" in schema) return items;
  return Array.from(items, (item, index) => visitAt(index, schema.items!, item, walk));
}

function visitObject(schema: JsonSchema, object: Record<string, unknown>, walk: Walk): unknown {
  const { properties = {}, required = [], additionalProperties = true } = schema;
  const entries: [string, unknown][] = [];
  for (const [name, property] of Object.entries(properties)) {
    const given = Object.hasOwn(object, name) ? object[name] : undefined;
    if (given !== undefined && (given !== null || takesNull(property, walk))) {
      entries.push([name, visitAt(name, property, given, walk)]);
    } else if (required.includes(name)) {
      report(walk, given === null ? "required, so it cannot be null" : "required, but missing", name);
    } else if (property.default !== undefined) {
      entries.push([name, structuredClone(property.default)]);
    }
  }
  for (const name of required) {
    if (!Object.hasOwn(properties, name) && !Object.hasOwn(object, name)) report(walk, "required, but missing", name);
  }
  for (const [name, given] of Object.entries(object)) {
    if (Object.hasOwn(properties, name) || walk.issues.length > maxIssues) continue;
    if (additionalProperties === true || "patternProperties" in schema) entries.push([name, given]);
    else if (additionalProperties) entries.push([name, visitAt(name, additionalProperties, given, walk)]);
    else report(walk, `unknown property (known: ${Object.keys(properties).join(", ") || "none"})`, shorten(name));
  }
  // fromEntries defines properties, so a key named __proto__ stays data.
  return Object.fromEntries(entries);
}

function takesNull(schema: JsonSchema, walk: Walk): boolean {
  if (!(schema.type ?? schema.anyOf ?? schema.oneOf ?? schema.$ref ?? choicesOf(schema))) return walk.anyTakesNull;
  const attempt: Walk = { ...walk, issues: [] };
  visit(schema, null, attempt);
  return attempt.issues.length === 0;
}

function shorten(text: string): string {
  return text.length > 60 ? `${text.slice(0, 60).replace(/[\uD800-\uDBFF]$/, "")}…` : text;
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(shorten(value));
  return Array.isArray(value) ? "an array" : isObject(value) ? "an object" : String(value);
}

function showChoice(choice: unknown): string {
  return typeof choice === "string" && /^[\w.-]+$/.test(choice) ? choice : JSON.stringify(choice);
}
