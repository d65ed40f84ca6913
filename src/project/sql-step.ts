// The part of a compilation that only projects with SQL load.
import { dirname, join } from "node:path";
import type { Directory } from "../analysis/directory.ts";
import { runsQuery } from "../analysis/query-lookup.ts";
import { checkQueryFile, type SqlPackage } from "../analysis/query.ts";
import { sharedQueryFile } from "../diagnostics/catalogue/sql.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { emitMigrations } from "../emit/migrations.ts";
import { emitQueryFile } from "../emit/query.ts";
import type { SyntaxFile } from "../syntax/ast.ts";
import { Source } from "../syntax/source.ts";
import { isSelected, openFolder, type Folder } from "./discover.ts";
import type { Draft } from "./outputs.ts";
import { emitOptionsFor } from "./specifiers.ts";
import { lazyTyper, SqlLoader } from "./sql-loader.ts";

export class SqlStep {
  readonly #ownTyper = lazyTyper();
  readonly #loader: SqlLoader;
  readonly #packages = new Set<SqlPackage>();

  /** The typer of a `loader` that is passed in stays open, so that a watcher starts Postgres only once. */
  constructor(loader?: SqlLoader) {
    this.#loader = loader ?? new SqlLoader(this.#ownTyper);
  }

  /** The typed packages for a folder, or none if it neither runs a query nor holds a query file. */
  async packagesFor(folder: Folder, files: readonly SyntaxFile[]): Promise<SqlPackage[]> {
    const packages = await this.#loader.packagesFor(folder);
    const isHere = (source: Source) => dirname(source.path) === folder.path && isSelected(folder, source.path);
    const hasQueryFile = packages.some(({ queryFiles }) => queryFiles.some(({ source }) => isHere(source)));
    if (!hasQueryFile && !files.some(({ sections }) => sections.some(runsQuery))) return [];
    await this.#loader.type(packages, files);
    for (const sql of packages) this.#packages.add(sql);
    return packages;
  }

  /** Drafts for the query files that were asked for, and for those that generated code imports. */
  async drafts(directories: ReadonlyMap<Folder, Directory>): Promise<{ drafts: Draft[]; diagnostics: Diagnostic[] }> {
    const folders = [...directories.keys()];
    const importsOf = (directory: Directory) =>
      directory.files.flatMap(({ source }) => [...directory.dependenciesOf(source)]);
    const imported = new Set([...directories.values()].flatMap(importsOf));
    const drafts: Draft[] = [];
    const diagnostics: Diagnostic[] = [];
    const owners = new Map<string, SqlPackage>();
    for (const sql of this.#packages) {
      diagnostics.push(...sql.diagnostics);
      for (const file of sql.queryFiles) {
        const { source } = file;
        const asked = folders.find((folder) => folder.path === dirname(source.path) && isSelected(folder, source.path));
        if (!asked && !imported.has(source)) continue;
        const owner = owners.get(source.path);
        // sqlc configs often list the same files once for each language.
        if (owner?.schemaKey === sql.schemaKey) continue;
        if (owner) {
          diagnostics.push(sharedQueryFile(source.at({ start: 0, end: 0 }), owner.name, sql.name));
          continue;
        }
        owners.set(source.path, sql);
        const checked = checkQueryFile(file, sql);
        const folder = asked ?? (await openFolder(dirname(source.path)));
        const emit = () => emitQueryFile(checked, emitOptionsFor(folder.path, folder.config));
        drafts.push({ source, folder, emit: checked.isComplete ? emit : undefined });
        diagnostics.push(...checked.diagnostics);
      }
    }
    for (const folder of folders.filter(embedsMigrations)) drafts.push(await this.#migrationsDraft(folder));
    return { drafts, diagnostics };
  }

  async #migrationsDraft(folder: Folder): Promise<Draft> {
    const migrations = (await this.#loader.packagesFor(folder)).flatMap(({ schema }) => schema);
    const { version } = emitOptionsFor(folder.path, folder.config);
    // An output is named after its source, and this one has many.
    const source = new Source(join(folder.path, "migrations.sql"), "");
    return { source, folder, emit: () => emitMigrations(migrations, version) };
  }

  close(): Promise<void> {
    return this.#ownTyper.close();
  }
}

function embedsMigrations({ path, config, only }: Folder): boolean {
  return !only && config?.root === path && config.settings.sql?.embedMigrations === true;
}
