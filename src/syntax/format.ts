import type { Directive, FieldSyntax, Line, Section, SyntaxFile } from "./ast.ts";
import { isContent } from "./template.ts";
import { formatTestArgument } from "./test.ts";
import { namesOf, wordsOf } from "./words.ts";

/**
 * Prints a file that parsed without errors. Only spacing changes, and never where it could reach
 * generated code: the text of prompts and queries stays exactly as written.
 */
export function format(file: SyntaxFile): string {
  const paragraphs: string[] = [];
  let comments: string[] = [];
  for (const [index, section] of file.sections.entries()) {
    // Comments directly above a header are about that section, so they move with it.
    const isLast = index === file.sections.length - 1;
    const ownCount = isLast ? section.lines.length : section.lines.findLastIndex((line) => line.kind !== "comment") + 1;
    const header = section.header ? [formatDirective(section.header, section)] : [];
    const lines = [...comments, ...header, ...formatBody(section, section.lines.slice(0, ownCount))];
    comments = section.lines.slice(ownCount).map((line) => section.source.slice(line).trim());
    if (lines.length > 0) paragraphs.push(`${lines.join("\n")}\n`);
  }
  return paragraphs.join("\n");
}

function formatBody(section: Section, lines: Line[]): string[] {
  const isVerbatim = section.kind === "title" ? isContent : (line: Line) => line.kind === "sql";
  const [first, last] = [lines.findIndex(isVerbatim), lines.findLastIndex(isVerbatim)];
  const fields = new Map(section.fields.map((field) => [field.directive, field]));
  const printed: string[] = [];
  for (const [index, line] of lines.entries()) {
    const text = section.source.slice(line);
    if (line.kind === "directive") {
      const field = fields.get(line);
      printed.push(field ? formatField(field, section) : formatDirective(line, section));
    } else if (index >= first && index <= last) {
      printed.push(text);
    } else if (line.kind !== "blank") {
      printed.push(line.kind === "comment" ? text.trim() : text.trimEnd());
    } else if (printed.length > 0 ? printed.at(-1) !== "" : section.header) {
      printed.push("");
    }
  }
  return printed.at(-1) === "" ? printed.slice(0, -1) : printed;
}

function formatDirective({ name, argument }: Directive, { kind }: Section): string {
  const texts = (words: { text: string }[]) => words.map((word) => word.text);
  let formatted = argument.text;
  if (kind === "test") formatted = formatTestArgument(name, argument);
  else if (name === "tools" || name === "auth") formatted = texts(namesOf(argument)).join(", ") || formatted;
  else if (name === "route" || (kind === "agent" && name === "serve")) formatted = texts(wordsOf(argument)).join(" ");
  return formatted ? `.${name} ${formatted}` : `.${name}`;
}

function formatField({ directive, name, type, default: value, description }: FieldSyntax, { source }: Section): string {
  const withMark = (span: { start: number; end: number }) =>
    source.slice(span) + (source.text[span.end] === "?" ? "?" : "");
  const parts = [
    `.${directive.name}`,
    withMark(name),
    type && withMark(type),
    value && `= ${source.slice(value)}`,
    description.text,
  ];
  return parts.filter(Boolean).join(" ");
}
