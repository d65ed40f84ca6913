// The options that say which model and tools a command works with. `af --help` loads this, so it imports little.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../project/errors.ts";
import type { ToolSources } from "../workbench/toolbox.ts";

export interface WorkbenchOptions {
  baseUrl?: string;
  tools?: string;
  seed?: string;
  role?: string;
}

export const modelHelp = "anthropic/<id>, openai/<id>, openai-chat/<id>, gemini/<id>, or a module that exports a model";

export function takeWorkbenchOptions(command: Command): Command {
  return command
    .option("--base-url <url>", "where the provider's API is")
    .option("--tools <module>", "a module that exports the hand-written tools")
    .option("--seed <file>", "SQL to run on the embedded database, after the migrations")
    .option("--role <role>", "the Postgres role that SQL runs as");
}

export async function toolSourcesOf({ tools, seed, role }: WorkbenchOptions): Promise<ToolSources> {
  // Found at first use, a wrong path would pass unnoticed whenever stubs answer.
  const missing = [tools, seed].find((path) => path !== undefined && !existsSync(path));
  if (missing !== undefined) throw new UserError(`${missing}: no such file`);
  const { Databases } = await import("../workbench/databases.ts");
  return { databases: new Databases(), toolsModule: tools && resolve(tools), seed: seed && resolve(seed), role };
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Ends the process once its output is written, since a user's module may hold a pool or a timer open. */
export async function exitAfter(work: Promise<void>): Promise<void> {
  try {
    await work;
  } finally {
    // The delay lets a failure be reported first.
    setTimeout(() => process.stderr.write("", () => process.stdout.write("", () => process.exit())), 100).unref();
  }
}
