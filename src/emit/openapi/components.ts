import type { JsonSchema } from "../../../runtime/tool/json.ts";
import { uniqueName } from "../../analysis/names.ts";
import type { Shape } from "../../analysis/shape.ts";
import type { Form } from "../form.ts";
import { jsonSchemaOf } from "../json-schema.ts";

/** A document's named schemas. */
export class Components {
  readonly schemas: Record<string, JsonSchema> = {};
  readonly #taken = new Set<string>();
  readonly #references = new Map<string, JsonSchema>();

  /** A reference to `schema`, which is listed once however often it is asked for. */
  named(wanted: string, schema: JsonSchema): JsonSchema {
    const key = wanted + JSON.stringify(schema);
    const known = this.#references.get(key);
    if (known) return known;

    const name = this.#claim(wanted);
    const { $defs = {}, ...root } = schema;
    // In OpenAPI, `#` is the whole document, so a schema's own definitions move beside it.
    const moved = new Map(
      Object.keys($defs).map((own) => [`#/$defs/${encodeURIComponent(own)}`, this.#claim(`${name}.${own}`)]),
    );
    const relink = (part: JsonSchema): JsonSchema =>
      JSON.parse(JSON.stringify(part), (member, value) =>
        member === "$ref" && moved.has(value) ? pointerTo(moved.get(value)!) : value,
      );
    this.schemas[name] = relink(root);
    const movedNames = [...moved.values()];
    for (const [index, definition] of Object.values($defs).entries())
      this.schemas[movedNames[index]!] = relink(definition);

    const reference = { $ref: pointerTo(name) };
    this.#references.set(key, reference);
    return reference;
  }

  ofShape(wanted: string, shape: Shape, form: Form): JsonSchema {
    return this.named(wanted, jsonSchemaOf(shape, form));
  }

  #claim(wanted: string): string {
    return uniqueName(wanted.replace(/[^\w.-]/g, "_"), this.#taken);
  }
}

const pointerTo = (name: string) => `#/components/schemas/${name}`;

/** An object that has all of these properties. */
export function objectWith(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: "object", properties, required: Object.keys(properties) };
}
