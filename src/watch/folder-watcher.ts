import { once } from "node:events";
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { watch, type FSWatcher } from "chokidar";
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
  if (/\.sql$/i.test(name)) return "sql";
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
  readonly #watchers = new Map<string, FSWatcher>();

  constructor(listener: FolderListener) {
    this.#listener = listener;
  }

  /** Resolves when all of `folders` are watched, to those that were not before. */
  async watchOnly(folders: Iterable<string>): Promise<string[]> {
    const wanted = new Set(folders);
    const added = [...wanted].filter((folder) => !this.#watchers.has(folder));
    const dropped = [...this.#watchers.keys()].filter((folder) => !wanted.has(folder));
    await Promise.all([...added.map((folder) => this.#start(folder)), ...dropped.map((folder) => this.#stop(folder))]);
    return added;
  }

  async close(): Promise<void> {
    await this.watchOnly([]);
  }

  async #start(folder: string): Promise<void> {
    const watcher = watch(folder, {
      depth: 0,
      ignoreInitial: true,
      ignorePermissionErrors: true,
      ignored: (path, stats) => stats?.isFile() === true && !roleOf(path),
    });
    this.#watchers.set(folder, watcher);
    watcher.on("all", (_event, path) => this.#listener.onChange(path));
    watcher.on("error", (error) => this.#listener.onError(error as Error));
    // The listener has been told of any error.
    await once(watcher, "ready").catch(() => {});
  }

  async #stop(folder: string): Promise<void> {
    const watcher = this.#watchers.get(folder)!;
    this.#watchers.delete(folder);
    await watcher.close();
  }
}
