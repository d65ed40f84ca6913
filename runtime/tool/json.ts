export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** A JSON Schema. The keywords that the runtime reads are typed; any other is carried along. */
export interface JsonSchema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: boolean | JsonSchema;
  items?: JsonSchema;
  enum?: Json[];
  const?: Json;
  default?: Json;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  allOf?: JsonSchema[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  pattern?: string;
  format?: string;
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
  [keyword: string]: unknown;
}

/** The schema of a tool's arguments or of an answer. Providers want an object at the root. */
export interface ObjectSchema extends JsonSchema {
  type: "object";
}

/** The schema that a local `$ref` such as `#/$defs/node` points to. */
export function resolveRef(root: JsonSchema, ref: string): JsonSchema | undefined {
  const [base, ...steps] = ref.split("/");
  if (base !== "#") return undefined;
  let target: JsonSchema | undefined = root;
  for (const step of steps) {
    target = target?.[decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~")] as JsonSchema | undefined;
  }
  return target;
}

/** What `text` means as JSON, or the text itself if it is not JSON. */
export function jsonOrText(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return text;
  }
}
