#!/usr/bin/env node
import { Command } from "commander";
import { UserError } from "../project/errors.ts";
import { version } from "../project/package.ts";

/** Each command's file is loaded only when it runs or its help is shown. */
const commands: Record<string, () => Promise<{ define(command: Command): void }>> = {
  init: () => import("./init.ts"),
  gen: () => import("./gen.ts"),
  check: () => import("./check.ts"),
  lint: () => import("./lint.ts"),
  fmt: () => import("./fmt.ts"),
  run: () => import("./run.ts"),
  test: () => import("./test.ts"),
  dev: () => import("./dev.ts"),
  openapi: () => import("./openapi.ts"),
  mcp: () => import("./mcp.ts"),
  lsp: () => import("./lsp.ts"),
  eject: () => import("./eject.ts"),
  upgrade: () => import("./upgrade.ts"),
  skills: () => import("./skills.ts"),
  survey: () => import("./survey.ts"),
};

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
