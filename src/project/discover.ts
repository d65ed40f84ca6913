// Turns command-line paths into the folders to compile.
import { accessSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { configName, ejectedFolders, findConfig, type Config } from "./config.ts";
import { UserError } from "./errors.ts";
import { inheritedRules, isIgnored, withRulesOf, type IgnoreRules } from "./gitignore.ts";

export interface Folder {
  path: string;
  /** The names of its files, sorted, without hidden ones. */
  fileNames: string[];
  config: Config | undefined;
  /** The files that were asked for by name, when the whole folder was not. */
  only?: Set<string> | undefined;
}

const skippedFolder = /^[._]|^(?:node_modules|vendor|testdata)$/;

export function isAfFile(name: string): boolean {
  return /\.af$/i.test(name);
}

export function isSelected(folder: Folder, path: string): boolean {
  return folder.only?.has(basename(path)) ?? true;
}

/** `dir` is one folder, `dir/...` also those below it, and a file is itself. */
export async function discover(patterns: readonly string[], cwd = process.cwd()): Promise<Folder[]> {
  const found = new Map<string, Folder>();
  for (const pattern of patterns) {
    const base = pattern.replace(/(^|[\\/])\.\.\.[\\/]?$/, "$1");
    const path = resolve(cwd, base);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new UserError(`${pattern}: no such file or folder`);
    if (!stats.isDirectory()) {
      if (!/\.(?:af|sql)$/i.test(path)) throw new UserError(`${pattern}: not a .af file, a query file or a folder`);
      const folder = found.get(dirname(path)) ?? { ...(await openFolder(dirname(path))), only: new Set<string>() };
      folder.only?.add(basename(path));
      found.set(folder.path, folder);
    } else if (base === pattern) {
      found.set(path, await openFolder(path));
    } else {
      await walk(path, await findConfig(path), await inheritedRules(path), found);
    }
  }
  return [...found.values()];
}

export async function openFolder(path: string): Promise<Folder> {
  return { path, fileNames: listFolder(path).fileNames, config: await findConfig(path) };
}

async function walk(
  path: string,
  outerConfig: Config | undefined,
  outerRules: IgnoreRules,
  found: Map<string, Folder>,
): Promise<void> {
  const { fileNames, folderNames } = listFolder(path);
  const config = outerConfig?.root !== path && fileNames.includes(configName) ? await findConfig(path) : outerConfig;
  found.set(path, { path, fileNames, config });

  const names = folderNames.filter((name) => !skippedFolder.test(name));
  const rules = names.length > 0 ? await withRulesOf(path, outerRules) : outerRules;
  const ejected = new Set(ejectedFolders(config).values());
  for (const inner of names.map((name) => join(path, name))) {
    if (!ejected.has(inner) && !isIgnored(inner, rules) && canEnter(inner)) await walk(inner, config, rules, found);
  }
}

/** A container's data folder, for one, often belongs to another user. */
function canEnter(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Links to files count as files. Links to folders are not followed, so a walk cannot loop. */
export function listFolder(path: string): { fileNames: string[]; folderNames: string[] } {
  const fileNames: string[] = [];
  const folderNames: string[] = [];
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.name.startsWith(".")) continue;
    const entryPath = join(path, entry.name);
    const target = entry.isSymbolicLink() && existsSync(entryPath) ? statSync(entryPath) : entry;
    if (entry.isDirectory()) folderNames.push(entry.name);
    else if (target.isFile()) fileNames.push(entry.name);
  }
  return { fileNames: fileNames.sort(), folderNames: folderNames.sort() };
}
