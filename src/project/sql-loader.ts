import { declaredInline, inlinePackages } from "../analysis/query-lookup.ts";
import { placeProblem, type QueryFile, type SqlPackage } from "../analysis/query.ts";
import { schemaKey } from "../sql/cache-key.ts";
import { queryKey, type QueryText } from "../sql/model.ts";
import { readQueryFile } from "../sql/query-file.ts";
import type { Typer } from "../sql/typer.ts";
import type { SyntaxFile } from "../syntax/ast.ts";
import type { Config } from "./config.ts";
import type { Folder } from "./discover.ts";
import { readSource } from "./files.ts";
import { cachePath, readCache, writeCache } from "./sql-cache.ts";
import { readSqlSettings, sqlConfigPaths, type SqlSettings } from "./sql-config.ts";
import { queryFolders, queryPaths, schemaPaths } from "./sql-files.ts";

/** A typer in this thread, which loads Postgres only when it is first asked something. */
export function lazyTyper(): Typer {
  let typer: Promise<Typer> | undefined;
  return {
    type: async (job) =>
      (await (typer ??= import("../sql/typer.ts").then(({ createTyper }) => createTyper()))).type(job),
    close: async () => (await typer)?.close(),
  };
}

/** A pg_dump may carry data, so a migration may be far larger than a source file. */
const maxMigrationBytes = 256 * 1024 * 1024;

/**
 * Reads each SQL config and file once. After one of them changes, make a new loader with the same typer.
 * An editor passes a `read` that knows its unsaved text.
 */
export class SqlLoader {
  readonly #typer: Typer;
  readonly #read: typeof readSource;
  readonly #searches = new Map<string, string[]>();
  readonly #configs = new Map<string, Promise<SqlPackage[]>>();
  readonly #caches = new Map<SqlPackage, { path: string; used: Set<string> }>();

  constructor(typer: Typer, read = readSource) {
    this.#typer = typer;
    this.#read = read;
  }

  /** The packages that a folder can use, with whatever typings the cache has. It never waits for Postgres. */
  async packagesFor({ path, config }: Folder): Promise<SqlPackage[]> {
    const origins = await sqlConfigPaths(path, config, this.#searches);
    for (const origin of origins) if (!this.#configs.has(origin)) this.#configs.set(origin, this.#load(origin, config));
    return (await Promise.all(origins.map((origin) => this.#configs.get(origin)!))).flat();
  }

  /** Fills in the typings of the packages' query files and of the `.sql` in `files`. True if any was missing. */
  async type(packages: readonly SqlPackage[], files: readonly SyntaxFile[]): Promise<boolean> {
    let hasAsked = false;
    for (const sql of packages) {
      const own = files.filter(({ source }) => inlinePackages(source, packages)[0] === sql);
      const inline = own.flatMap(({ sections }) =>
        sections.flatMap((section) => declaredInline(section, () => {}) ?? []),
      );
      const queries = [...sql.queryFiles.flatMap((file) => file.queries), ...inline];
      const { path, used } = this.#caches.get(sql)!;
      for (const query of queries) used.add(queryKey(query));
      const missing = queries.filter((query) => !sql.typings.has(queryKey(query)));
      if (missing.length === 0 || sql.diagnostics.length > 0) continue;
      hasAsked = true;
      if (await this.#ask(sql, missing)) writeCache(path, sql, used);
    }
    return hasAsked;
  }

  async #ask(sql: SqlPackage, queries: QueryText[]): Promise<boolean> {
    const result = await this.#typer.type({
      schema: sql.schema.map(({ path, text }) => ({ path, text })),
      queries: queries.map(({ command, text }) => ({ command, text })),
    });
    if ("problem" in result) {
      sql.diagnostics = [placeProblem(result.problem, sql.schema[result.file]!)];
      return false;
    }
    sql.tables = result.tables;
    for (const [index, typing] of result.queries.entries()) sql.typings.set(queryKey(queries[index]!), typing);
    return true;
  }

  async #load(origin: string, config: Config | undefined): Promise<SqlPackage[]> {
    const settings = await readSqlSettings(origin, config);
    return Promise.all(settings.map((one, index) => this.#loadPackage(one, cachePath(origin, index))));
  }

  async #loadPackage({ name, origin, int8, ...patterns }: SqlSettings, cache: string): Promise<SqlPackage> {
    const migrations = (await schemaPaths(patterns.schema, origin)).map((path) => this.#read(path, maxMigrationBytes));
    const schema = migrations.map(({ source }) => source);
    const queryFiles = (await queryPaths(patterns.queries, origin)).map((path) => this.#readQueries(path));
    // One folder may hold both, and a migration is no query file just for being there.
    const isMigration = ({ source, queries }: QueryFile) =>
      queries.length === 0 && schema.some(({ path }) => path === source.path);
    const sql: SqlPackage = {
      name,
      int8,
      schema,
      schemaKey: schemaKey(schema),
      queryFiles: queryFiles.filter((file) => !isMigration(file) && file.queries.length + file.diagnostics.length > 0),
      queryFolders: queryFolders(patterns.queries, origin),
      typings: new Map(),
      tables: [],
      diagnostics: migrations.flatMap(({ problem }) => problem ?? []),
    };
    readCache(cache, sql);
    this.#caches.set(sql, { path: cache, used: new Set() });
    return sql;
  }

  #readQueries(path: string): QueryFile {
    const { source, problem } = this.#read(path);
    const diagnostics = problem ? [problem] : [];
    return {
      source,
      diagnostics,
      queries: problem ? [] : readQueryFile(source, (diagnostic) => diagnostics.push(diagnostic)),
    };
  }
}
