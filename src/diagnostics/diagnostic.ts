import type { Location } from "../syntax/source.ts";

export type Severity = "error" | "warning";

export interface Wording {
  message: string;
  hint: string;
  /** Text that fixes the problem when it replaces the diagnostic's location. */
  fix?: string | undefined;
  /** Another place that explains this one, perhaps in another file. */
  related?: { location: Location; label: string } | undefined;
}

export interface Diagnostic extends Wording {
  code: string;
  severity: Severity;
  location: Location;
}

export type Report = (diagnostic: Diagnostic) => void;

/** A catalogue entry. Call sites pass a place and values, never wording. */
export interface Problem<Values extends unknown[]> {
  (location: Location, ...values: Values): Diagnostic;
  code: string;
  severity: Severity;
}

function problem(severity: Severity) {
  return <Values extends unknown[]>(code: string, word: (...values: Values) => Wording): Problem<Values> =>
    Object.assign((location: Location, ...values: Values) => ({ code, severity, location, ...word(...values) }), {
      code,
      severity,
    });
}

export const error = problem("error");
export const warning = problem("warning");

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === "error");
}
