import type { Command } from "commander";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import { analyze } from "../project/compile.ts";
import { discover } from "../project/discover.ts";
import { nothingFound, patternsOf, takePaths, type PathOptions } from "./paths.ts";
import { count, diagnosticJson, examples, printDiagnostics } from "./terminal.ts";

export function define(command: Command): void {
  takePaths(command)
    .description("Report errors and warnings, and write nothing")
    .option("--json", "print the diagnostics as JSON")
    .addHelpText("after", examples("af lint src/..."))
    .action(async (paths: string[], options: PathOptions & { json?: boolean }) => {
      const patterns = patternsOf(paths, options);
      const { files, drafts, diagnostics } = await analyze(await discover(patterns));
      const sources = new Set([...files.map(({ syntax }) => syntax.source), ...drafts.map(({ source }) => source)]);
      if (sources.size + diagnostics.length === 0) throw await nothingFound(patterns);
      if (hasErrors(diagnostics)) process.exitCode = 1;
      if (options.json) console.log(JSON.stringify(diagnostics.map(diagnosticJson), null, 2));
      else if (diagnostics.length > 0) await printDiagnostics(diagnostics);
      else console.log(`no problems in ${count(sources.size, "file")}`);
    });
}
