// Turns the paths of a `schema` or `queries` setting into files, in the order that migration tools run them.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "./errors.ts";
import { readSource } from "./files.ts";

/** The Go agentflow wrote these for sqlc to read. Their queries are those under `.sql`. */
const isExtracted = (path: string) => path.endsWith("_af.sql");

const isSqlFile = (name: string) => /^[^.].*\.sql$/i.test(name) && !isExtracted(name);

/** As golang-migrate, yoyo, Postgrator and Flyway name the file that takes a migration back. */
const undoName = /(?:^|\.)(?:down|rollback)\.sql$|^\d+\.undo\.|^U\d[\d._]*__/i;

/** `3_down.sql` undoes `3_up.sql` or `3.sql`. Without either, it may be a name such as `3_drill_down.sql`. */
function undoesSibling(path: string): boolean {
  const [, stem, separator] = /^(.*)([-_])(?:down|undo|rollback)\.sql$/i.exec(path) ?? [];
  return stem !== undefined && [`${stem}${separator}up.sql`, `${stem}.sql`].some(existsSync);
}

function isMigration(path: string): boolean {
  const name = basename(path);
  return name.toLowerCase() !== "seed.sql" && !undoName.test(name) && !undoesSibling(path);
}

/** `2_b` before `10_a`. */
function inNumericOrder(paths: string[]): string[] {
  const keyOf = (path: string) => path.replace(/\d+/g, (digits) => digits.padStart(30, "0"));
  return paths
    .map((path) => [keyOf(path), path] as const)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, path]) => path);
}

function sqlFilesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter(isSqlFile)
    .map((name) => join(folder, name));
}

function migrationsIn(folder: string): string[] {
  const journal = join(folder, "meta/_journal.json");
  if (existsSync(journal)) return drizzleMigrations(journal, folder);
  const inFolders = readdirSync(folder).flatMap((name) =>
    ["migration.sql", "up.sql"].map((file) => join(folder, name, file)),
  );
  return inNumericOrder([...sqlFilesIn(folder), ...inFolders.filter(existsSync)].filter(isMigration));
}

function drizzleMigrations(journal: string, folder: string): string[] {
  let paths: string[];
  try {
    paths = JSON.parse(readSource(journal).source.text).entries.map(({ tag }: { tag: string }) =>
      join(folder, `${tag}.sql`),
    );
  } catch (error) {
    throw new UserError(`${journal} cannot be read: ${(error as Error).message}`);
  }
  const missing = paths.find((path) => !existsSync(path));
  if (missing) throw new UserError(`${journal} lists ${missing}, which does not exist`);
  return paths;
}

async function expand(
  patterns: string[],
  origin: string,
  filesIn: (folder: string) => string[],
  takesMatch: (path: string) => boolean,
): Promise<string[]> {
  const found: string[] = [];
  for (const pattern of patterns.filter((written) => !isExtracted(written))) {
    const path = resolve(dirname(origin), pattern);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats) found.push(...(stats.isDirectory() ? filesIn(path) : [path]));
    else {
      const { globSync, isDynamicPattern } = await import("tinyglobby");
      if (!isDynamicPattern(pattern)) throw new UserError(`${origin}: "${pattern}" does not exist`);
      const matches = globSync(pattern, { cwd: dirname(origin), ignore: ["**/node_modules/**"] }).map((match) =>
        resolve(dirname(origin), match),
      );
      found.push(...inNumericOrder(matches.filter((match) => isSqlFile(basename(match)) && takesMatch(match))));
    }
  }
  return [...new Set(found)];
}

export function schemaPaths(patterns: string[], origin: string): Promise<string[]> {
  return expand(patterns, origin, migrationsIn, isMigration);
}

export function queryPaths(patterns: string[], origin: string): Promise<string[]> {
  return expand(
    patterns,
    origin,
    (folder) => inNumericOrder(sqlFilesIn(folder)),
    () => true,
  );
}

/** The folders that `queries` leads to, whether or not they hold a query file. */
export function queryFolders(patterns: string[], origin: string): string[] {
  const paths = patterns.map((pattern) => resolve(dirname(origin), pattern));
  return paths.map((path) => (/\.sql$|\*$/i.test(path) ? dirname(path) : path));
}
