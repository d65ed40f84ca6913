import { existsSync } from "node:fs";
import type { Command } from "commander";
import { compile, type Compilation } from "../project/compile.ts";
import { discover } from "../project/discover.ts";
import { writeOutputs, type Plan } from "../project/outputs.ts";
import { nothingFound, patternsOf, takePaths, type PathOptions } from "./paths.ts";
import { count, examples, printDiagnostics, showPath } from "./terminal.ts";

export function define(command: Command): void {
  takePaths(command)
    .description("Write a TypeScript module beside each .af file")
    .option("-w, --watch", "keep running, and write again whenever a file changes")
    .addHelpText("after", examples("af gen", "af gen src/...", "af gen src/support.af", "af gen --watch"))
    .action(async (paths: string[], options: PathOptions & { watch?: boolean }) => {
      const patterns = patternsOf(withoutPromptsWord(paths, options), options);
      if (options.watch) return generateOnChange(patterns);
      const compilation = await compile(await discover(patterns));
      const { outputs, orphans, diagnostics } = compilation;
      if (outputs.length + orphans.length + diagnostics.length === 0) throw await nothingFound(patterns);
      console.log(await writeAndReport(compilation, compilation));
    });
}

async function generateOnChange(patterns: string[]): Promise<void> {
  const { watch } = await import("../watch/watch.ts");
  watch(patterns, {
    async onCompilation(compilation, changes) {
      console.log(`${await writeAndReport(compilation, changes)}; watching for changes`);
    },
    onError: (error) => console.error(`af: ${error.message}`),
  });
}

/** Writes the changes, prints the diagnostics, and returns the summary to print. */
async function writeAndReport({ outputs, diagnostics }: Compilation, changes: Plan): Promise<string> {
  const written = writeOutputs(changes);
  await printDiagnostics(diagnostics);
  return [
    ...written.map((path) => `wrote ${showPath(path)}`),
    ...changes.orphans.map((path) => `removed ${showPath(path)}`),
    `${count(written.length, "file")} written, ${outputs.length - written.length} unchanged`,
  ].join("\n");
}

/** `af gen prompts [dir]` compiles everything below `dir`. Alone, `prompts` means that folder if there is one. */
function withoutPromptsWord(paths: string[], { dir }: PathOptions): string[] {
  if (paths[0] !== "prompts") return paths;
  const rest = paths.length === 1 && dir === undefined && existsSync("prompts") ? paths : paths.slice(1);
  return rest.map((path) => (/\.(?:\.\.|af)$/i.test(path) ? path : `${path}/...`));
}
