import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Directory, entry, type Environment } from "../analysis/directory.ts";
import { runsQuery } from "../analysis/query-lookup.ts";
import type { SqlPackage } from "../analysis/query.ts";
import { findConfig } from "../project/config.ts";
import { isAfFile, openFolder, type Folder } from "../project/discover.ts";
import type { readSource } from "../project/files.ts";
import { afPathsIn, parseText } from "../project/load.ts";
import type { SqlLoader } from "../project/sql-loader.ts";
import { exportFinder } from "../project/typescript-exports.ts";
import type { Section, SyntaxFile } from "../syntax/ast.ts";
import { roleOf } from "../watch/roles.ts";

/** What a folder needs from the workspace around it. */
export interface Surroundings {
  openPaths(): string[];
  /** Prefers an editor's text to the disk's. */
  read: typeof readSource;
  watchFolder(path: string): void;
  sqlLoaderFor(folder: Folder): Promise<SqlLoader>;
}

/** What the disk says of a folder, apart from the text of its `.af` files. */
interface Listing {
  folder: Folder;
  afPaths: string[];
  exportersOf: Environment["exportersOf"];
}

export interface Snapshot {
  directory: Directory;
  /** Asks Postgres about the untyped queries of these files and of the query files. True if there were any. */
  type(files: readonly SyntaxFile[]): Promise<boolean>;
}

/** A folder that an editor has opened a file of. Each file is parsed once per change. */
export class OpenFolder {
  readonly #path: string;
  readonly #surroundings: Surroundings;
  readonly #parsed = new Map<string, SyntaxFile | undefined>();
  readonly #typedBy = new WeakMap<SyntaxFile, SqlLoader>();
  #listing: Promise<Listing> | undefined;
  #latest: Directory | undefined;
  #snapshot: Promise<Snapshot> | undefined;

  constructor(path: string, surroundings: Surroundings) {
    this.#path = path;
    this.#surroundings = surroundings;
  }

  snapshot(): Promise<Snapshot> {
    return (this.#snapshot ??= this.#takeSnapshot());
  }

  forgetSnapshot(): void {
    this.#snapshot = undefined;
  }

  forgetFile(path: string): void {
    this.#parsed.delete(path);
    this.forgetSnapshot();
  }

  forgetListing(): void {
    this.#listing = undefined;
    this.forgetSnapshot();
  }

  async #list(): Promise<Listing> {
    const path = this.#path;
    this.#surroundings.watchFolder(path);
    const folder = existsSync(path) ? await openFolder(path) : { path, fileNames: [], config: await findConfig(path) };
    return { folder, afPaths: afPathsIn(folder), exportersOf: exportFinder(folder) };
  }

  async #takeSnapshot(): Promise<Snapshot> {
    const { folder, afPaths, exportersOf } = await (this.#listing ??= this.#list());
    const open = this.#surroundings.openPaths().filter((path) => dirname(path) === this.#path);
    const unsaved = open.filter((path) => isAfFile(path) && !afPaths.includes(path));
    const paths = unsaved.length > 0 ? [...afPaths, ...unsaved].sort() : afPaths;
    const parse = (path: string) =>
      open.includes(path) || existsSync(path) ? parseText(this.#surroundings.read(path)) : undefined;
    const files = paths.flatMap((path) => entry(this.#parsed, path, () => parse(path)) ?? []);

    const usesSql =
      open.some((path) => roleOf(path) === "sql") || files.some(({ sections }) => sections.some(needsSql));
    const loader = usesSql ? await this.#surroundings.sqlLoaderFor(folder) : undefined;
    const sql: SqlPackage[] = (await loader?.packagesFor(folder)) ?? [];
    this.#latest = new Directory(files, { exportersOf, sql }, this.#latest);
    return {
      directory: this.#latest,
      type: async (some) => loader !== undefined && this.#type(some, sql, loader),
    };
  }

  async #type(files: readonly SyntaxFile[], sql: SqlPackage[], loader: SqlLoader): Promise<boolean> {
    const untyped = files.filter((file) => this.#typedBy.get(file) !== loader);
    const hasAsked = await loader.type(sql, untyped);
    for (const file of untyped) this.#typedBy.set(file, loader);
    return hasAsked;
  }
}

/** A `.sqlc` with no argument yet runs no query, but completion has queries to offer it. */
function needsSql(section: Section): boolean {
  return runsQuery(section) || section.lines.some((line) => line.kind === "directive" && line.name === "sqlc");
}
