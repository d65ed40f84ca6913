import type { Command } from "commander";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import { discover, isSelected } from "../project/discover.ts";
import { rewriteText } from "../project/files.ts";
import { diffOf } from "../project/findings.ts";
import { afPathsIn, parseFile } from "../project/load.ts";
import { format } from "../syntax/format.ts";
import { nothingFound, patternsOf, takePaths, type PathOptions } from "./paths.ts";
import { examples, printDiagnostics, showPath } from "./terminal.ts";

export function define(command: Command): void {
  takePaths(command)
    .description("Show how formatting would change .af files, or apply it")
    .option("-w, --write", "rewrite the files")
    .addHelpText("after", examples("af fmt --write"))
    .action(async (paths: string[], options: PathOptions & { write?: boolean }) => {
      const patterns = patternsOf(paths, options);
      const folders = await discover(patterns);
      const files = folders
        .flatMap((folder) => afPathsIn(folder).filter((path) => isSelected(folder, path)))
        .map(parseFile);
      if (files.length === 0) throw await nothingFound(patterns);

      for (const file of files.filter(({ diagnostics }) => !hasErrors(diagnostics))) {
        const { path, text } = file.source;
        const formatted = format(file);
        if (formatted === text) continue;
        if (options.write) rewriteText(path, formatted);
        console.log(
          options.write ? `formatted ${showPath(path)}` : (diffOf(showPath(path), text, formatted) ?? showPath(path)),
        );
      }
      await printDiagnostics(files.flatMap(({ diagnostics }) => (hasErrors(diagnostics) ? diagnostics : [])));
    });
}
