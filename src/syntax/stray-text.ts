// Text that is legal where it stands, but was probably not meant for it.
import { wrappedField } from "../diagnostics/catalogue/fields.ts";
import { mergeConflict } from "../diagnostics/catalogue/files.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import type { Section } from "./ast.ts";
import type { Source } from "./source.ts";

export function warnOfConflict(source: Source, report: Report): void {
  if (!source.text.includes("<<<<<<< ")) return;
  // Prompts for coding agents use `<<<<<<< SEARCH` on purpose.
  const start = source.text.search(/^<{7} (?!SEARCH$|ORIGINAL$)/m);
  if (start >= 0 && source.text.includes("\n>>>>>>> ", start))
    report(mergeConflict(source.at({ start, end: start + 7 })));
}

/** An indented line continues a directive in a test, but a field has only its own line. */
export function warnOfWrappedFields({ lines, source, kind }: Section, report: Report): void {
  lines.forEach((line, index) => {
    const above = lines[index - 1];
    if (line.kind !== "text" || above?.kind !== "directive" || !["param", "field"].includes(above.name)) return;
    const indent = source.slice(line).search(/\S/);
    if (indent <= source.slice(above).search(/\S/)) return;
    const name = above.argument.text.split(/\s/, 1)[0]!;
    report(wrappedField(source.at({ start: line.start + indent, end: line.end }), name, kind));
  });
}
