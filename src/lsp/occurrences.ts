// What each name in a file means. Definition, references, rename, hover and highlighting all start here.
import type { Directory } from "../analysis/directory.ts";
import type { CheckedFile, Declaration, Prompt } from "../analysis/model.ts";
import type { Directive, ListType, Section, TypeSyntax } from "../syntax/ast.ts";
import type { SectionKind } from "../syntax/directives.ts";
import type { Location, Word } from "../syntax/source.ts";
import { namesOf, wordsOf } from "../syntax/words.ts";
import { fieldsAlong, shapeDeclaredBy, variablesAlong, type Found, type Meaning } from "./meaning.ts";
import { touches } from "./positions.ts";
import { argumentMentions, linkOf, queryMention, queryOf } from "./queries.ts";
import { inside, namesIn, pathsOf, resolve, tagsOf } from "./scopes.ts";
import { namesInTest } from "./tests.ts";
import type { AfView } from "./view.ts";

export interface Occurrence {
  location: Location;
  meaning: Meaning;
}

/** The kinds of section that a directive's argument names, in the order they are tried. */
const kindsNamed: Partial<Record<SectionKind, Record<string, SectionKind[]>>> = {
  title: { include: ["title"] },
  agent: { system: ["title"], user: ["title"], returns: ["output"], tools: ["tool", "agent"] },
};

export function kindsNamedBy(section: Section, { name }: Directive): SectionKind[] {
  return kindsNamed[section.kind]?.[name] ?? [];
}

export function occurrencesIn(file: CheckedFile, directory: Directory): Occurrence[] {
  return directory.once(file, () => {
    const found = [
      ...file.declarations.flatMap((declaration) => namesInDeclaration(declaration, directory)),
      ...file.tests.flatMap((test) => namesInTest(test, directory)),
    ];
    return found
      .flatMap(([name, meaning]) => (meaning ? [{ location: file.syntax.source.at(name), meaning }] : []))
      .sort((a, b) => a.location.start - b.location.start);
  });
}

export function occurrenceAt({ file, directory }: AfView, offset: number): Occurrence | undefined {
  return occurrencesIn(file, directory).find(({ location }) => touches(location, offset));
}

function namesInDeclaration(declaration: Declaration, directory: Directory): Found[] {
  const { section } = declaration;
  const refer = (name: Word, kinds: SectionKind[]): Found => [name, sectionNamed(name, kinds, section, directory)];
  const inDirectives = section.directives.flatMap((directive) => {
    const names = directive.name === "tools" ? namesOf(directive.argument) : [directive.argument];
    return names.map((name) => refer(name, kindsNamedBy(section, directive)));
  });
  return [
    // A route's header is made of other names.
    [section.name, section.header && section.kind !== "route" ? { kind: "section", section } : undefined],
    ...namesAroundQuery(declaration, directory),
    ...inDirectives,
    ...mappings(section).flatMap(({ name, type }): Found[] => [
      [name, exportNamed(name, "value", directory)],
      ...type.map((word) => refer(word, ["type"])),
    ]),
    ...section.fields.flatMap(({ type }) => typeNamesIn(type)).map((name) => refer(name, ["type"])),
    ...section.fields.flatMap(({ path }) => fieldsAlong(path, shapeDeclaredBy(declaration))),
    ...(declaration.kind === "prompt" ? namesInPrompt(declaration, directory) : []),
  ];
}

/** The function that each `.map` names, and the type that it may declare. */
function mappings({ directives }: Section): { name: Word; type: Word[] }[] {
  return directives
    .filter(({ name }) => name === "map" || name === "mapall")
    .map(({ argument }) => ({ name: wordsOf(argument)[0]!, type: wordsOf(argument, /(?<=\stype\(\s*)[^\s()]+/g) }));
}

function namesAroundQuery(user: Declaration, directory: Directory): Found[] {
  const [mention, link] = [queryMention(user.section), linkOf(user)];
  const query = mention && queryOf(user, mention, directory);
  const found = (link ? argumentMentions(user.section, link) : []).map(([name, field]): Found => [
    name,
    field && { kind: "field", field },
  ]);
  return query ? [...found, [mention, { kind: "query", query, user }]] : found;
}

function sectionNamed(name: Word, kinds: SectionKind[], from: Section, directory: Directory): Meaning | undefined {
  const section = kinds.map((kind) => directory.locate(kind, name, from.source)).find(Boolean);
  return section && { kind: "section", section };
}

function typeNamesIn(type: TypeSyntax | undefined): Word[] {
  if (type?.kind === "array") return typeNamesIn(type.item);
  if (type?.kind === "union") return type.names;
  return type?.kind === "named" ? [type.name] : [];
}

function namesInPrompt(prompt: Prompt, directory: Directory): Found[] {
  const found: Found[] = [];
  for (const { node, scope } of tagsOf(prompt)) {
    for (const path of pathsOf(node)) {
      const alias = scope.aliases.get(path.steps[0]?.text ?? "");
      const steps = variablesAlong(path.steps, resolve(namesIn(path), scope));
      found.push(...(alias ? steps.with(0, [path.steps[0]!, { kind: "alias", ...alias }]) : steps));
    }
    if (node.kind !== "loop" || !node.alias) continue;
    const alias = inside(node, scope).aliases.get(node.alias.text);
    found.push([node.alias, alias && { kind: "alias", ...alias }]);
    if (node.type) found.push(...elementName(node.type, prompt.section, directory));
  }
  return found;
}

function elementName({ element }: ListType, from: Section, directory: Directory): Found[] {
  if (element.kind === "scalar") return [];
  const { name } = element;
  return [[name, sectionNamed(name, ["type"], from, directory) ?? exportNamed(name, "type", directory)]];
}

function exportNamed({ text: name }: Word, as: "type" | "value", { environment }: Directory): Meaning | undefined {
  const [path] = environment.exportersOf(name, as);
  return path === undefined ? undefined : { kind: "export", name, path };
}
