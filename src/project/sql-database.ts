import type { EmbeddedPostgres } from "agentflow/sql";
import { resolve } from "node:path";
import { renderDiagnostic } from "../diagnostics/render.ts";
import { openSchemaDatabase } from "../sql/migrate.ts";
import { SqlMistake } from "../sql/model.ts";
import type { Source } from "../syntax/source.ts";
import { openFolder } from "./discover.ts";
import { UserError } from "./errors.ts";
import { readSource } from "./files.ts";
import { lazyTyper, SqlLoader } from "./sql-loader.ts";

export interface ProjectDatabaseOptions {
  /** A folder of the project, which decides whose migrations these are. By default, the current one. */
  cwd?: string | undefined;
  /** A file of SQL to run after the migrations. */
  seed?: string | undefined;
}

/** An embedded database in memory, with the project's migrations applied. */
export async function openProjectDatabase({ cwd = ".", seed }: ProjectDatabaseOptions = {}): Promise<EmbeddedPostgres> {
  const packages = await new SqlLoader(lazyTyper()).packagesFor(await openFolder(resolve(cwd)));
  if (packages.length === 0) throw new UserError('this project has no SQL schema: set "sql.schema" in agentflow.json');
  const migrations = new Map<string, Source>(
    packages.flatMap(({ schema }) => schema.map((source) => [source.path, source] as const)),
  );
  const seeds = seed === undefined ? [] : [readSource(resolve(cwd, seed))];
  const sources = [...migrations.values(), ...seeds.map(({ source }) => source)];
  const [unreadable] = [
    ...packages.flatMap(({ diagnostics }) => diagnostics),
    ...seeds.flatMap(({ problem }) => problem ?? []),
  ];

  const { db, apply } = await openSchemaDatabase(sources);
  try {
    if (unreadable) throw new SqlMistake(unreadable);
    for (const source of sources) await apply(source);
    return db;
  } catch (error) {
    await db.close();
    throw error instanceof SqlMistake ? new UserError(renderDiagnostic(error.diagnostic)) : error;
  }
}
