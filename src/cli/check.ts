import type { Command } from "commander";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { compile } from "../project/compile.ts";
import { discover } from "../project/discover.ts";
import { findingsOf } from "../project/findings.ts";
import { nothingFound, patternsOf, takePaths, type PathOptions } from "./paths.ts";
import { diagnosticJson, examples, printDiagnostics, showPath } from "./terminal.ts";

interface Options extends PathOptions {
  json?: boolean;
  ignoreVersion?: boolean;
}

export function define(command: Command): void {
  takePaths(command)
    .description("Fail if generated code is out of date, or a source is unformatted or has errors")
    .option("--json", "print the report as JSON")
    .option("--ignore-version", "accept generated files that differ only in their af version")
    .addHelpText("after", examples("af check", "af check src/... --json"))
    .action(check);
}

async function check(paths: string[], options: Options): Promise<void> {
  const patterns = patternsOf(paths, options);
  const compilation = await compile(await discover(patterns));
  const { files, outputs, diagnostics } = compilation;
  const findings = findingsOf(compilation, options.ignoreVersion ?? false, showPath);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const unformatted = findings.filter(({ kind }) => kind === "unformatted").length;
  const counts = {
    checked: new Set([...files.map(({ syntax }) => syntax.source), ...outputs.map(({ source }) => source)]).size,
    drift: findings.length - unformatted,
    unformatted,
    lint_errors: errors.filter(isLint).length,
    gen_errors: errors.filter((error) => !isLint(error)).length,
  };
  const ok = counts.checked > 0 && findings.length + errors.length === 0;

  if (options.json) {
    console.log(JSON.stringify({ ok, ...counts, findings, diagnostics: diagnostics.map(diagnosticJson) }, null, 2));
  } else {
    await printDiagnostics(diagnostics);
    for (const { kind, file, message, diff } of findings)
      console.log(`${kind}: ${file}: ${message}${diff ? `\n${diff}` : ""}`);
    console.log([ok ? "ok" : "FAIL", ...Object.entries(counts).map(([name, amount]) => `${name}=${amount}`)].join(" "));
  }
  if (counts.checked + errors.length === 0) throw await nothingFound(patterns);
  if (!ok) process.exitCode = 1;
}

/** Codes below AF200 are about how a file is written; the rest, about what it declares. */
function isLint({ code }: Diagnostic): boolean {
  return code < "AF200";
}
