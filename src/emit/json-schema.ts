// Shape -> JSON Schema.
import type { JsonSchema } from "../../runtime/tool/json.ts";
import { pascalCase } from "../analysis/names.ts";
import { fieldsOf, partsOf, type Field, type NamedShape, type Shape } from "../analysis/shape.ts";
import { limits } from "../syntax/limits.ts";
import { lineWidth, templateText } from "./code.ts";
import { inForm, type Form } from "./form.ts";

/** Small models read inlined types best, but types that use each other many times would multiply. */
const maxInlinedShapes = 2000;

export function jsonSchemaOf(root: Shape, form: Form): JsonSchema {
  const inlines = canInline(root);
  const referenced = new Map<string, NamedShape>();

  function schemaOf(shape: Shape): JsonSchema {
    switch (shape.kind) {
      case "string":
        return defined({
          type: "string",
          format: shape.format,
          pattern: shape.pattern,
          minLength: shape.min,
          maxLength: shape.max,
        });
      case "int":
      case "float":
        return defined({ type: shape.kind === "int" ? "integer" : "number", minimum: shape.min, maximum: shape.max });
      case "bool":
        return { type: "boolean" };
      case "any":
      case "imported":
        return {};
      case "record":
        return { type: "object" };
      case "enum": {
        const meanings = shape.values.flatMap(({ value, description }) =>
          description ? `${value}: ${description}` : [],
        );
        return described({ type: "string", enum: shape.values.map(({ value }) => value) }, meanings.join("\n"));
      }
      case "array":
        return defined({ type: "array", items: schemaOf(shape.item), minItems: shape.min, maxItems: shape.max });
      case "object":
        return objectOf(shape.fields);
      case "nullable":
        return orNull(schemaOf(shape.inner));
      case "union":
        return { anyOf: shape.variants.map(schemaOf) };
      case "named": {
        if (inlines && !shape.type.recursive) return definitionOf(shape);
        const key = pascalCase(shape.type.name) + (shape.tagged ? "_variant" : "");
        referenced.set(key, shape);
        return { $ref: `#/$defs/${encodeURIComponent(key)}` };
      }
    }
  }

  function definitionOf(shape: NamedShape): JsonSchema {
    return described(objectOf(fieldsOf(shape)), shape.type.description);
  }

  function objectOf(declared: Field[]): JsonSchema {
    const fields = declared.map((field) => inForm(field, form));
    const propertyOf = (field: Field) =>
      defined({ ...described(schemaOf(field.shape), field.description), default: field.default });
    return {
      type: "object",
      properties: Object.fromEntries(fields.map((field) => [field.name, propertyOf(field)])),
      required: fields.filter((field) => !field.optional).map((field) => field.name),
      additionalProperties: false,
    };
  }

  const schema = schemaOf(root);
  // Each definition may refer to more, which this loop then reaches.
  for (const [key, shape] of referenced) (schema.$defs ??= {})[key] = definitionOf(shape);
  return schema;
}

function canInline(root: Shape): boolean {
  let room = maxInlinedShapes;
  function fits(shape: Shape, depth: number): boolean {
    if (shape.kind === "named" && shape.type.recursive) return true;
    return --room > 0 && depth < limits.nesting && partsOf(shape).every((part) => fits(part, depth + 1));
  }
  return fits(root, 0);
}

function defined(schema: Record<string, unknown>): JsonSchema {
  const result: JsonSchema = {};
  for (const keyword in schema) if (schema[keyword] !== undefined) result[keyword] = schema[keyword];
  return result;
}

/** Puts a description before any that the schema has. */
function described(schema: JsonSchema, description: string | undefined): JsonSchema {
  if (!description) return schema;
  const joined = schema.description ? `${description}\n${schema.description}` : description;
  // The description goes right after the type, where a reader looks for it.
  const result: JsonSchema = schema.type ? { type: schema.type, description } : { description };
  return Object.assign(result, schema, { description: joined });
}

function orNull(schema: JsonSchema): JsonSchema {
  if (Object.keys(schema).length === 0) return schema;
  // Providers take a list of types for scalars, but not beside `enum` or `properties`.
  const isScalar =
    typeof schema.type === "string" && !schema.enum && schema.type !== "object" && schema.type !== "array";
  if (isScalar) return { ...schema, type: [schema.type as string, "null"] };
  const { description, ...rest } = schema;
  return described({ anyOf: [...(rest.anyOf ?? [rest]), { type: "null" }] }, description);
}

/** A schema as JSON in a template literal, which costs `tsc` and Prettier far less than an object would. */
export function schemaLiteral(schema: JsonSchema): string {
  return `\`${templateText(jsonText(schema, "  "))}\``;
}

function jsonText(value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const items = isList
    ? value.map((item) => jsonText(item, inner))
    : Object.keys(value).map((key) => `${JSON.stringify(key)}: ${jsonText((value as JsonSchema)[key], inner)}`);
  const line = items.join(", ");
  if (line.length <= lineWidth - 30 && !line.includes("\n")) return isList ? `[${line}]` : line ? `{ ${line} }` : "{}";
  const lines = `\n${inner}${items.join(`,\n${inner}`)}\n${indent}`;
  return isList ? `[${lines}]` : `{${lines}}`;
}
