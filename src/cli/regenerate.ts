import { compile } from "../project/compile.ts";
import { discover } from "../project/discover.ts";
import { writeOutputs } from "../project/outputs.ts";
import { printDiagnostics, showPath } from "./terminal.ts";

/** Generates everything below a folder, for a command that has changed what the output depends on. */
export async function regenerate(folder: string): Promise<void> {
  const compilation = await compile(await discover(["./..."], folder));
  for (const path of writeOutputs(compilation)) console.log(`wrote ${showPath(path)}`);
  await printDiagnostics(compilation.diagnostics);
}
