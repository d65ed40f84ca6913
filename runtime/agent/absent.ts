// OpenAI's strict mode has no optional properties, so its models write null for one that they would leave out.
import { isObject, maxNesting, resolveRef, type JsonSchema } from "../tool/index.ts";

/** Gives a function that copies a value without the nulls that can only mean "absent". The validator judges the rest. */
export function absentRemover(root: JsonSchema): (value: unknown) => unknown {
  // The partial outputs of a stream share their finished parts, which are then copied only once.
  const copies = new WeakMap<object, unknown>();

  /** The schemas that references and unions lead to. */
  function variantsOf(schemas: JsonSchema[]): JsonSchema[] {
    const found = new Set(schemas);
    for (const schema of found) {
      const target = schema.$ref && resolveRef(root, schema.$ref);
      if (target) found.add(target);
      for (const branch of branchesOf(schema)) found.add(branch);
    }
    return [...found];
  }

  function visit(schemas: JsonSchema[], value: unknown, depth: number): unknown {
    if (!(isObject(value) || Array.isArray(value)) || schemas.length === 0 || depth > maxNesting) return value;
    if (!copies.has(value)) copies.set(value, copy(variantsOf(schemas), value, depth));
    return copies.get(value);
  }

  function copy(variants: JsonSchema[], value: Record<string, unknown> | unknown[], depth: number): unknown {
    if (Array.isArray(value)) {
      const items = variants.flatMap(({ items }) => (items ? [items] : []));
      return value.map((item) => visit(items, item, depth + 1));
    }

    const fitting = variants.filter((variant) => hasTagsOf(variant, value));
    const entries = Object.entries(value).flatMap(([name, member]) => {
      const owners = fitting.filter(({ properties = {} }) => Object.hasOwn(properties, name));
      const declared = owners.map(({ properties }) => properties![name]!);
      if (member !== null) return [[name, visit(declared, member, depth + 1)]];
      const isOptional = owners.some(({ required = [] }) => !required.includes(name));
      return isOptional && !variantsOf(declared).some(takesNull) ? [] : [[name, null]];
    });
    return Object.fromEntries(entries);
  }

  // Most schemas have no optional property, and their answers need no copy.
  return hasOptionalProperty(root) ? (value) => visit([root], value, 0) : (value) => value;
}

function hasOptionalProperty(node: unknown): boolean {
  if (typeof node !== "object" || node === null) return false;
  const { properties, required } = node as JsonSchema;
  const names = isObject(properties) ? Object.keys(properties) : [];
  const isRequired = (name: string) => Array.isArray(required) && required.includes(name);
  return !names.every(isRequired) || Object.values(node).some(hasOptionalProperty);
}

function branchesOf({ anyOf, oneOf, allOf }: JsonSchema): JsonSchema[] {
  return anyOf ?? oneOf ?? allOf ?? [];
}

/** False for a variant of a tagged union that the object is not. */
function hasTagsOf({ properties = {}, required = [] }: JsonSchema, object: Record<string, unknown>): boolean {
  return required.every((name) => properties[name]?.const === undefined || properties[name].const === object[name]);
}

function takesNull(schema: JsonSchema): boolean {
  if (schema.const !== undefined) return schema.const === null;
  if (schema.enum) return schema.enum.includes(null);
  if (schema.type) return [schema.type].flat().includes("null");
  return !schema.$ref && branchesOf(schema).length === 0;
}
