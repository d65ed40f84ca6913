// Reads the JSON Schema that the compiler writes for a shape.
import { isObject } from "../../../runtime/tool/checks.ts";
import { resolveRef, type Json, type JsonSchema } from "../../../runtime/tool/json.ts";
import type { Values } from "../protocol.ts";

/** The schema behind a reference, without its `null`. */
export function resolved(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const { $ref, anyOf, ...own } = schema;
  if ($ref) return { ...resolveRef(root, $ref), ...own };
  const variants = anyOf?.filter(({ type }) => type !== "null");
  if (variants?.length === 1) return { ...resolved(variants[0]!, root), ...own };
  if (variants) return { ...own, anyOf: variants };
  return Array.isArray(own.type) ? { ...own, type: own.type[0]! } : own;
}

export function isNullable({ type, anyOf }: JsonSchema): boolean {
  return Array.isArray(type) || (anyOf?.some((variant) => variant.type === "null") ?? false);
}

/** A union's variants, by their `type` field. */
export function variantsOf({ anyOf = [] }: JsonSchema, root: JsonSchema): Map<string, JsonSchema> {
  const variants = anyOf.map((variant) => resolved(variant, root));
  return new Map(variants.map((variant) => [String(variant.properties?.["type"]?.enum?.[0]), variant]));
}

export function memberOf(object: Json | undefined, name: string): Json | undefined {
  return isObject(object) && Object.hasOwn(object, name) ? (object as Values)[name] : undefined;
}

/** What fits of `value`, with a blank for each required part that it lacks. */
export function fitted(value: Json | undefined, given: JsonSchema, root: JsonSchema): Json {
  const schema = resolved(given, root);
  if (value == null && isNullable(given)) return null;
  if (schema.anyOf) {
    const variants = variantsOf(schema, root);
    return fitted(value, variants.get(String(memberOf(value, "type"))) ?? schema.anyOf[0]!, root);
  }
  if (schema.enum) return schema.enum.find((choice) => choice === value) ?? schema.enum[0]!;
  switch (schema.type) {
    case "string":
      return typeof value === "string" ? value : "";
    case "boolean":
      return value === true;
    case "integer":
    case "number":
      return typeof value === "number" ? value : (schema.minimum ?? Math.min(0, schema.maximum ?? 0));
    case "array": {
      const items = Array.isArray(value) ? value : mayRecur(schema.items!) ? [] : [undefined];
      return items.map((item) => fitted(item, schema.items!, root));
    }
    case "object":
      return schema.properties ? fittedObject(value, schema, root) : isObject(value) ? value : {};
    default:
      return value ?? {};
  }
}

function fittedObject(
  value: Json | undefined,
  { properties = {}, required = [] }: JsonSchema,
  root: JsonSchema,
): Values {
  const members = Object.entries(properties).flatMap(([name, schema]) => {
    const member = memberOf(value, name);
    const isLeftOut = member === undefined && (!required.includes(name) || mayRecur(schema));
    return isLeftOut ? [] : [[name, fitted(member, schema, root)] as const];
  });
  return Object.fromEntries(members);
}

/** Such a part waits for the person to add it, or its blank would have no end. */
function mayRecur({ $ref, anyOf }: JsonSchema): boolean {
  return $ref !== undefined || (anyOf?.some(mayRecur) ?? false);
}

export function typeLabel(schema: JsonSchema): string {
  if (schema.anyOf) return "one of";
  if (schema.enum) return "enum";
  const names: Record<string, string> = { integer: "int", number: "float", boolean: "bool", array: "list" };
  const name = schema.format ?? names[String(schema.type)] ?? schema.type ?? "any";
  const min = schema.minimum ?? schema.minLength ?? schema.minItems;
  const max = schema.maximum ?? schema.maxLength ?? schema.maxItems;
  return min === undefined && max === undefined ? String(name) : `${name} ${min ?? ""}..${max ?? ""}`;
}
