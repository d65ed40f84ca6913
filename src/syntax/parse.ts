import { basename } from "node:path";
import * as problems from "../diagnostics/catalogue/directives.ts";
import type { Diagnostic, Report } from "../diagnostics/diagnostic.ts";
import type { Directive, Section, SyntaxFile } from "./ast.ts";
import { findDirective, isSectionKind, takesArgument, type SectionKind } from "./directives.ts";
import { parseField } from "./field.ts";
import { readLine, unescapeLine, type LineContext } from "./lines.ts";
import type { Source, Word } from "./source.ts";
import { warnOfConflict, warnOfWrappedFields } from "./stray-text.ts";
import { parseTemplate } from "./template.ts";
import { wordAt } from "./words.ts";

/** Parses a whole file. It never throws: what is wrong becomes a diagnostic, and parsing goes on. */
export function parse(source: Source): SyntaxFile {
  const diagnostics: Diagnostic[] = [];
  const report: Report = (diagnostic) => diagnostics.push(diagnostic);
  const sections = splitSections(source, report);
  for (const section of sections) {
    section.directives = checkDirectives(section, report);
    if (section.kind === "title") section.template = parseTemplate(section, report);
    else parseDeclaration(section, report);
  }
  warnOfConflict(source, report);
  return { source, sections, diagnostics };
}

function splitSections(source: Source, report: Report): Section[] {
  const fileName = { text: stemOf(source.path), start: 0, end: 0 };
  const sections = [newSection(source, "title", undefined, fileName)];
  const context: LineContext = { section: sections[0]!, inSql: false, atTop: true, report };
  let offset = 0;
  for (const text of source.text.split("\n")) {
    const line = readLine(wordAt(offset, text), context);
    offset += text.length + 1;
    if (line.kind === "directive" && isSectionKind(line.name)) {
      context.section = newSection(source, line.name, line, line.argument);
      context.inSql = false;
      sections.push(context.section);
      checkArgument(line, context.section, report);
    } else {
      context.section.lines.push(line);
      if (line.kind === "directive" && line.name === "sql") context.inSql = true;
    }
    if (line.kind === "blank" || line.kind === "comment") continue;
    context.section.end = line.end;
    context.atTop = false;
  }
  return sections;
}

/** `support` for `app/support.af`. */
export function stemOf(path: string): string {
  return basename(path).replace(/\.[^.]*$/, "");
}

function newSection(source: Source, kind: SectionKind, header: Directive | undefined, name: Word): Section {
  const { start, end } = header ?? name;
  return {
    kind,
    source,
    header,
    name,
    start,
    end,
    lines: [],
    directives: [],
    description: "",
    fields: [],
    template: [],
    sql: undefined,
  };
}

/** Keeps the directives that are well-formed, and the first of any that may not repeat. */
function checkDirectives(section: Section, report: Report): Directive[] {
  const { source, kind, lines } = section;
  const firsts = new Map<string, Directive>();
  return lines.filter((line): line is Directive => {
    if (line.kind !== "directive" || !checkArgument(line, section, report)) return false;
    const first = firsts.get(line.name);
    if (first) report(problems.repeatedDirective(source.at(line.keyword), line.name, source.at(first.keyword)));
    else if (!findDirective(line.name, kind)!.repeats) firsts.set(line.name, line);
    return !first;
  });
}

function checkArgument({ name, keyword, argument }: Directive, { kind, source }: Section, report: Report): boolean {
  const info = findDirective(name, kind)!;
  // A message may start on the next line.
  if (takesArgument(info) === (argument.text !== "") || name === "message") return true;
  if (argument.text) report(problems.unexpectedArgument(source.at(argument), name));
  else if (name === "title") report(problems.emptyTitle(source.at(keyword)));
  else report(problems.emptyDirective(source.at(keyword), name, info.usage));
  return false;
}

function parseDeclaration(section: Section, report: Report): void {
  section.description = descriptionOf(section);
  section.sql = sqlOf(section);
  for (const directive of section.directives) {
    const isField = directive.name === "param" || directive.name === "field";
    const field = isField ? parseField(directive, section.source, report) : undefined;
    if (field) section.fields.push(field);
  }
  warnOfWrappedFields(section, report);
}

function descriptionOf({ lines, source }: Section): string {
  const prose: string[] = [];
  for (const line of lines) {
    if (line.kind === "text") prose.push(unescapeLine(source.slice(line)).trimEnd());
    else if (line.kind === "blank" && prose.at(-1)) prose.push("");
  }
  const margin = prose.reduce((least, text) => (text ? Math.min(least, text.search(/\S/)) : least), Infinity);
  return prose
    .map((text) => text.slice(margin))
    .join("\n")
    .trimEnd();
}

function sqlOf({ lines, source }: Section): Word | undefined {
  const first = lines.findIndex((line) => line.kind === "sql");
  if (first < 0) return undefined;
  // Other lines become spaces, so an offset in the query is still an offset in the file.
  const texts = lines
    .slice(first)
    .map((line) => (line.kind === "sql" ? source.slice(line) : " ".repeat(line.end - line.start)));
  return wordAt(lines[first]!.start, texts.join("\n").trimEnd());
}
