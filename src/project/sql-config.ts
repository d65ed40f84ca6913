// Which schema and query files a folder has, from agentflow.json or sqlc's config.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Int8Form } from "../analysis/sql-shape.ts";
import { closest } from "../diagnostics/suggest.ts";
import { configName, type Config } from "./config.ts";
import { UserError } from "./errors.ts";
import { ancestorsOf, findUp, readSource, withSlashes } from "./files.ts";

export interface SqlSettings {
  name: string;
  /** The file that says so. Its paths are relative to it. */
  origin: string;
  schema: string[];
  queries: string[];
  int8: Int8Form;
}

export const sqlcNames = ["sqlc.yaml", "sqlc.yml", "sqlc.json"];

/** agentflow.json if it names a schema, or else the nearest sqlc config, or else all of the project's. */
export async function sqlConfigPaths(
  folder: string,
  config: Config | undefined,
  found: Map<string, string[]>,
): Promise<string[]> {
  const { schema, queries } = config?.settings.sql ?? {};
  if (schema !== undefined || queries !== undefined) return [join(config!.root, configName)];
  const nearest = ancestorsOf(folder)
    .flatMap((ancestor) => sqlcNames.map((name) => join(ancestor, name)))
    .find(existsSync);
  if (nearest) return [nearest];

  const root = dirname(findUp("package.json", folder) ?? join(folder, "package.json"));
  if (!found.has(root)) {
    const { globSync } = await import("tinyglobby");
    const ignore = ["**/{node_modules,vendor,testdata,_*}/**"];
    found.set(
      root,
      globSync(`**/{${sqlcNames.join()}}`, { cwd: root, absolute: true, ignore, followSymbolicLinks: false }).sort(),
    );
  }
  return found.get(root)!;
}

interface SqlcEntry {
  engine?: string;
  schema?: unknown;
  queries?: unknown;
  name?: string;
  path?: string;
  gen?: Record<string, { package?: string; out?: string } | null>;
  codegen?: { out?: string; options?: { package?: string } }[];
}

export async function readSqlSettings(origin: string, config: Config | undefined): Promise<SqlSettings[]> {
  const own = config?.settings.sql;
  const entries: SqlcEntry[] =
    basename(origin) === configName ? [{ schema: own!.schema, queries: own!.queries }] : await readSqlc(origin);
  const paths = (value: unknown, key: string): string[] => {
    const list = [value].flat();
    if (list.every((path) => typeof path === "string")) return list.map(withSlashes);
    throw new UserError(`${origin}: "${key}" must name a file, a folder, a glob or a list of them`);
  };
  return entries.map((entry) => ({
    name: packageName(entry),
    origin,
    schema: paths(entry.schema, "schema"),
    queries: paths(entry.queries ?? [], "queries"),
    int8: own?.int8 ?? "number",
  }));
}

async function readSqlc(path: string): Promise<SqlcEntry[]> {
  // JSON is YAML too.
  const { parse } = await import("yaml");
  let entries: unknown;
  try {
    const sqlc = parse(readSource(path).source.text, { merge: true });
    entries = sqlc?.sql ?? sqlc?.packages;
  } catch (error) {
    throw new UserError(`${path} cannot be read: ${(error as Error).message}`);
  }
  if (!Array.isArray(entries))
    throw new UserError(`${path} has no list under "sql" (version 2) or "packages" (version 1)`);
  return entries.filter((entry: SqlcEntry | null) => entry && isPostgres(entry, path));
}

/** A misspelt engine must not pass for another database's, whose entries are skipped. */
function isPostgres({ engine }: SqlcEntry, path: string): boolean {
  const name = String(engine ?? "postgresql").toLowerCase();
  const meant = closest(name, ["postgresql"]);
  if (meant && meant !== name) throw new UserError(`${path}: unknown engine "${engine}"; did you mean "${meant}"?`);
  return name === "postgresql";
}

function packageName({ name, path, gen, codegen }: SqlcEntry): string {
  const [language] = Object.values(gen ?? {});
  const plugin = codegen?.[0];
  const output = path ?? language?.out ?? plugin?.out ?? "db";
  return String(language?.package ?? plugin?.options?.package ?? name ?? basename(String(output)));
}
