// Compiles a project again whenever its files change.
import { dirname } from "node:path";
import { entry } from "../analysis/directory.ts";
import { looksGenerated } from "../emit/header.ts";
import type { Compilation } from "../project/compile.ts";
import { discover, isAfFile, type Folder } from "../project/discover.ts";
import { UserError } from "../project/errors.ts";
import type { Plan } from "../project/outputs.ts";
import { forgetPrettierConfigs } from "../project/prettier.ts";
import { lazyTyper, SqlLoader } from "../project/sql-loader.ts";
import { FolderBuild } from "./folder-build.ts";
import { FolderWatcher } from "./folder-watcher.ts";
import { isPrettierModule, roleOf, withConfigFolders } from "./roles.ts";
import { affectsSql, sqlFoldersOf } from "./sql-folders.ts";

export interface WatchOptions {
  cwd?: string | undefined;
  /**
   * Gets the whole project, at the start and after each change. Nothing is written unless it passes `changes` to
   * `writeOutputs`. The next compilation waits for it.
   */
  onCompilation(compilation: Compilation, changes: Plan): void | Promise<void>;
  /** Gets what prevented a compilation, such as a broken config. Watching goes on. */
  onError(error: Error): void;
}

/** Long enough for the steps of one save to arrive together. */
const settleMs = 15;
/** The cure for a failure may lie in a folder that is not watched yet. */
const retryMs = 1000;

/** Watches the paths that `af gen` takes. */
export function watch(patterns: readonly string[], options: WatchOptions): { close(): Promise<void> } {
  return new ProjectWatcher(patterns, options);
}

class ProjectWatcher {
  readonly #patterns: readonly string[];
  readonly #options: WatchOptions;
  readonly #watcher: FolderWatcher;
  readonly #builds = new Map<string, FolderBuild>();
  readonly #changed = new Set<string>();
  readonly #typer = lazyTyper();
  #sqlLoader = new SqlLoader(this.#typer);
  #sqlFolders = new Set<string>();
  #running: Promise<void>;
  #timer: NodeJS.Timeout | undefined;
  #failure: string | undefined;
  #owesReport = true;
  #isClosed = false;

  constructor(patterns: readonly string[], options: WatchOptions) {
    this.#patterns = patterns;
    this.#options = options;
    this.#watcher = new FolderWatcher({
      onChange: (path) => {
        this.#changed.add(path);
        this.#schedule(settleMs);
      },
      onError: (error) => options.onError(error),
    });
    this.#running = this.#run();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#running;
    this.#watcher.close();
    await this.#typer.close();
  }

  #schedule(delayMs: number): void {
    if (this.#timer || this.#isClosed) return;
    this.#timer = setTimeout(() => {
      this.#running = this.#running.then(() => {
        this.#timer = undefined;
        return this.#isClosed ? undefined : this.#run();
      });
    }, delayMs);
  }

  async #run(): Promise<void> {
    try {
      await this.#compile();
      this.#failure = undefined;
    } catch (error) {
      // There is no telling how much was written.
      this.#startAfresh();
      this.#owesReport = true;
      if (this.#failure !== String(error)) this.#options.onError(error as Error);
      this.#failure = String(error);
      this.#schedule(retryMs);
    }
  }

  async #compile(): Promise<void> {
    const changed = [...this.#changed];
    this.#changed.clear();
    if (changed.some((path) => roleOf(path) === "config")) this.#startAfresh();
    for (const path of changed) {
      // A folder may bring a config with it.
      if (!roleOf(path)) forgetPrettierConfigs();
      if (isPrettierModule(path))
        this.#options.onError(new UserError(`restart to apply changes to ${path}, which Prettier loads only once`));
      this.#builds.get(dirname(path))?.notice(path);
      if (this.#builds.delete(path)) this.#owesReport = true;
    }
    const folders = (await this.#discoverAndWatch()).filter(hasWork);
    const present = new Set(folders.map(({ path }) => path));
    for (const path of this.#builds.keys()) {
      if (!present.has(path)) this.#owesReport = this.#builds.delete(path);
    }

    const hasSqlChanged = changed.some((path) => affectsSql(path, this.#sqlFolders));
    const updates = await this.#update(folders, hasSqlChanged);
    // Only a compilation shows which folders use SQL. What was read before it was watched is read again.
    const before = this.#sqlFolders;
    this.#sqlFolders = await sqlFoldersOf(folders.filter((folder) => this.#buildOf(folder).usesSql(folder)));
    const hasMoved = changed.length > 0 && [...this.#sqlFolders].some((path) => !before.has(path));
    if (this.#watcher.watch(this.#sqlFolders) || hasMoved) updates.push(...(await this.#update(folders, true)));

    if (updates.length === 0 && !this.#owesReport) return;
    this.#owesReport = false;
    const compilation = merged(folders.map((folder) => this.#buildOf(folder).compilation));
    await this.#options.onCompilation(compilation, merged(updates));
  }

  async #update(folders: Folder[], hasSqlChanged: boolean): Promise<Compilation[]> {
    if (hasSqlChanged) this.#sqlLoader = new SqlLoader(this.#typer);
    const updates: Compilation[] = [];
    for (const folder of folders) {
      const build = this.#buildOf(folder);
      if (hasSqlChanged) build.noticeSql(folder);
      if (build.isStale) updates.push(await build.update(folder, this.#sqlLoader));
    }
    return updates;
  }

  #buildOf({ path }: Folder): FolderBuild {
    return entry(this.#builds, path, () => new FolderBuild());
  }

  #startAfresh(): void {
    this.#builds.clear();
    this.#sqlLoader = new SqlLoader(this.#typer);
    forgetPrettierConfigs();
  }

  /** A new folder is listed again once it is watched, so no file slips by. */
  async #discoverAndWatch(): Promise<Folder[]> {
    for (;;) {
      const folders = await discover(this.#patterns, this.#options.cwd);
      const hasGrown = this.#watcher.watchOnly([...foldersToWatch(folders), ...this.#sqlFolders]);
      if (!hasGrown) return folders;
    }
  }
}

function foldersToWatch(folders: Folder[]): Set<string> {
  const paths = new Set<string>();
  const found = new Set(folders.map(({ path }) => path));
  for (const { path } of folders) {
    for (const folder of found.has(dirname(path)) ? [path] : withConfigFolders(path)) paths.add(folder);
  }
  return paths;
}

function hasWork({ fileNames }: Folder): boolean {
  return fileNames.some((name) => isAfFile(name) || roleOf(name) === "sql" || looksGenerated(name));
}

/** A query file is generated, and a broken migration reported, by every folder that uses it. */
function merged(parts: Compilation[]): Compilation {
  const outputs = parts.flatMap((part) => part.outputs);
  const diagnostics = parts.flatMap((part) => part.diagnostics);
  return {
    files: parts.flatMap(({ files }) => files),
    outputs: uniqueBy(outputs, ({ path }) => path),
    orphans: parts.flatMap(({ orphans }) => orphans),
    diagnostics: uniqueBy(
      diagnostics,
      ({ message, location }) => `${location.source.path}:${location.start} ${message}`,
    ),
  };
}

function uniqueBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}
