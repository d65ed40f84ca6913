// Turns the `.param` or `.field` lines of a section into one object shape.
import * as problems from "../diagnostics/catalogue/fields.ts";
import type { FieldStep, FieldSyntax, Section, TypeSyntax } from "../syntax/ast.ts";
import type { Word } from "../syntax/source.ts";
import { standsAlone } from "../syntax/type-slips.ts";
import { wordAt } from "../syntax/words.ts";
import { entry, type Directory } from "./directory.ts";
import { fits } from "./fit.ts";
import type { ExportedEnum } from "./model.ts";
import { camelCase, isIdentifier, isInherited, pascalCase } from "./names.ts";
import { runsQuery } from "./query-lookup.ts";
import {
  unionTag,
  type Field,
  type NamedShape,
  type NamedType,
  type ObjectShape,
  type Shape,
  type StringFormat,
} from "./shape.ts";

/** A name as its lines describe it: on a line of its own, by the names below it, or both. */
interface Draft {
  step: FieldStep;
  declared?: FieldSyntax;
  /** Where a dotted name first went through it. */
  implied?: FieldStep;
  members: Map<string, Draft>;
}

interface Context {
  section: Section;
  directory: Directory;
  resolveType(section: Section): NamedType;
  enums: ExportedEnum[];
}

export function checkFields(
  section: Section,
  directory: Directory,
  resolveType: Context["resolveType"],
): { shape: ObjectShape; enums: ExportedEnum[] } {
  const context: Context = { section, directory, resolveType, enums: [] };
  const drafts = new Map<string, Draft>();
  for (const field of section.fields) addDraft(drafts, field, context);
  return { shape: objectOf(drafts, pascalCase(section.name.text), context), enums: context.enums };
}

function addDraft(drafts: Map<string, Draft>, field: FieldSyntax, { section: { source }, directory }: Context): void {
  let level = drafts;
  for (const step of field.path) {
    const draft = entry(level, step.text, (): Draft => ({ step, members: new Map() }));
    if (step !== field.path.at(-1)) {
      draft.implied ??= step;
      if (draft.implied.lists !== step.lists)
        directory.report(problems.conflictingField(source.at(step), step.text, source.at(draft.implied)));
    } else if (draft.declared) {
      directory.report(problems.repeatedField(source.at(field.name), field.name.text, source.at(draft.declared.name)));
    } else {
      draft.declared = field;
    }
    level = draft.members;
  }
}

function objectOf(drafts: Map<string, Draft>, prefix: string, context: Context): ObjectShape {
  return {
    kind: "object",
    fields: Array.from(drafts.values(), (draft) => fieldOf(draft, prefix + pascalCase(draft.step.text), context)),
  };
}

function fieldOf(draft: Draft, typeName: string, context: Context): Field {
  const { step, declared, implied } = draft;
  const { source } = context.section;
  const { report } = context.directory;
  const ownStep = declared?.path.at(-1);
  const location = source.at(ownStep ?? step);
  const members = implied && objectOf(draft.members, typeName, context);

  const shape = declared?.type
    ? inLists(shapeOf(declared.type, members, context), ownStep!.lists)
    : inLists(members ?? { kind: "string" }, ownStep?.lists || (implied?.lists ?? 0));
  const [element, depth] = elementOf(shape);
  if (implied && (element !== members || depth !== implied.lists))
    report(problems.conflictingField(location, step.text, source.at(implied)));
  if (element.kind === "enum" && isIdentifier(typeName)) {
    context.enums.push({
      shape: element,
      location,
      exports: { type: typeName, values: `${camelCase(typeName)}Values` },
    });
  }

  const optional = declared ? declared.optional : members!.fields.every((field) => field.optional);
  if (step.text === "__proto__" || (isInherited(step.text) && (optional || shape.kind === "any"))) {
    report(problems.inheritedName(location, step.text));
  }
  // A query may yet give it a type.
  const isTyped = declared?.type || implied || !runsQuery(context.section);
  if (declared?.default && isTyped && !fits(declared.default.value, shape))
    report(problems.unfitDefault(source.at(declared.default), step.text));
  else if (declared?.default && isTyped && shape.kind === "string" && declared.description.text) {
    const written = source.slice(declared.default);
    if (!written.startsWith('"')) report(problems.unquotedDefault(source.at(declared.default), written));
  }
  if (declared && !declared.type) warnOfBareTypeName(declared.description, context);
  return {
    name: step.text,
    shape,
    optional,
    description: declared?.description.text || undefined,
    default: declared?.default?.value,
    location,
  };
}

function inLists(shape: Shape, depth: number): Shape {
  return depth === 0 ? shape : { kind: "array", item: inLists(shape, depth - 1) };
}

function elementOf(shape: Shape, depth = 0): [element: Shape, depth: number] {
  return shape.kind === "array" ? elementOf(shape.item, depth + 1) : [shape, depth];
}

function shapeOf(type: TypeSyntax, members: ObjectShape | undefined, context: Context): Shape {
  switch (type.kind) {
    case "string":
      return {
        kind: "string",
        min: type.min,
        max: type.max,
        pattern: type.pattern,
        format: type.format as StringFormat | undefined,
      };
    case "int":
    case "float":
      return { kind: type.kind, min: type.min, max: type.max };
    case "bool":
    case "any":
      return { kind: type.kind };
    case "object":
      return members ?? { kind: "record" };
    case "enum":
      return { kind: "enum", values: type.values };
    case "array":
      return { kind: "array", item: shapeOf(type.item, members, context), min: type.min, max: type.max };
    case "named": {
      const section = context.directory.require("type", type.name, context.section.source);
      // A string causes no further errors in place of a type that is missing.
      return section ? { kind: "named", type: context.resolveType(section) } : { kind: "string" };
    }
    case "union":
      return { kind: "union", variants: variantsOf(type.names, context) };
  }
}

function variantsOf(names: Word[], { section: { source }, directory, resolveType }: Context): NamedShape[] {
  const sections = new Set<Section>();
  for (const name of names) {
    const section = directory.require("type", name, source);
    if (!section) continue;
    const clash = section.fields.find((field) => field.path[0]!.text === unionTag);
    if (clash) directory.report(problems.tagClash(source.at(name), name.text, section.source.at(clash.name)));
    if (sections.has(section)) directory.report(problems.repeatedValue(source.at(name), name.text));
    sections.add(section);
  }
  return Array.from(sections, (section) => ({ kind: "named", type: resolveType(section), tagged: true }));
}

/** `.param ship_to address Where it goes` most likely means `type(address)`. */
function warnOfBareTypeName(description: Word, { section, directory }: Context): void {
  const first = /^\S+/.exec(description.text)?.[0];
  if (!first || !directory.named("type", first).some(({ name }) => name.text === first)) return;
  if (!standsAlone(description.text.slice(first.length))) return;
  directory.report(
    problems.misspelledType(section.source.at(wordAt(description.start, first)), first, `type(${first})`),
  );
}
