// Completion reads the line up to the cursor as text, since what is being typed seldom parses yet.
import { MarkupKind, type CompletionItem } from "vscode-languageserver";
import { inlinePackages } from "../../analysis/query-lookup.ts";
import { directiveNamed, directivesNamed, type Directive } from "../../syntax/ast.ts";
import { namesOf } from "../../syntax/words.ts";
import { rangeOf, touches } from "../positions.ts";
import { pathParameters } from "../queries.ts";
import { sectionAt, type AfView, type QueryFileView, type View } from "../view.ts";
import { completeArgument } from "./arguments.ts";
import type { Completion, Cursor } from "./choices.ts";
import { completeDirective } from "./directives.ts";
import { completeSql } from "./sql.ts";
import { completeTag } from "./tags.ts";
import { completeTestArgument } from "./tests.ts";

export const triggerCharacters = [".", "!", "?", "*", "/", "(", "]", ":", "@", " "];

/** No name is longer, and it bounds the work on a very long line. */
const lookBehind = 500;

const nothing: Completion = { typed: "", choices: [] };

export function completionsAt(view: View, offset: number): CompletionItem[] {
  const { typed, choices } = ("file" in view ? complete(view, offset) : completeInQueryFile(view, offset)) ?? nothing;
  const range = rangeOf(view.source.at({ start: offset - typed.length, end: offset }));
  const unique = new Map(choices.map((choice) => [choice.label, choice]));
  return Array.from(unique.values(), ({ label, kind, detail, documentation }) => ({
    label,
    kind,
    textEdit: { range, newText: label },
    ...(detail && { detail }),
    ...(documentation && { documentation: { kind: MarkupKind.Markdown, value: documentation } }),
  }));
}

function completeInQueryFile({ source, queryFile, sql }: QueryFileView, offset: number): Completion {
  const query = queryFile.queries.findLast(({ body }) => body.start <= offset);
  return completeSql(query?.body ?? source.at({ start: offset, end: offset }), offset, sql.tables, []);
}

function completeInlineSql({ view, section, offset }: Cursor, directive: Directive): Completion {
  const [sql] = inlinePackages(view.source, view.directory.environment.sql);
  const auth = directivesNamed(section, "auth").flatMap(({ argument }) => namesOf(argument));
  const names = [...auth, ...section.fields.map(({ name }) => name), ...pathParameters(section)].map(
    ({ text }) => text,
  );
  return completeSql(view.source.at({ start: directive.end, end: section.end }), offset, sql?.tables ?? [], names);
}

function complete(view: AfView, offset: number): Completion | undefined {
  const { source } = view;
  const lineStart = source.line(source.position(offset).line).start;
  const before = source.text.slice(Math.max(lineStart, offset - lookBehind), offset);
  const section = sectionAt(view, offset);
  if (!section) return undefined;
  if (/^\s*\.\p{L}*$/u.test(before)) {
    // A line that reads as a header so far may yet become a directive of the section above.
    return completeDirective({ view, section: sectionAt(view, lineStart - 1) ?? section, offset }, before.trimStart());
  }
  const cursor = { view, section, offset };
  const line = [section.header, ...section.lines].find((candidate) => candidate && touches(candidate, offset));
  if (line?.kind === "directive") {
    const argument = source.text.slice(line.keyword.end, offset);
    if (argument.length > lookBehind) return undefined;
    return (section.kind === "test" ? completeTestArgument : completeArgument)(cursor, line, argument.trimStart());
  }
  const sql = directiveNamed(section, "sql");
  if (sql && sql.end < offset) return completeInlineSql(cursor, sql);
  return line?.kind === "text" && section.kind === "title" ? completeTag(cursor, before) : undefined;
}
