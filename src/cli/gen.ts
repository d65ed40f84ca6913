import { existsSync } from "node:fs";
import type { Command } from "commander";
import { compile } from "../project/compile.ts";
import { discover } from "../project/discover.ts";
import { writeOutputs } from "../project/outputs.ts";
import { nothingFound, patternsOf, takePaths, type PathOptions } from "./paths.ts";
import { count, examples, printDiagnostics, showPath } from "./terminal.ts";

export function define(command: Command): void {
  takePaths(command)
    .description("Write a TypeScript module beside each .af file")
    .addHelpText("after", examples("af gen", "af gen src/...", "af gen src/support.af"))
    .action(async (paths: string[], options: PathOptions) => {
      const patterns = patternsOf(withoutPromptsWord(paths, options), options);
      const compilation = await compile(await discover(patterns));
      const { outputs, orphans, diagnostics } = compilation;
      if (outputs.length + orphans.length + diagnostics.length === 0) throw await nothingFound(patterns);

      const written = writeOutputs(compilation);
      await printDiagnostics(diagnostics);
      const changes = [
        ...written.map((path) => `wrote ${showPath(path)}`),
        ...orphans.map((path) => `removed ${showPath(path)}`),
      ];
      console.log(
        [...changes, `${count(written.length, "file")} written, ${outputs.length - written.length} unchanged`].join(
          "\n",
        ),
      );
    });
}

/** `af gen prompts [dir]` compiles everything below `dir`. Alone, `prompts` means that folder if there is one. */
function withoutPromptsWord(paths: string[], { dir }: PathOptions): string[] {
  if (paths[0] !== "prompts") return paths;
  const rest = paths.length === 1 && dir === undefined && existsSync("prompts") ? paths : paths.slice(1);
  return rest.map((path) => (/\.(?:\.\.|af)$/i.test(path) ? path : `${path}/...`));
}
