import * as lsp from "vscode-languageserver";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { quote } from "../diagnostics/words.ts";
import type { Span } from "../syntax/source.ts";
import { linkTo, rangeOf, uriOf } from "./positions.ts";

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

export function quickFixes(diagnostics: Diagnostic[], selection: Span): lsp.CodeAction[] {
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
