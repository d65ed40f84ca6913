// Which files and folders a compilation depends on.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { configName } from "../project/config.ts";
import { ancestorsOf } from "../project/files.ts";

/** What a file means to the compiler. */
export type Role = "af" | "typescript" | "sql" | "config";

const configFile =
  /^(?:(?:agentflow|package|tsconfig.*)\.json|sqlc\.(?:ya?ml|json)|\.gitignore|\.editorconfig|\.prettier.*|prettier\.config\..*)$/;

export function roleOf(path: string): Role | undefined {
  const name = basename(path);
  if (configFile.test(name)) return "config";
  if (name.startsWith(".")) return undefined;
  if (/\.af$/i.test(name)) return "af";
  if (/\.sql$|^_journal\.json$/i.test(name)) return "sql";
  return /\.(?:[cm]?ts|tsx)$/.test(name) ? "typescript" : undefined;
}

export function isPrettierModule(path: string): boolean {
  return /^(?:\.prettierrc|prettier\.config)\.[cm]?[jt]s$/.test(basename(path));
}

/** A folder and those above it whose configs may apply to it. */
export function withConfigFolders(folder: string): string[] {
  const ancestors = ancestorsOf(folder);
  const markers = [configName, "package.json", "tsconfig.json", ".git"];
  const top = ancestors.findLastIndex((ancestor) => markers.some((name) => existsSync(join(ancestor, name))));
  return ancestors.slice(0, Math.max(top, 0) + 1);
}
