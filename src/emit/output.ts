import type { Output } from "../analysis/model.ts";
import { comment, paragraphs, quote, templateText, type Code } from "./code.ts";
import { describeFields } from "./field-list.ts";
import { guardOf } from "./guards.ts";
import { jsonSchemaOf, schemaLiteral } from "./json-schema.ts";
import type { Module } from "./module.ts";
import { emitEnum, exportedType } from "./typescript.ts";

export function emitOutput({ name, description, shape, enums, exports }: Output, module: Module): Code {
  const schema = jsonSchemaOf(shape, "output");
  const definition: Code = [
    ...comment(description),
    `export const ${exports.definition} = /* @__PURE__ */ ${module.runtime("tool", "defineOutput")}<${exports.type}>({`,
    [
      `name: ${quote(name)},`,
      `description: ${quote(description)},`,
      // Most providers have no other place for an output's description.
      `schema: ${schemaLiteral(description ? { description, ...schema } : schema)},`,
      `guard: ${guardOf(exports.type, shape.fields, "output", module)},`,
      `fields: \`${templateText(describeFields(shape))}\`,`,
    ],
    "});",
  ];
  return paragraphs([
    ...enums.map(emitEnum),
    exportedType(exports.type, description, shape, "output", module),
    definition,
  ]);
}
