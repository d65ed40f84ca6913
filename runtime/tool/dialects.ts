// What each provider's structured-output mode takes of JSON Schema.
import { isObject } from "./checks.ts";
import { SchemaError } from "./errors.ts";
import { resolveRef, type JsonSchema, type ObjectSchema } from "./json.ts";

export type Provider = "openai" | "anthropic" | "gemini";

const everywhere = "type description title properties required additionalProperties items enum anyOf $ref $defs";
const commonFormats = "date-time time date duration email hostname ipv4 ipv6 uuid";

const dialects: Record<Provider, { keywords: string; formats: string }> = {
  openai: {
    keywords: `${everywhere} definitions const pattern multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems`,
    formats: commonFormats,
  },
  anthropic: {
    keywords: `${everywhere} definitions const default allOf pattern minItems`,
    formats: `${commonFormats} uri`,
  },
  gemini: { keywords: `${everywhere} prefixItems minimum maximum minItems maxItems`, formats: "date-time time date" },
};

function takes(provider: Provider, keyword: string, value: unknown): boolean {
  const dialect = dialects[provider];
  if (keyword === "format") return dialect.formats.split(" ").includes(value as string);
  if (provider === "anthropic" && keyword === "minItems") return (value as number) <= 1;
  // Constrained decoding has no lookaround, backreference, word boundary or Unicode class.
  if (keyword === "pattern" && /\(\?<?[=!]|\\[1-9bBkpP]/.test(value as string)) return false;
  return dialect.keywords.split(" ").includes(keyword);
}

function mapChildren(schema: JsonSchema, map: (child: JsonSchema) => JsonSchema): JsonSchema {
  const result = { ...schema };
  for (const [keyword, value] of Object.entries(schema)) {
    if (["properties", "$defs", "definitions"].includes(keyword) && isObject(value)) {
      result[keyword] = Object.fromEntries(
        Object.entries(value).map(([name, child]) => [name, map(child as JsonSchema)]),
      );
    } else if (["anyOf", "oneOf", "allOf", "prefixItems"].includes(keyword) && Array.isArray(value)) {
      result[keyword] = value.map(map);
    } else if (["items", "additionalProperties"].includes(keyword) && isObject(value)) {
      result[keyword] = map(value);
    }
  }
  return result;
}

function translate(schema: JsonSchema, provider: Provider): JsonSchema {
  const { oneOf, $schema: _, ...rest } = mapChildren(schema, (child) => translate(child, provider));
  if (oneOf) rest.anyOf = oneOf;
  const result: JsonSchema = {};
  const notes: string[] = [];
  for (const [keyword, value] of Object.entries(rest)) {
    if (takes(provider, keyword, value)) result[keyword] = value;
    else if (keyword === "const") result.enum = [value as string];
    else notes.push(`${keyword}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  }
  if (notes.length > 0) result.description = `${result.description ?? ""} (${notes.join(", ")})`.trimStart();
  if (result.properties) result.additionalProperties ??= false;
  // No provider allows other keywords beside a $ref.
  const { $ref, ...siblings } = result;
  return $ref !== undefined && Object.keys(siblings).length > 0 ? { ...siblings, anyOf: [{ $ref }] } : result;
}

/** OpenAI wants every property, so an optional one is asked for as nullable. */
function allRequired(schema: JsonSchema): JsonSchema {
  const result = mapChildren(schema, allRequired);
  if (countOptional(result) === 0) return result;
  const { properties = {}, required = [] } = result;
  const nullable = Object.entries(properties).map(([name, property]) => {
    return [name, required.includes(name) ? property : { anyOf: [property, { type: "null" }] }];
  });
  return { ...result, properties: Object.fromEntries(nullable), required: Object.keys(properties) };
}

/** Every subschema, with how many objects enclose it. */
function subschemas(schema: JsonSchema, depth = 0, found: [JsonSchema, number][] = []): [JsonSchema, number][] {
  found.push([schema, depth]);
  mapChildren(schema, (child) => (subschemas(child, depth + (schema.properties ? 1 : 0), found), child));
  return found;
}

/** Whether some `$ref` leads back to itself, going through optional properties only if asked to. */
function hasCycle(root: JsonSchema, throughOptional: boolean): boolean {
  const open = new Set<JsonSchema>();
  const closed = new Set<JsonSchema>();
  function enters(schema: JsonSchema | undefined): boolean {
    if (!schema || closed.has(schema)) return false;
    if (open.has(schema)) return true;
    open.add(schema);
    const { properties = {}, required = [], anyOf = [], allOf = [], items, $ref } = schema;
    const followed = Object.keys(properties).filter((name) => throughOptional || required.includes(name));
    const next = [...followed.map((name) => properties[name]), ...anyOf, ...allOf, items];
    const found = [...next, $ref === undefined ? undefined : resolveRef(root, $ref)].some(enters);
    closed.add(schema);
    return found;
  }
  return enters(root);
}

function isOpen(schema: JsonSchema): boolean {
  if (!(schema.type ?? schema.anyOf ?? schema.allOf ?? schema.$ref ?? schema.enum ?? schema.const)) return true;
  return [schema.type].flat().includes("object") && schema.additionalProperties !== false;
}

function countOptional({ properties = {}, required = [] }: JsonSchema): number {
  return Object.keys(properties).filter((name) => !required.includes(name)).length;
}

/** Why a provider's strict mode would refuse a translated schema, if it would. */
function refusalOf(schema: JsonSchema, provider: Provider): string | undefined {
  const parts = subschemas(schema);
  const total = (count: (part: JsonSchema) => number) => parts.reduce((sum, [part]) => sum + count(part), 0);
  const isDangling = ({ $ref }: JsonSchema) => $ref !== undefined && !resolveRef(schema, $ref);
  if (parts.some(([part]) => isDangling(part))) return "it has a $ref that does not lead to a part of itself";
  if (provider === "gemini") return hasCycle(schema, false) ? "it is recursive through a required property" : undefined;
  if (parts.some(([part]) => isOpen(part))) return "it has a value or an object whose contents are not declared";
  if (schema.anyOf) return "it has a union at its root";
  if (provider === "anthropic") {
    if (hasCycle(schema, true)) return "it is recursive";
    if (parts.some(([part]) => part.anyOf && (part.type ?? part.properties))) return "it has anyOf beside a type";
    if (total((part) => (part.anyOf || Array.isArray(part.type) ? 1 : 0)) > 16) return "it has more than 16 unions";
    return total(countOptional) > 24 ? "it has more than 24 optional properties" : undefined;
  }
  if (total(countOptional) > 0) return "it has optional properties";
  if (parts.some(([, depth]) => depth > 10)) return "it nests more than 10 objects deep";
  if (total((part) => Object.keys(part.properties ?? {}).length) > 5000) return "it has more than 5,000 properties";
  return total((part) => part.enum?.length ?? 0) > 1000 ? "it has more than 1,000 enum values" : undefined;
}

/**
 * An output's schema as a provider's structured-output mode takes it. A keyword that the provider lacks moves into
 * the description; the decoder still enforces it. Throws a `SchemaError` for a schema the provider would refuse.
 */
export function strictSchema(name: string, schema: ObjectSchema, provider: Provider): ObjectSchema {
  const translated = provider === "openai" ? allRequired(translate(schema, provider)) : translate(schema, provider);
  const refusal = refusalOf(translated, provider);
  if (refusal)
    throw new SchemaError(`${provider} cannot take the schema of "${name}" as structured output: ${refusal}`);
  return translated as ObjectSchema;
}

/** OpenAI's `parameters` and `strict` for a tool. Left out, `strict` lets the server fill in optional arguments. */
export function openaiParameters(schema: ObjectSchema): { parameters: ObjectSchema; strict: boolean } {
  const translated = translate(schema, "openai") as ObjectSchema;
  return refusalOf(translated, "openai")
    ? { parameters: schema, strict: false }
    : { parameters: translated, strict: true };
}

/** Anthropic's `input_schema` for a tool. Throws a `SchemaError` for a schema that it would refuse. */
export function anthropicInputSchema(name: string, schema: ObjectSchema): ObjectSchema {
  const keyword = ["anyOf", "oneOf", "allOf"].find((combinator) => combinator in schema);
  if (keyword)
    throw new SchemaError(`anthropic cannot take the schema of tool "${name}": it has ${keyword} at its root`);
  return schema;
}
