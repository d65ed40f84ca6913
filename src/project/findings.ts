// What `af check` finds wrong with a compiled project.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import { withVersion } from "../emit/header.ts";
import { format } from "../syntax/format.ts";
import { normalised } from "../syntax/source.ts";
import type { Compilation } from "./compile.ts";
import { isCurrent } from "./outputs.ts";
import { version } from "./package.ts";

export interface Finding {
  kind: "drift" | "missing" | "orphan" | "unformatted";
  /** As `showPath` gives it. */
  file: string;
  message: string;
  diff?: string | undefined;
}

export function findingsOf(
  { files, outputs, orphans }: Compilation,
  ignoreVersion: boolean,
  showPath: (path: string) => string,
): Finding[] {
  const findings: Finding[] = [];
  for (const output of outputs) {
    const [file, source] = [showPath(output.path), showPath(output.source.path)];
    const existing = output.existing && ignoreVersion ? withVersion(output.existing, version) : output.existing;
    if (existing === undefined) {
      findings.push({ kind: "missing", file, message: `${source} has not been generated; run af gen` });
    } else if (!isCurrent({ ...output, existing })) {
      findings.push({
        kind: "drift",
        file,
        message: `it is not what ${source} generates; run af gen`,
        diff: diffOf(file, existing, normalised(output.text)),
      });
    }
  }
  for (const orphan of orphans)
    findings.push({ kind: "orphan", file: showPath(orphan), message: "its source is gone; run af gen" });
  for (const { syntax } of files) {
    if (hasErrors(syntax.diagnostics) || format(syntax) === syntax.source.text) continue;
    findings.push({ kind: "unformatted", file: showPath(syntax.source.path), message: "run af fmt --write" });
  }
  return findings;
}

/** A unified diff, unless the texts differ too much for one to be worth its quadratic cost. */
export function diffOf(file: string, before: string, after: string): string | undefined {
  return createTwoFilesPatch(file, file, before, after, undefined, undefined, {
    context: 3,
    maxEditLength: 2000,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
