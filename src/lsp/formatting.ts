import type { TextEdit } from "vscode-languageserver";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import { format } from "../syntax/format.ts";
import { DocumentSource, rangeOf } from "./positions.ts";
import type { AfView } from "./view.ts";

/** As `af fmt`, which keeps line ends and leaves a file with syntax errors alone. */
export function formattingEdits({ source, file: { syntax } }: AfView): TextEdit[] {
  if (!(source instanceof DocumentSource) || hasErrors(syntax.diagnostics)) return [];
  const formatted = format(syntax);
  if (formatted === source.text) return [];
  const range = rangeOf(source.at({ start: 0, end: source.text.length }));
  return [{ range, newText: formatted.replaceAll("\n", source.lineEnd) }];
}
