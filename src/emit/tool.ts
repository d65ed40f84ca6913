import type { Tool } from "../analysis/model.ts";
import { comment, paragraphs, quote, type Code } from "./code.ts";
import { guardOf } from "./guards.ts";
import { jsonSchemaOf, schemaLiteral } from "./json-schema.ts";
import type { Module } from "./module.ts";
import { emitEnum, exportedType } from "./typescript.ts";

export function emitTool(tool: Tool, module: Module): Code {
  const { name, description, shape, exports } = tool;
  const definition: Code = [
    ...comment(description),
    `export const ${exports.definition} = /* @__PURE__ */ ${module.runtime("tool", "defineTool")}<${exports.args}>({`,
    [
      `name: ${quote(name)},`,
      `description: ${quote(description)},`,
      `schema: ${schemaLiteral(jsonSchemaOf(shape, "args"))},`,
      `guard: ${guardOf(exports.args, shape.fields, "args", module)},`,
      ...(tool.maxBytes === undefined ? [] : [`maxBytes: ${tool.maxBytes},`]),
      ...(tool.needsApproval ? ["needsApproval: true,"] : []),
    ],
    "});",
  ];
  return paragraphs([
    ...tool.enums.map(emitEnum),
    exportedType(exports.args, undefined, shape, "args", module),
    definition,
  ]);
}
