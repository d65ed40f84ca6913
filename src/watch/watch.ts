// Compiles a project again whenever its files change.
import { dirname } from "node:path";
import { entry } from "../analysis/directory.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { looksGenerated } from "../emit/header.ts";
import type { Compilation } from "../project/compile.ts";
import { discover, isAfFile, type Folder } from "../project/discover.ts";
import type { Plan } from "../project/outputs.ts";
import { forgetPrettierConfigs } from "../project/prettier.ts";
import { FolderBuild } from "./folder-build.ts";
import { FolderWatcher, roleOf, withConfigFolders } from "./folder-watcher.ts";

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
    await this.#watcher.close();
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
      this.#builds.clear();
      this.#owesReport = true;
      if (this.#failure !== String(error)) this.#options.onError(error as Error);
      this.#failure = String(error);
      this.#schedule(retryMs);
    }
  }

  async #compile(): Promise<void> {
    this.#noticeChanges();
    const folders = await this.#discoverAndWatch();
    const present = new Set(folders.map(({ path }) => path));
    for (const path of this.#builds.keys()) {
      if (!present.has(path)) this.#owesReport = this.#builds.delete(path);
    }

    const changes: Plan = { outputs: [], orphans: [], diagnostics: [] };
    for (const folder of folders) {
      const build = entry(this.#builds, folder.path, () => new FolderBuild());
      if (!build.isStale) continue;
      changes.outputs.push(...(await build.update(folder)));
      changes.orphans.push(...build.compilation.orphans);
      this.#owesReport = true;
    }
    if (!this.#owesReport) return;
    this.#owesReport = false;
    await this.#options.onCompilation(merged(folders.map(({ path }) => this.#builds.get(path)!.compilation)), changes);
  }

  #noticeChanges(): void {
    const paths = [...this.#changed];
    this.#changed.clear();
    if (paths.some((path) => roleOf(path) === "config")) {
      this.#builds.clear();
      forgetPrettierConfigs();
    }
    for (const [folder, build] of this.#builds) for (const path of paths) build.notice(path, folder);
  }

  /** The folders with anything to compile. A new folder is listed again once it is watched, so no file slips by. */
  async #discoverAndWatch(): Promise<Folder[]> {
    for (;;) {
      const folders = await discover(this.#patterns, this.#options.cwd);
      const hasGrown = await this.#watcher.watchOnly(foldersToWatch(folders));
      if (!hasGrown) return folders.filter(hasWork);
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

function merged(parts: Compilation[]): Compilation {
  // Every folder that uses a broken migration reports it.
  const keyOf = ({ code, message, location }: Diagnostic) =>
    `${location.source.path}:${location.start} ${code} ${message}`;
  const diagnostics = new Map(parts.flatMap((part) => part.diagnostics).map((found) => [keyOf(found), found]));
  return {
    files: parts.flatMap(({ files }) => files),
    outputs: parts.flatMap(({ outputs }) => outputs),
    orphans: parts.flatMap(({ orphans }) => orphans),
    diagnostics: [...diagnostics.values()],
  };
}
