// Shape -> the list of an output's fields in prose, for a prompt.
import { fieldsOf, type Bounds, type Field, type NamedType, type ObjectShape, type Shape } from "../analysis/shape.ts";
import { limits } from "../syntax/limits.ts";

const formatNames = {
  email: "email address",
  uuid: "UUID",
  uri: "URI",
  date: "date, YYYY-MM-DD",
  "date-time": "date and time, ISO 8601 with an offset",
};

export function describeFields(shape: ObjectShape): string {
  const lines: string[] = [];
  // A type's fields are listed once, which also ends recursion.
  const listed = new Set<NamedType>();

  function addField({ name, shape, optional, description }: Field, depth: number): void {
    addLine(`${JSON.stringify(name)} (${kindOf(shape)}${optional ? ", or null" : ""})`, description, depth);
    addParts(shape, depth + 1);
  }
  function addLine(head: string, description: string | undefined, depth: number): void {
    lines.push(`${"  ".repeat(depth)}- ${head}${description ? `: ${onOneLine(description)}` : ""}`);
  }
  function addParts(shape: Shape, depth: number): void {
    if (depth > limits.nesting) return;
    if (shape.kind === "array") addParts(shape.item, depth);
    else if (shape.kind === "enum") {
      for (const { value, description } of shape.values)
        if (description) addLine(JSON.stringify(value), description, depth);
    } else if (shape.kind === "union") {
      for (const variant of shape.variants) {
        addLine(`with "type": ${JSON.stringify(variant.type.name)}`, variant.type.description, depth);
        addParts({ ...variant, tagged: false }, depth + 1);
      }
    } else if (shape.kind === "object" || (shape.kind === "named" && !listed.has(shape.type))) {
      if (shape.kind === "named") listed.add(shape.type);
      for (const field of fieldsOf(shape)) addField(field, depth);
    }
  }

  addParts(shape, 0);
  return lines.join("\n");
}

function onOneLine(text: string): string {
  return text.replace(/\s+/g, (space) => (space.includes("\n") ? " " : space));
}

function kindOf(shape: Shape): string {
  switch (shape.kind) {
    case "string":
      return `${shape.format ? formatNames[shape.format] : "string"}${range(shape, " characters")}${shape.pattern ? `, matching /${shape.pattern}/` : ""}`;
    case "int":
      return `integer${range(shape)}`;
    case "float":
      return `number${range(shape)}`;
    case "bool":
      return "true or false";
    case "enum":
      return `one of ${shape.values.map(({ value }) => JSON.stringify(value)).join(", ")}`;
    case "array":
      return `list${range(shape, " items")}, each ${kindOf(shape.item)}`;
    case "named":
      return `${shape.type.name} object`;
    case "union":
      return "one of these objects";
    default:
      return "object";
  }
}

function range({ min, max }: Bounds, unit = ""): string {
  if (min === undefined) return max === undefined ? "" : `, at most ${max}${unit}`;
  return max === undefined ? `, at least ${min}${unit}` : `, ${min} to ${max}${unit}`;
}
