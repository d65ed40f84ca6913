import { styleText } from "node:util";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { relativePath } from "../project/files.ts";

export function showPath(path: string): string {
  return relativePath(process.cwd(), path) || ".";
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function examples(...lines: string[]): string {
  return `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && stream.hasColors();
}

export function paint(stream: NodeJS.WriteStream, style: Parameters<typeof styleText>[0], text: string): string {
  return hasColour(stream) ? styleText(style, text, { validateStream: false }) : text;
}

const maxShown = 200;

/** Prints diagnostics to standard error, and fails the command if any is an error. */
export async function printDiagnostics(diagnostics: readonly Diagnostic[]): Promise<void> {
  if (diagnostics.length === 0) return;
  const { renderDiagnostic } = await import("../diagnostics/render.ts");
  const options = { showPath, colour: hasColour(process.stderr) };
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const shown = (diagnostics.length > maxShown && errors.length > 0 ? errors : diagnostics).slice(0, maxShown);
  const rest = shown.length < diagnostics.length ? `; ${shown.length} shown, and af lint --json lists all` : "";
  const summary = `${count(errors.length, "error")}, ${count(diagnostics.length - errors.length, "warning")}${rest}`;
  console.error([...shown.map((diagnostic) => renderDiagnostic(diagnostic, options)), summary].join("\n\n"));
  if (errors.length > 0) process.exitCode = 1;
}

/** A diagnostic for `--json`. Lines and columns count from 1. */
export function diagnosticJson({ code, severity, message, hint, location: { source, start } }: Diagnostic) {
  const { line, character } = source.position(start);
  return { file: showPath(source.path), line: line + 1, column: character + 1, severity, code, message, hint };
}
