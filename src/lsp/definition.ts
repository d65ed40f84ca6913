import { existsSync } from "node:fs";
import type * as lsp from "vscode-languageserver";
import type { Variable } from "../analysis/variables.ts";
import { outputPathOf } from "../emit/header.ts";
import { readSource } from "../project/files.ts";
import type { Location } from "../syntax/source.ts";
import type { Meaning } from "./meaning.ts";
import { occurrenceAt } from "./occurrences.ts";
import { linkTo } from "./positions.ts";
import { linkOf } from "./queries.ts";
import { declarationOf, type AfView } from "./view.ts";

/** A name leads to its declaration, and a declaration leads on to the code generated for it. */
export function definitionAt(view: AfView, offset: number): lsp.Location | undefined {
  const occurrence = occurrenceAt(view, offset);
  if (!occurrence) return undefined;
  const { location, meaning } = occurrence;
  const declared = declarationSite(meaning);
  const name = declared && isSamePlace(declared, location) ? generatedName(meaning, view) : undefined;
  const target = (name && exportIn(outputPathOf(view.source.path), name)) || declared;
  return target && linkTo(target);
}

export function isSamePlace(a: Location, b: Location): boolean {
  return a.source.path === b.source.path && a.start === b.start;
}

export function declarationSite(meaning: Meaning): Location | undefined {
  switch (meaning.kind) {
    case "section":
      return meaning.section.source.at(meaning.section.name);
    case "field":
      return meaning.field.location;
    case "variable":
      return firstTypedUse(meaning.variable);
    case "alias":
      return meaning.item.references.find(({ start }) => start === meaning.loop.alias!.start);
    case "query":
      return meaning.query.location;
    case "export":
      return exportIn(meaning.path, meaning.name);
  }
}

/** The use whose tag settled the variable's type, or else its first. */
function firstTypedUse({ references, type }: Variable): Location | undefined {
  const typedAt = type?.location;
  const isInThatTag = ({ source, start }: Location) =>
    source === typedAt?.source && start <= typedAt.start && !source.text.slice(start, typedAt.start).includes(">");
  return references.find(isInThatTag) ?? references[0];
}

function generatedName(meaning: Meaning, { directory }: AfView): string | undefined {
  if (meaning.kind === "query") return linkOf(meaning.user)?.query.exports.function;
  if (meaning.kind !== "section") return undefined;
  return Object.values<string>(declarationOf(meaning.section, directory)!.exports)[0];
}

/** Where a TypeScript file declares a name, or else lists it among its exports. */
function exportIn(path: string, name: string): Location | undefined {
  if (!existsSync(path)) return undefined;
  const { source } = readSource(path);
  const word = String.raw`${name.replaceAll("$", "\\$")}(?![\p{ID_Continue}$])`;
  const starts = [
    String.raw`(?:export|declare|async|abstract| )*(?:class|const|let|enum|function|interface|type) +`,
    String.raw`export[^;]*?[\s{,]`,
  ];
  const match = starts.map((start) => new RegExp(`^${start}${word}`, "mu").exec(source.text)).find(Boolean);
  if (!match) return undefined;
  const end = match.index + match[0].length;
  return source.at({ start: end - name.length, end });
}
