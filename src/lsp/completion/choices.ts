import { CompletionItemKind } from "vscode-languageserver";
import type { Directory } from "../../analysis/directory.ts";
import type { Field } from "../../analysis/shape.ts";
import type { Section } from "../../syntax/ast.ts";
import type { SectionKind } from "../../syntax/directives.ts";
import { typeMeanings, typeText } from "../describe.ts";
import type { AfView } from "../view.ts";

export interface Cursor {
  view: AfView;
  section: Section;
  offset: number;
}

export interface Choice {
  label: string;
  kind: CompletionItemKind;
  detail?: string | undefined;
  /** Markdown. */
  documentation?: string | undefined;
}

export interface Completion {
  /** The text just before the cursor that a choice replaces. */
  typed: string;
  choices: Choice[];
}

export function keywords(labels: Iterable<string>): Choice[] {
  return Array.from(labels, (label) => ({ label, kind: CompletionItemKind.Keyword }));
}

export function types(labels: Iterable<string>): Choice[] {
  return Array.from(labels, (label) => ({
    label,
    kind: CompletionItemKind.TypeParameter,
    documentation: typeMeanings.get(label),
  }));
}

export function fieldChoice({ name, shape, description }: Field): Choice {
  return { label: name, kind: CompletionItemKind.Field, detail: typeText(shape), documentation: description };
}

export function sectionChoice({ name, kind, source, description }: Section): Choice {
  return {
    label: name.text,
    kind: CompletionItemKind.Reference,
    detail: `.${kind} in ${source.name}`,
    documentation: description,
  };
}

export function declaredTypes(directory: Directory): Choice[] {
  return sectionsOf(["type"], directory).map(sectionChoice);
}

export function sectionsOf(kinds: SectionKind[], directory: Directory): Section[] {
  return kinds.flatMap((kind) => directory.all(kind));
}

/** What `text` ends with, by a pattern that is anchored at its end. */
export function ending(text: string, pattern: RegExp): string {
  return pattern.exec(text)?.[0] ?? "";
}
