import { resolve } from "node:path";
import type { Command } from "commander";
import { configOrDefault } from "../project/json-files.ts";
import { isSamePlace, recordFolders, skillFolders } from "../skills/places.ts";
import { installSkill, skillNames, skillPath, skillText } from "../skills/skills.ts";
import { examples, showPath } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description("Install or print the skills that teach coding agents to use agentflow")
    .addHelpText("after", examples("af skills install", "af skills print agentflow-migrate"));
  command
    .command("install")
    .description("Write the skills into the repository, or upgrade them")
    .option(
      "-d, --dir <folders...>",
      "where to put them (default: .agents/skills, and .claude/skills if .claude exists)",
    )
    .option("--force", "replace skills that you have edited")
    .addHelpText("after", examples("af skills install", "af skills install --dir .github/skills"))
    .action(install);
  command
    .command("print")
    .description("Write a skill to standard output")
    .argument("[name]", skillNames.join(" or "), "agentflow")
    .addHelpText("after", examples("af skills print agentflow-migrate"))
    .action((name: string) => void process.stdout.write(skillText(name)));
}

async function install({ dir, force = false }: { dir?: string[]; force?: boolean }): Promise<void> {
  const config = await configOrDefault(process.cwd());
  const folders = dir?.map((folder) => resolve(folder)) ?? skillFolders(config);
  const done: string[] = [];
  for (const folder of folders) {
    for (const name of skillNames) {
      const path = skillPath(folder, name);
      if (done.some((other) => isSamePlace(other, path))) continue;
      done.push(path);
      const outcome = installSkill(folder, name, force);
      console.log(`${outcome} ${showPath(path)}${outcome === "kept" ? ", which was edited; --force replaces it" : ""}`);
    }
  }
  if (dir) await recordFolders(config, folders);
}
