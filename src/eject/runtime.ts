// The runtime's sources, as this version of the package ships them. A file is named by its path: `tool/errors.ts`.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { looksGenerated } from "../emit/header.ts";
import { configName } from "../project/config.ts";
import { packageRoot } from "../project/package.ts";
import { normalised } from "../syntax/source.ts";
import { importsOf } from "./imports.ts";

const sources = join(packageRoot, "runtime");
const names = globSync("**", { cwd: sources }).sort();

/** What `import "agentflow"` gives. It lies in no folder, and passes on the exports of some. */
export const rootIndex = "index.ts";

export const runtimeFolders = [...new Set(names.filter((name) => name !== rootIndex).map(folderOf))];

export function folderOf(name: string): string {
  return name.split("/")[0]!;
}

export function filesOf(folder: string): string[] {
  return names.filter((name) => folderOf(name) === folder);
}

/** A folder with queries is a project of its own. Its config is written to suit the copy, and its output is generated. */
export function isCopied(name: string): boolean {
  return !looksGenerated(name) && posix.basename(name) !== configName;
}

export function sourceOf(name: string): string {
  return normalised(readFileSync(join(sources, name), "utf8"));
}

/** The file that a relative import in the runtime's own sources names. */
export function fileImportedBy(name: string, specifier: string): string | undefined {
  return specifier.startsWith(".") ? posix.join(posix.dirname(name), specifier) : undefined;
}

/** The file behind `agentflow` or `agentflow/folder`. */
export function fileExportedAs(specifier: string): string | undefined {
  const [first, ...rest] = specifier.split("/");
  const name = [...rest, "index.ts"].join("/");
  return first === "agentflow" && names.includes(name) ? name : undefined;
}

export function exportNameOf(name: string): string {
  return name === rootIndex ? "agentflow" : `agentflow/${folderOf(name)}`;
}

function foldersImportedBy(name: string): string[] {
  return importsOf(name, sourceOf(name))
    .flatMap((specifier) => fileImportedBy(name, specifier) ?? [])
    .map(folderOf);
}

export const rootFolders = foldersImportedBy(rootIndex);

/** The folders that someone gets who imports this index. */
export function foldersBehind(index: string): string[] {
  return index === rootIndex ? rootFolders : [folderOf(index)];
}

/** These folders and all that they import, directly or not. */
export function withDependencies(folders: Iterable<string>): string[] {
  const reached = new Set(folders);
  for (const folder of reached) {
    for (const imported of filesOf(folder).flatMap(foldersImportedBy)) reached.add(imported);
  }
  return [...reached].sort();
}
