// Whether a value that a person wrote fits a shape, and what they may have meant if it does not.
import { conform } from "../../runtime/tool/conform.ts";
import { formatPath, type Issue } from "../../runtime/tool/errors.ts";
import type { Json, JsonSchema } from "../../runtime/tool/json.ts";
import * as problems from "../diagnostics/catalogue/tests.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import { quote } from "../diagnostics/words.ts";
import type { Location } from "../syntax/source.ts";
import { fieldsOf, unionTag, type Field, type Shape } from "./shape.ts";

type Path = Issue["path"];
export type JsonObject = { [key: string]: Json };

export interface Misfit {
  path: Path;
  /** The name or value at fault, for finding it in the source. */
  written: string | undefined;
  at(location: Location): Diagnostic;
}

/** Whether a literal, such as a default, is a value of the shape. */
export function fits(value: string | number | boolean, shape: Shape): boolean {
  return shape.kind !== "nullable" && conform(outlineOf(shape), value).issues.length === 0;
}

export function misfitsOf(value: Json, shape: Shape, path: Path): Misfit[] {
  if (shape.kind === "nullable") return value === null ? [] : misfitsOf(value, shape.inner, path);
  const [issue] = conform(outlineOf(shape), value, true).issues;
  if (issue) {
    const meant = meantValue(value, shape);
    const at = (location: Location) => problems.wrongValue(location, formatPath(path), issue.message, meant);
    return [{ path, written: JSON.stringify(value), at }];
  }
  switch (shape.kind) {
    case "array":
      return (value as Json[]).flatMap((item, index) => misfitsOf(item, shape.item, [...path, index]));
    case "object":
    case "named":
      return fieldMisfits(value as JsonObject, fieldsOf(shape), path);
    case "union": {
      const tag = (value as JsonObject)[unionTag] ?? null;
      const variant = shape.variants.find(({ type }) => type.name === tag);
      return variant ? misfitsOf(value, variant, path) : misfitsOf(tag, tagShape(shape), [...path, unionTag]);
    }
    default:
      return [];
  }
}

export function tagShape({ variants }: Shape & { kind: "union" }): Shape {
  return { kind: "enum", values: variants.map(({ type }) => ({ value: type.name })) };
}

/** What a shape asks of a value itself, leaving aside what is inside it. */
function outlineOf(shape: Exclude<Shape, { kind: "nullable" }>): JsonSchema {
  switch (shape.kind) {
    case "string": {
      const { format, pattern, min, max } = shape;
      return { type: "string", format, pattern, minLength: min, maxLength: max } as JsonSchema;
    }
    case "int":
    case "float":
      return {
        type: shape.kind === "int" ? "integer" : "number",
        minimum: shape.min,
        maximum: shape.max,
      } as JsonSchema;
    case "bool":
      return { type: "boolean" };
    case "enum":
      return { enum: shape.values.map(({ value }) => value) };
    case "array":
      return { type: "array", minItems: shape.min, maxItems: shape.max } as JsonSchema;
    case "any":
    case "imported":
      return {};
    default:
      return { type: "object" };
  }
}

function meantValue(value: Json, shape: Shape): string | undefined {
  const isScalar = typeof value === "number" || typeof value === "boolean";
  if (shape.kind === "string" && isScalar) return `"${value}"`;
  if (shape.kind !== "enum" || typeof value !== "string") return undefined;
  const choices = shape.values.map((choice) => choice.value);
  return JSON.stringify(closest(value, choices));
}

function fieldMisfits(object: JsonObject, fields: Field[], path: Path): Misfit[] {
  const known = fields.map(({ name }) => name);
  const isKnown = new Set(known);
  const unknown = Object.keys(object).filter((name) => !isKnown.has(name));
  const meant = unknown.map((name) => closest(name, known));
  const misspelled = new Set(meant);
  const misfits = unknown.map((name, index): Misfit => {
    const owner = quote(formatPath(path));
    const at = (location: Location) => problems.unknownField(location, owner, name, known, meant[index]);
    return { path: [...path, name], written: name, at };
  });
  for (const { name, shape, optional } of fields) {
    const inner = [...path, name];
    const value = Object.hasOwn(object, name) ? object[name] : undefined;
    if (value === undefined && !optional && !misspelled.has(name)) {
      misfits.push({ path: inner, written: undefined, at: (at) => problems.missingValue(at, formatPath(inner)) });
    } else if (value !== undefined && (value !== null || !optional)) {
      misfits.push(...misfitsOf(value, shape, inner));
    }
  }
  return misfits;
}

/** The fields that a path may step into. `undefined` means that the shape does not say. */
export function membersOf(shape: Shape): Field[] | undefined {
  switch (shape.kind) {
    case "any":
    case "record":
    case "imported":
      return undefined;
    case "nullable":
      return membersOf(shape.inner);
    case "object":
    case "named":
      return fieldsOf(shape);
    case "union":
      return [
        { name: unionTag, shape: tagShape(shape), optional: false },
        ...shape.variants.flatMap(({ type }) => type.shape.fields),
      ];
    case "array":
    case "string":
      return [{ name: "length", shape: { kind: "int" }, optional: false }];
    default:
      return [];
  }
}

/** Sets a value deep in an object. It is false if the place is taken. */
export function place(object: JsonObject, [name, ...rest]: string[], value: Json): boolean {
  const isTaken = Object.hasOwn(object, name!);
  // Defined, since assigning to `__proto__` would not make a property.
  if (!isTaken) Object.defineProperty(object, name!, { value: rest.length > 0 ? {} : value, enumerable: true });
  if (rest.length === 0) return !isTaken;
  const inner = object[name!];
  return typeof inner === "object" && inner !== null && !Array.isArray(inner) && place(inner, rest, value);
}
