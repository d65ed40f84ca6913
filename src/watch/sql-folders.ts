import { dirname, resolve } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import type { Folder } from "../project/discover.ts";
import { readSqlSettings, sqlConfigPaths } from "../project/sql-config.ts";
import { roleOf } from "./roles.ts";

/** The folders in which a migration or query file for one of `folders` may appear. They need not exist yet. */
export async function sqlFoldersOf(folders: readonly Folder[]): Promise<Set<string>> {
  const searches = new Map<string, string[]>();
  const origins = new Map<string, Folder["config"]>();
  for (const { path, config } of folders) {
    for (const origin of await sqlConfigPaths(path, config, searches)) origins.set(origin, config);
  }
  const found: string[] = [];
  for (const [origin, config] of origins) {
    const patterns = (await readSqlSettings(origin, config)).flatMap(({ schema, queries }) => [...schema, ...queries]);
    found.push(dirname(origin), ...patterns.flatMap((pattern) => foldersBehind(pattern, dirname(origin))));
  }
  return new Set(found);
}

function foldersBehind(pattern: string, from: string): string[] {
  const steps = pattern.split(/[\\/]/);
  const firstGlob = steps.findIndex((step) => step !== "" && isDynamicPattern(step));
  const base = resolve(from, (firstGlob < 0 ? steps : steps.slice(0, firstGlob)).join("/"));
  if (roleOf(base) === "sql") return [dirname(base)];
  // Some tools give each migration a folder of its own.
  const inner = globSync(firstGlob < 0 ? "*" : "**", {
    cwd: base,
    onlyDirectories: true,
    ignore: ["**/node_modules/**"],
  });
  return [base, ...inner.map((name) => resolve(base, name))];
}

/** Whether a changed file or folder may change a schema or its queries. */
export function affectsSql(path: string, sqlFolders: ReadonlySet<string>): boolean {
  const role = roleOf(path);
  return role ? role === "sql" : sqlFolders.has(path) || sqlFolders.has(dirname(path));
}
