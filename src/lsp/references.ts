import type * as lsp from "vscode-languageserver";
import { checkFile } from "../analysis/check.ts";
import { entry, type Directory } from "../analysis/directory.ts";
import type { CheckedFile, Declaration, Prompt } from "../analysis/model.ts";
import type { Variable } from "../analysis/variables.ts";
import { isAfFile } from "../project/discover.ts";
import type { Location } from "../syntax/source.ts";
import { declarationSite, isSamePlace } from "./definition.ts";
import type { Meaning } from "./meaning.ts";
import { occurrenceAt, occurrencesIn } from "./occurrences.ts";
import { linkTo, rangeOf } from "./positions.ts";
import type { AfView } from "./view.ts";

export function referencesAt(view: AfView, offset: number, { context }: lsp.ReferenceParams): lsp.Location[] {
  const meaning = occurrenceAt(view, offset)?.meaning;
  if (!meaning) return [];
  // A variable has no declaration apart from its uses.
  const leftOut = context.includeDeclaration || meaning.kind === "variable" ? undefined : declarationSite(meaning);
  const inQueryFile = meaning.kind === "query" && !isAfFile(meaning.query.location.source.path);
  const locations = [...(inQueryFile ? [meaning.query.location] : []), ...referencesTo(meaning, view.directory)];
  return locations.filter((location) => !leftOut || !isSamePlace(location, leftOut)).map(linkTo);
}

/** Editors ask on every move of the cursor, so this looks no further than the file. */
export function highlightsAt(view: AfView, offset: number): lsp.DocumentHighlight[] {
  const meaning = occurrenceAt(view, offset)?.meaning;
  if (!meaning) return [];
  return occurrencesIn(view.file, view.directory)
    .filter((occurrence) => identityOf(occurrence.meaning) === identityOf(meaning))
    .map(({ location }) => ({ range: rangeOf(location) }));
}

/** Every place in the directory that names the same thing, its declaration included. */
export function referencesTo(meaning: Meaning, directory: Directory): Location[] {
  const files = directory.files.map((syntax) => checkFile(syntax, directory));
  const same = meaning.kind === "variable" ? sharedWith(meaning.variable, files) : new Set([identityOf(meaning)]);
  return files
    .flatMap((file) => occurrencesIn(file, directory))
    .filter((occurrence) => same.has(identityOf(occurrence.meaning)))
    .map(({ location }) => location);
}

function identityOf(meaning: Meaning): unknown {
  switch (meaning.kind) {
    case "section":
      return meaning.section;
    case "field":
      return meaning.field;
    case "variable":
      return meaning.variable;
    case "alias":
      return meaning.loop;
    case "query":
      return meaning.query.location;
    case "export":
      return `${meaning.name} in ${meaning.path}`;
  }
}

/** The variables, in any prompt, that one input value fills. */
function sharedWith(variable: Variable, files: CheckedFile[]): Set<unknown> {
  const links = new Map<Variable, Variable[]>();
  function link(a: Variable | undefined, b: Variable | undefined): void {
    if (!a || !b) return;
    entry(links, a, () => []).push(b);
    entry(links, b, () => []).push(a);
    for (const [name, member] of a.members) link(member, b.members.get(name));
    link(a.element, b.element);
  }
  const pairs = files.flatMap(({ declarations }) => declarations).flatMap(promptsSharingInput);
  for (const [a, b] of pairs) link(a?.variables, b?.variables);

  const shared = new Set([variable]);
  for (const member of shared) for (const other of links.get(member) ?? []) shared.add(other);
  return shared;
}

function promptsSharingInput(declaration: Declaration): [Prompt | undefined, Prompt | undefined][] {
  if (declaration.kind === "agent") return [[declaration.system, declaration.user]];
  if (declaration.kind !== "prompt") return [];
  return Array.from(declaration.includes.values(), (included) => [declaration, included]);
}
