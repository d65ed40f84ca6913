// The folders in which coding agents look for a repository's skills.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Config } from "../project/config.ts";
import { ancestorsOf, findUp, relativePath } from "../project/files.ts";
import { saveSettings } from "../project/json-files.ts";
import { skillNames, skillPath } from "./skills.ts";

/** Those that `--dir` has named, and the usual ones unless they were passed over then. */
export function skillFolders(config: Config): string[] {
  const top = repositoryOf(config);
  const recorded = (config.settings.skills ?? []).map((folder) => resolve(config.root, folder));
  const usual = [join(top, ".agents/skills")];
  if (existsSync(join(top, ".claude"))) usual.push(join(top, ".claude/skills"));
  return [...recorded, ...usual.filter((folder) => recorded.length === 0 || holdsSkill(folder))];
}

export function hasSkills(config: Config): boolean {
  return skillFolders(config).some(holdsSkill);
}

/** Notes folders in agentflow.json, so that an upgrade finds them. One outside the repository is not its business. */
export async function recordFolders(config: Config, folders: readonly string[]): Promise<void> {
  const isInside = (path: string) => !path.startsWith("../") && !isAbsolute(path);
  const recorded = config.settings.skills ?? [];
  const added = folders
    .filter((folder) => isInside(relativePath(repositoryOf(config), folder)))
    .map((folder) => relativePath(config.root, folder) || ".")
    .filter((folder) => !recorded.includes(folder));
  if (added.length > 0) await saveSettings(config, { skills: [...new Set([...recorded, ...added])] });
}

/** Whether two paths lead to one place, through links or not. */
export function isSamePlace(a: string, b: string): boolean {
  const [first, second] = [a, b].map((path) => {
    const existing = ancestorsOf(path).find(existsSync)!;
    return join(realpathSync(existing), relative(existing, path));
  });
  return first === second;
}

function holdsSkill(folder: string): boolean {
  return skillNames.some((name) => existsSync(skillPath(folder, name)));
}

/** A home folder may be a repository too, but what is installed there holds for every project. */
function repositoryOf({ root }: Config): string {
  const git = findUp(".git", root);
  return git && dirname(git) !== homedir() ? dirname(git) : root;
}
