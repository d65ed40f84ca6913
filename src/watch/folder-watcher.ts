import { once } from "node:events";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { watch, type FSWatcher } from "chokidar";
import { entry } from "../analysis/directory.ts";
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

/** A folder and those above it whose configs may apply to it. */
export function withConfigFolders(folder: string): string[] {
  const ancestors = ancestorsOf(folder);
  const markers = [configName, "package.json", "tsconfig.json", ".git"];
  const top = ancestors.findLastIndex((ancestor) => markers.some((name) => existsSync(join(ancestor, name))));
  return ancestors.slice(0, Math.max(top, 0) + 1);
}

export interface FolderListener {
  /** A file with a role, or a folder, has come, gone or changed. */
  onChange(path: string): void;
  onError(error: Error): void;
}

/** Watches what lies directly in each of a changing set of folders, so the caller decides which folders count. */
export class FolderWatcher {
  readonly #listener: FolderListener;
  readonly #watchers = new Map<string, Promise<FSWatcher>>();

  constructor(listener: FolderListener) {
    this.#listener = listener;
  }

  /** Resolves when all of `folders` are watched, to whether any was not before. */
  async watch(folders: Iterable<string>): Promise<boolean> {
    const before = this.#watchers.size;
    const watchers = Array.from(folders, (folder) => entry(this.#watchers, folder, () => this.#start(folder)));
    const hasGrown = this.#watchers.size > before;
    await Promise.all(watchers);
    return hasGrown;
  }

  /** As `watch`, and stops watching every other folder. */
  async watchOnly(folders: Iterable<string>): Promise<boolean> {
    const wanted = new Set(folders);
    for (const [folder, watcher] of this.#watchers) {
      if (wanted.has(folder)) continue;
      this.#watchers.delete(folder);
      await (await watcher).close();
    }
    return this.watch(wanted);
  }

  async close(): Promise<void> {
    await this.watchOnly([]);
  }

  /** A folder that takes another's place brings no events for its files, and leaves watchers on the old one. */
  async #restartFrom(top: string): Promise<void> {
    const replaced = [...this.#watchers].filter(([folder]) => ancestorsOf(folder).includes(top));
    for (const [folder, old] of replaced) {
      this.#watchers.set(
        folder,
        old.then((watcher) => watcher.close()).then(() => this.#start(folder)),
      );
    }
    await this.watch(replaced.map(([folder]) => folder));
    for (const [folder] of replaced) this.#listener.onChange(folder);
  }

  async #start(folder: string): Promise<FSWatcher> {
    const watcher = watch(folder, {
      depth: 0,
      ignoreInitial: true,
      ignorePermissionErrors: true,
      ignored: (path, stats) => (stats?.isFile() ? !roleOf(path) : path === join(folder, "node_modules")),
    });
    watcher.on("all", (_event, path) => this.#listener.onChange(path));
    watcher.on("addDir", (path) => path !== folder && void this.#restartFrom(path));
    watcher.on("error", (error) => this.#listener.onError(error as Error));
    // The listener has been told of any error.
    await once(watcher, "ready").catch(() => {});
    return watcher;
  }
}
