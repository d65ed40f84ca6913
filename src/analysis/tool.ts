import { directiveNamed, type Section } from "../syntax/ast.ts";
import { checkWireName, countOf } from "./arguments.ts";
import type { Directory } from "./directory.ts";
import type { Tool } from "./model.ts";
import { camelCase, pascalCase } from "./names.ts";
import { checkToolInputs } from "./sql-tools.ts";

export function checkTool(section: Section, directory: Directory): Tool {
  return directory.once(section, (): Tool => {
    const name = section.name.text;
    checkWireName(section, directory.report);
    return {
      kind: "tool",
      section,
      name,
      location: section.source.at(section.name),
      exports: { definition: `${camelCase(name)}Tool`, args: `${pascalCase(name)}Args` },
      description: section.description,
      ...checkToolInputs(section, directory),
      maxBytes: countOf(section, "maxbytes", directory.report),
      needsApproval: directiveNamed(section, "approve") !== undefined,
    };
  });
}
