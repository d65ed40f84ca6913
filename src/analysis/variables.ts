// The variables of a prompt, and what its tags have shown about each.
import * as problems from "../diagnostics/catalogue/prompts.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Scalar } from "../syntax/ast.ts";
import type { Location } from "../syntax/source.ts";
import { entry } from "./directory.ts";
import { fieldsOf, unionTag, type Field, type Shape } from "./shape.ts";

export type VariableKind = Scalar | "object" | "list" | "any";

export interface Variable {
  /** Its dotted name, from an input or a loop's alias. */
  label: string;
  /** Every place that names it. */
  references: Location[];
  /** Its kind, and the first place that settled it. */
  type?: { kind: VariableKind; location: Location };
  /** Its shape, when a `.type` or a TypeScript type gives one. Otherwise the shape is inferred from its uses. */
  declared?: Shape;
  /** Whether it is in a TypeScript type, which only `tsc` can check. */
  opaque?: boolean;
  optionalByDeclaration?: boolean;
  /** Whether some condition tests it for truth. */
  tested?: boolean;
  /** Whether it is used where no test has shown it to be there. */
  needed?: boolean;
  members: Map<string, Variable>;
  element?: Variable;
}

export function newVariable(label: string): Variable {
  return { label, references: [], members: new Map() };
}

export function describeKind(kind: VariableKind): string {
  return kind === "object" ? "an object" : kind === "list" ? "a list" : `\`${kind}\``;
}

/** Settles a variable's kind, or reports that it already has another. */
export function constrain(variable: Variable, kind: VariableKind, location: Location, report: Report): boolean {
  const { label, type = { kind, location } } = variable;
  variable.type = type;
  if (type.kind === kind) return true;
  report(problems.conflictingTypes(location, label, describeKind(kind), describeKind(type.kind), type.location));
  return false;
}

/** Gives a variable the shape of a `.type`, of one of its fields, or of a TypeScript type. */
export function declare(variable: Variable, shape: Shape, location: Location, report: Report): void {
  const { declared, type, label, references } = variable;
  const wasInferred = !declared && (type !== undefined || references.length > 1);
  if (wasInferred || (declared && identityOf(declared) !== identityOf(shape))) {
    const before = declared ? identityOf(declared) : "inferred from its uses";
    report(
      problems.conflictingTypes(
        location,
        label,
        identityOf(shape),
        before,
        type?.location ?? references[0] ?? location,
      ),
    );
    return;
  }
  variable.declared = shape;
  if (shape.kind === "imported") variable.opaque = true;
  else variable.type ??= { kind: kindOf(shape), location };
}

function identityOf(shape: Shape): string {
  if (shape.kind === "named") return `\`type(${shape.type.name})\``;
  return shape.kind === "imported" ? `\`${shape.name}\`` : describeKind(kindOf(shape));
}

function kindOf(shape: Shape): VariableKind {
  switch (shape.kind) {
    case "enum":
      return "string";
    case "array":
      return "list";
    case "named":
    case "union":
    case "record":
      return "object";
    case "nullable":
    case "imported":
      return "any";
    default:
      return shape.kind;
  }
}

function declaredFields(shape: Shape): Field[] {
  if (shape.kind === "object" || shape.kind === "named") return fieldsOf(shape);
  if (shape.kind !== "union") return [];
  return [
    {
      name: unionTag,
      optional: false,
      shape: { kind: "enum", values: shape.variants.map(({ type }) => ({ value: type.name })) },
    },
  ];
}

const indexes = new WeakMap<Shape, { names: string[]; byName: Map<string, Field> }>();

/** Made once for a shape, since a prompt may name as many members as the shape has. */
function indexOf(shape: Shape) {
  return entry(indexes, shape, () => {
    const byName = new Map(declaredFields(shape).map((field) => [field.name, field]));
    return { names: [...byName.keys()], byName };
  });
}

export function memberOf(owner: Variable, name: string, location: Location, report: Report): Variable {
  const known = owner.members.get(name);
  if (known) return known;
  const member = { ...newVariable(owner.label ? `${owner.label}.${name}` : name), opaque: owner.opaque ?? false };
  owner.members.set(name, member);
  if (owner.opaque || !owner.declared) return member;

  const { names, byName } = indexOf(owner.declared);
  const field = byName.get(name);
  if (field) {
    declare(member, field.shape, field.location ?? location, report);
    return Object.assign(member, { optionalByDeclaration: field.optional });
  }
  if (owner.type?.kind === "object")
    report(problems.unknownMember(location, name, owner.label, names, closest(name, names)));
  return Object.assign(member, { opaque: true });
}

export function elementOf(list: Variable, location: Location, report: Report): Variable {
  constrain(list, "list", location, report);
  if (list.element) return list.element;
  list.element = { ...newVariable(`${list.label}[]`), opaque: list.opaque ?? false };
  if (list.declared?.kind === "array") declare(list.element, list.declared.item, list.type!.location, report);
  return list.element;
}

export function isOptional(variable: Variable): boolean {
  if (variable.tested && !variable.needed) return true;
  return variable.members.size > 0 && [...variable.members.values()].every(isOptional);
}

export function inferredFields({ members }: Variable): Field[] {
  return Array.from(members, ([name, member]) => ({
    name,
    shape: shapeOf(member),
    optional: isOptional(member),
    location: member.references[0],
  }));
}

export function shapeOf(variable: Variable): Shape {
  if (variable.declared) return variable.declared;
  const kind = variable.type?.kind ?? "any";
  if (kind === "object") return { kind, fields: inferredFields(variable) };
  return kind === "list" ? { kind: "array", item: shapeOf(variable.element!), readonly: true } : { kind };
}

/** Makes `target` satisfy all that a checked prompt asks of `source`, at a place where `present` are known to be there. */
export function absorb(
  target: Variable,
  source: Variable,
  location: Location,
  report: Report,
  present?: ReadonlySet<Variable>,
): void {
  if (source.declared) return declare(target, source.declared, location, report);
  if (source.type && !constrain(target, source.type.kind, location, report)) return;
  if (target.declared) {
    if (source.type)
      report(
        problems.conflictingTypes(
          location,
          target.label,
          "inferred from its uses",
          identityOf(target.declared),
          target.type!.location,
        ),
      );
    return;
  }
  target[isOptional(source) || present?.has(target) ? "tested" : "needed"] = true;
  for (const [name, member] of source.members)
    absorb(memberOf(target, name, location, report), member, location, report, present);
  if (source.element) absorb(elementOf(target, location, report), source.element, location, report);
}
