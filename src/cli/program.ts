import { Command } from "commander";
import { UserError } from "../project/errors.ts";
import { version } from "../project/package.ts";

type Commands = Record<string, () => Promise<{ define(command: Command): void }>>;

export async function runProgram(commands: Commands): Promise<void> {
  const program = new Command("af")
    .description("Compiles .af files into typed TypeScript.")
    .version(version)
    .showHelpAfterError("Add --help for usage.");

  const requested = process.argv[2] ?? "";
  for (const name of Object.hasOwn(commands, requested) ? [requested] : Object.keys(commands)) {
    (await commands[name]!()).define(program.command(name));
  }

  // A reader such as `head` may leave before the output ends.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

  try {
    await program.parseAsync();
  } catch (error) {
    const isExplained = error instanceof UserError || (error instanceof Error && "syscall" in error);
    if (!isExplained) throw error;
    console.error(`af: ${error.message}`);
    process.exitCode = 1;
  }
}
