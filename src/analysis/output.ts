import * as problems from "../diagnostics/catalogue/fields.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import type { Section } from "../syntax/ast.ts";
import { checkWireName } from "./arguments.ts";
import type { Directory } from "./directory.ts";
import type { Output } from "./model.ts";
import { camelCase, pascalCase } from "./names.ts";
import { fieldsOf, partsOf, shapesWithin, type Field, type Shape } from "./shape.ts";
import { checkOwnFields } from "./type.ts";

export function checkOutput(section: Section, directory: Directory): Output {
  return directory.once(section, (): Output => {
    const { source, description } = section;
    const { report } = directory;
    const name = section.name.text;
    const location = source.at(section.name);
    const { shape, enums } = checkOwnFields(section, directory);

    checkWireName(section, report);
    if (section.directives.length === 0) report(problems.emptyOutput(location, name));
    for (const field of section.fields) if (field.default) report(problems.defaultInOutput(source.at(field.default)));
    for (const field of shape.fields) requireClosed(field, field.shape, report);

    const exports = { definition: `${camelCase(name)}Schema`, type: `${pascalCase(name)}Output` };
    return { kind: "output", section, name, location, exports, description, shape, enums };
  });
}

/** Reports the output's own fields that hold undeclared data, directly or inside a `.type`. */
function requireClosed(field: Field, shape: Shape, report: Report): void {
  if (shape.kind === "array") requireClosed(field, shape.item, report);
  else if (shape.kind === "object") for (const member of shape.fields) requireClosed(member, member.shape, report);
  else if (isOpen(shape) || (partsOf(shape).length > 0 && [...shapesWithin(shape)].some(isOpen)))
    report(problems.openOutputField(field.location!, field.name));
}

function isOpen(shape: Shape): boolean {
  return shape.kind === "any" || shape.kind === "record" || (shape.kind === "named" && fieldsOf(shape).length === 0);
}
