import { badTypeName } from "../diagnostics/catalogue/declarations.ts";
import { endlessType } from "../diagnostics/catalogue/fields.ts";
import type { Section } from "../syntax/ast.ts";
import type { Directory } from "./directory.ts";
import { checkFields } from "./fields.ts";
import type { TypeDeclaration } from "./model.ts";
import { isIdentifier, pascalCase } from "./names.ts";
import { shapesWithin, type NamedType, type Shape } from "./shape.ts";

/** Checks a `.type` and all that it leads to. Each is declared before its fields are read, so types may recurse. */
export function checkType(section: Section, directory: Directory): TypeDeclaration {
  const fresh: TypeDeclaration[] = [];
  const declare = (next: Section) =>
    directory.once(next, () => {
      fresh.push(withoutFields(next, directory));
      return fresh.at(-1)!;
    });

  const requested = declare(section);
  for (const declaration of fresh) {
    const { shape, enums } = checkFields(declaration.section, directory, (next) => declare(next).type);
    declaration.type.shape = shape;
    declaration.enums = enums;
  }
  const types = fresh.map(({ type }) => type);
  for (const type of types)
    type.recursive = [...shapesWithin(type.shape)].some((shape) => shape.kind === "named" && shape.type === type);
  for (const type of endlessAmong(types)) directory.report(endlessType(type.location, type.name));
  return requested;
}

/** The fields of any section but a `.type`, with every `.type` that they name checked. */
export function checkOwnFields(section: Section, directory: Directory): ReturnType<typeof checkFields> {
  return checkFields(section, directory, (type) => checkType(type, directory).type);
}

function withoutFields(section: Section, directory: Directory): TypeDeclaration {
  const name = section.name.text;
  const location = section.source.at(section.name);
  const typeName = pascalCase(name);
  if (!/^[\p{L}\p{M}\p{N}_-]+$/u.test(name) || !isIdentifier(typeName)) directory.report(badTypeName(location, name));
  const type: NamedType = {
    name,
    description: section.description,
    shape: { kind: "object", fields: [] },
    recursive: false,
    location,
  };
  return { kind: "type", section, name, location, exports: { type: typeName }, type, enums: [] };
}

/** The types of which every value would have to contain another, for ever. */
function endlessAmong(types: NamedType[]): Set<NamedType> {
  const endless = new Set(types.filter((type) => type.recursive));
  function canEnd(shape: Shape): boolean {
    if (shape.kind === "named") return !endless.has(shape.type);
    if (shape.kind === "union") return shape.variants.some(canEnd);
    if (shape.kind === "array") return !shape.min || canEnd(shape.item);
    return shape.kind !== "object" || shape.fields.every((field) => field.optional || canEnd(field.shape));
  }
  for (let before = Infinity; endless.size < before;) {
    before = endless.size;
    for (const type of endless) if (canEnd(type.shape)) endless.delete(type);
  }
  return endless;
}
