import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { init } from "../init/init.ts";
import { UserError } from "../project/errors.ts";
import { findUp } from "../project/files.ts";
import { commandOf, managerOf, runStep } from "../upgrade/manager.ts";
import { regenerate } from "./regenerate.ts";
import { examples, showPath } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Add a running agent to a new or existing project, overwriting nothing")
    .argument("[folder]", "the project's folder", ".")
    .option("--no-install", "do not run the package manager")
    .addHelpText("after", examples("af init", "af init my-agent"))
    .action(async (folder: string, options: { install: boolean }) => {
      const root = resolve(folder);
      if (statSync(root, { throwIfNoEntry: false })?.isFile()) throw new UserError(`${folder} is a file, not a folder`);
      const { files, addedPackages, exampleFolder, command: direct } = await init(root);
      for (const { path, outcome } of files) console.log(`${outcome} ${showPath(path)}`);

      const manager = await managerOf(root);
      const install = commandOf(manager, "install");
      const needsInstall = addedPackages || !findUp("node_modules/agentflow", root);
      try {
        if (needsInstall && options.install) await runStep(install, root);
      } finally {
        // After the install, which may bring the project's Prettier.
        await regenerate(join(root, exampleFolder));
      }

      const next = [
        ...(root === process.cwd() ? [] : [["cd", shellWord(showPath(root))]]),
        ...(needsInstall && !options.install ? [install] : []),
        direct ? commandOf(manager, "execute-local", [direct]) : commandOf(manager, "run", ["agent"]),
      ];
      console.log(`\nTo run the agent, offline on a scripted model:`);
      for (const words of next) console.log(`  ${words.join(" ")}`);
    });
}

function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
