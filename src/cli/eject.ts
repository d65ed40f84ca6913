import { sep } from "node:path";
import type { Command } from "commander";
import type { EjectOptions, Ejection } from "../eject/eject.ts";
import { originalsName } from "../eject/originals.ts";
import type { Change } from "../eject/update.ts";
import { configName } from "../project/config.ts";
import { UserError } from "../project/errors.ts";
import { version } from "../project/package.ts";
import { commandOf, managerOf } from "../upgrade/manager.ts";
import { regenerate } from "./regenerate.ts";
import { count, examples, showPath } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Copy runtime folders into the project, or upgrade the copies and keep your edits")
    .argument("[folders...]", "such as tool or anthropic (default: those ejected, or what generated code imports)")
    .option("-d, --dir <folder>", "where new copies go (default: beside the others, or src/agentflow)")
    .option("--all", "every folder that the project imports, directly or through another")
    .option("--force", "replace edited files instead of merging")
    .addHelpText("after", examples("af eject", "af eject anthropic model", "af eject --all --dir lib/agentflow"))
    .action(async (folders: string[], options: EjectOptions) => {
      // It parses the runtime as it loads, which `af --help` need not wait for.
      const { eject } = await import("../eject/eject.ts");
      const ejection = await eject(folders, options, process.cwd());
      const { root, added, changes } = ejection;
      for (const [folder, path] of added) console.log(`ejected ${folder} to ${showPath(path)}`);
      for (const change of changes) {
        const isImplied =
          change.outcome === "added" && [...added.values()].some((path) => change.path.startsWith(path + sep));
        if (change.outcome !== "unchanged" && !isImplied) console.log(describe(change));
      }
      for (const path of ejection.redirected) console.log(`updated the imports of ${showPath(path)}`);
      const conflicts = changes.filter(({ outcome }) => outcome === "conflict");
      const ready = ejection.innerProjects.filter(
        (folder) => !conflicts.some(({ path }) => path.startsWith(folder + sep)),
      );
      for (const folder of [...ready, ...(added.size > 0 ? [root] : [])]) await regenerate(folder);
      for (const note of await notesOn(ejection)) console.log(note);

      if (conflicts.length > 0) {
        throw new UserError(
          `conflicts in ${count(conflicts.length, "file")}; resolve the markers, then run the command again`,
        );
      }
      const current = changes.filter(({ outcome }) => !["removed", "left behind", "set aside"].includes(outcome));
      console.log(`${count(current.length, "file")} at af ${version}`);
    });
}

function describe({ path, outcome }: Change): string {
  const file = showPath(path);
  if (outcome === "left behind") return `kept ${file}, which af ${version} no longer has`;
  if (outcome === "set aside") return `kept ${file}, which has no original to merge with; compare ${file}.af-new`;
  return outcome === "conflict" ? `conflict in ${file}` : `${outcome} ${file}`;
}

async function notesOn({ root, added, notRedirected, packaged, missingPackages }: Ejection): Promise<string[]> {
  const notes = notRedirected.map((path) => `${showPath(path)} still imports the package, and not your copy.`);
  if (missingPackages.length > 0) {
    const install = commandOf(await managerOf(root), "add", missingPackages).join(" ");
    notes.push(`The copies use packages that package.json does not list: ${install}`);
  }
  if (added.size > 0 && packaged.length > 0) notes.push(`The copies import ${packaged.join(", ")} from the package.`);
  if (added.size > 0) notes.push(`Commit the copies along with ${configName} and ${originalsName}.`);
  return notes;
}
