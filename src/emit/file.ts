import { exportsOf } from "../analysis/check.ts";
import type { CheckedFile, Declaration } from "../analysis/model.ts";
import { emitAgent } from "./agent.ts";
import type { Code } from "./code.ts";
import { Module, type EmitOptions } from "./module.ts";
import { emitOutput } from "./output.ts";
import { emitPrompt } from "./prompt.ts";
import { emitFileSql } from "./sql-tools.ts";
import { emitTool } from "./tool.ts";
import { emitType } from "./type.ts";

/** The TypeScript module for a file that has no errors. */
export function emitFile({ syntax, declarations, sql }: CheckedFile, options: EmitOptions): string {
  const exported = [...declarations.flatMap(exportsOf), ...sql.exports].map(({ name }) => name);
  const module = new Module(syntax.source, exported, options);
  for (const declaration of declarations) {
    if ("enums" in declaration)
      for (const { shape, exports } of declaration.enums) module.enums.set(shape, exports.type);
  }
  return module.print([
    ...declarations.map((declaration) => emitDeclaration(declaration, module)),
    emitFileSql(sql, module),
  ]);
}

function emitDeclaration(declaration: Declaration, module: Module): Code {
  switch (declaration.kind) {
    case "prompt":
      return emitPrompt(declaration, module);
    case "tool":
      return emitTool(declaration, module);
    case "output":
      return emitOutput(declaration, module);
    case "type":
      return emitType(declaration, module);
    case "agent":
      return emitAgent(declaration, module);
  }
}
