import * as lsp from "vscode-languageserver";
import { runsQuery } from "../analysis/query-lookup.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { quote } from "../diagnostics/words.ts";
import { linkTo, rangeOf, uriOf } from "./positions.ts";
import type { View } from "./view.ts";

export function diagnosticsOf(view: View): lsp.Diagnostic[] {
  return [...view.diagnostics.map(toLspDiagnostic), ...schemaNotice(view)];
}

/** A broken migration leaves queries unchecked, which must not look as if they were right. */
function schemaNotice(view: View): lsp.Diagnostic[] {
  const [problem] = view.directory.environment.sql.flatMap((sql) => sql.diagnostics);
  const query = "file" in view ? view.file.syntax.sections.find(runsQuery)?.name : view.queryFile.queries[0]?.location;
  if (!problem || !query) return [];
  const notice: lsp.Diagnostic = {
    range: rangeOf(view.source.at(query)),
    severity: lsp.DiagnosticSeverity.Warning,
    source: "af",
    message: `queries are not checked while ${problem.location.source.name} has an error`,
    relatedInformation: [{ location: linkTo(problem.location), message: problem.message }],
  };
  return [notice];
}

/** What stops `af gen` but has no place in the file, such as a broken config. */
export function failureDiagnostic({ message }: Error): lsp.Diagnostic {
  return { range: lsp.Range.create(0, 0, 0, 0), severity: lsp.DiagnosticSeverity.Error, source: "af", message };
}

export function toLspDiagnostic({ code, severity, message, hint, location, related }: Diagnostic): lsp.Diagnostic {
  return {
    range: rangeOf(location),
    severity: severity === "error" ? lsp.DiagnosticSeverity.Error : lsp.DiagnosticSeverity.Warning,
    code,
    source: "af",
    message: `${message}\n${hint}`,
    ...(related && { relatedInformation: [{ location: linkTo(related.location), message: related.label }] }),
  };
}

export function quickFixes({ source, diagnostics }: View, { range }: lsp.CodeActionParams): lsp.CodeAction[] {
  const selection = { start: source.offset(range.start), end: source.offset(range.end) };
  return diagnostics.flatMap((diagnostic) => {
    const { fix, location } = diagnostic;
    if (fix === undefined || location.end < selection.start || location.start > selection.end) return [];
    return {
      title: `Change to ${quote(fix)}`,
      kind: lsp.CodeActionKind.QuickFix,
      isPreferred: true,
      diagnostics: [toLspDiagnostic(diagnostic)],
      edit: { changes: { [uriOf(location.source)]: [{ range: rangeOf(location), newText: fix }] } },
    };
  });
}
