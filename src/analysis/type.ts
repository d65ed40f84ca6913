import { badTypeName } from "../diagnostics/catalogue/declarations.ts";
import { endlessType } from "../diagnostics/catalogue/fields.ts";
import type { Section } from "../syntax/ast.ts";
import type { Directory } from "./directory.ts";
import { checkFields } from "./fields.ts";
import { groupByCycle } from "./graph.ts";
import type { TypeDeclaration } from "./model.ts";
import { isIdentifier, pascalCase } from "./names.ts";
import { leadsToOptional, ownShapes, type NamedType, type Shape } from "./shape.ts";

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
  // Types that were checked before cannot lead to these, so they are no part of a cycle here.
  const types = new Set(fresh.map(({ type }) => type));
  for (const group of groupByCycle(types, (type) => typesNamedIn(type).filter((next) => types.has(next)))) {
    const recursive = group.length > 1 || typesNamedIn(group[0]!).includes(group[0]!);
    const optional = group.some((type) => leadsToOptional(type.shape));
    for (const type of group) Object.assign(type, { recursive, leadsToOptional: optional });
  }
  for (const type of endlessAmong([...types])) directory.report(endlessType(type.location, type.name));
  return requested;
}

function typesNamedIn({ shape }: NamedType): NamedType[] {
  return ownShapes(shape).flatMap((part) => (part.kind === "named" ? part.type : []));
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
    leadsToOptional: false,
    location,
  };
  return { kind: "type", section, name, location, exports: { type: typeName }, type, enums: [] };
}

/** The types of which every value would have to contain another, for ever. */
function endlessAmong(types: NamedType[]): Set<NamedType> {
  // Types were found from the outside in, and what can end is learnt from the inside out.
  const endless = new Set(types.filter((type) => type.recursive).reverse());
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
