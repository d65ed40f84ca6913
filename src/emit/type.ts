import type { TypeDeclaration } from "../analysis/model.ts";
import { paragraphs, type Code } from "./code.ts";
import type { Module } from "./module.ts";
import { emitEnum, exportedType } from "./typescript.ts";

export function emitType({ type, enums, exports }: TypeDeclaration, module: Module): Code {
  return paragraphs([
    ...enums.map(emitEnum),
    exportedType(exports.type, type.description, type.shape, "input", module),
  ]);
}
