import { fileExports } from "../analysis/check.ts";
import type { CheckedFile, Declaration } from "../analysis/model.ts";
import { emitAgent } from "./agent.ts";
import { paragraphs, type Code } from "./code.ts";
import { Module, type EmitOptions } from "./module.ts";
import { emitOutput } from "./output.ts";
import { emitPrompt } from "./prompt.ts";
import { emitRoutes } from "./routes.ts";
import { emitServer } from "./serve.ts";
import { emitFileSql } from "./sql-tools.ts";
import { emitTool } from "./tool.ts";
import { emitType } from "./type.ts";

/** The TypeScript module for a file that has no errors. */
export function emitFile(file: CheckedFile, options: EmitOptions): string {
  const { syntax, declarations, sql, routes } = file;
  const exported = fileExports(file).map(({ name }) => name);
  const module = new Module(syntax.source, exported, options);
  for (const declaration of declarations) {
    if ("enums" in declaration)
      for (const { shape, exports } of declaration.enums) module.enums.set(shape, exports.type);
  }
  return module.print([
    ...declarations.map((declaration) => emitDeclaration(declaration, module)),
    emitFileSql(sql, module),
    routes ? emitRoutes(routes, sql.caller, module) : [],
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
      return paragraphs([emitAgent(declaration, module), emitServer(declaration, module)]);
    case "route":
      return [];
  }
}
