// Shapes and keywords in words, for hover, completion and the outline.
import type { Bounds, Field, Shape } from "../analysis/shape.ts";
import type { Operator } from "../syntax/ast.ts";
import { stringFormats } from "../syntax/type.ts";

export const operatorMeanings: Record<Operator, string> = {
  eq: "is equal to",
  ne: "is not equal to",
  gt: "is greater than",
  gte: "is greater than or equal to",
  lt: "is less than",
  lte: "is less than or equal to",
};

export const typeMeanings: ReadonlyMap<string, string> = new Map([
  ["string", "Text. A field may limit its length, format and pattern: `string(1..280, email, /^a/)`."],
  ["int", "A whole number. A field may limit it: `int(1..100)`."],
  ["float", "Any number. A field may limit it: `float(0..1)`."],
  ["bool", "`true` or `false`."],
  ["object", "An object. Dotted names declare its fields; without any, it may hold anything."],
  ["any", "Any JSON value."],
  ["enum", 'One of a list of strings: `enum(open, "on hold", late: "What it means")`.'],
  ["type", "A shape that a `.type` of this directory declares: `type(address)`."],
  ["oneof", "One of several `.type` shapes, told apart by a `type` field that holds its name: `oneof(card, cash)`."],
]);

/** A shape as a `.field` line would write it. */
export function typeText(shape: Shape): string {
  switch (shape.kind) {
    case "string": {
      const format = [...stringFormats].find(([, standard]) => standard === shape.format)?.[0];
      return called("string", [rangeText(shape), format, shape.pattern && `/${shape.pattern}/`]);
    }
    case "int":
    case "float":
      return called(shape.kind, [rangeText(shape)]);
    case "enum":
      return called(
        "enum",
        shape.values.map(({ value }) => (/^[\w-]+$/.test(value) ? value : JSON.stringify(value))),
      );
    case "array":
      return `[${rangeText(shape)}]${typeText(shape.item)}`;
    case "nullable":
      return `${typeText(shape.inner)} | null`;
    case "named":
      return called("type", [shape.type.name]);
    case "union":
      return called(
        "oneof",
        shape.variants.map(({ type }) => type.name),
      );
    case "imported":
      return shape.name;
    case "record":
      return "object";
    default:
      return shape.kind;
  }
}

function called(name: string, details: (string | undefined)[]): string {
  const given = details.filter(Boolean);
  return given.length > 0 ? `${name}(${given.join(", ")})` : name;
}

function rangeText({ min, max }: Bounds): string {
  return min === undefined && max === undefined ? "" : `${min ?? ""}..${max ?? ""}`;
}

/** The fields declared in place inside a shape, as opposed to those of a `.type` that it names. */
export function inlineFields(shape: Shape): Field[] {
  if (shape.kind === "array") return inlineFields(shape.item);
  if (shape.kind === "nullable") return inlineFields(shape.inner);
  return shape.kind === "object" ? shape.fields : [];
}

/** A line for a field, and indented ones for the fields inside it. */
export function fieldLines({ name, optional, shape, default: value }: Field): string[] {
  const ending = value === undefined ? "" : ` = ${JSON.stringify(value)}`;
  const members = inlineFields(shape).flatMap(fieldLines);
  return [`${name}${optional ? "?" : ""} ${typeText(shape)}${ending}`, ...members.map((line) => `  ${line}`)];
}

export function codeBlock(lines: string[], language = "agentflow"): string {
  return lines.length > 0 ? ["````" + language, ...lines, "````"].join("\n") : "";
}

export function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
