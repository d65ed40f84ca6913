import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { ancestorsOf } from "../project/files.ts";
import { lookAt, watchEntries, type Watcher } from "./entries.ts";
import { stepsBehind, stepsTo, watchSteps } from "./steps.ts";
import { roleOf } from "./roles.ts";

export interface FolderListener {
  /** A file with a role, or a folder, has come, gone or changed. */
  onChange(path: string): void;
  onError(error: Error): void;
}

const unwatchable = new Set(["ENOENT", "ENOTDIR", "EACCES", "EPERM"]);

/** Watches what lies directly in each of a changing set of folders, so the caller decides which folders count. */
export class FolderWatcher {
  readonly #listener: FolderListener;
  /** For each folder, the watchers of the way to it, of its entries, and of each link in it. */
  readonly #watchers = new Map<string, Map<string, Watcher>>();

  constructor(listener: FolderListener) {
    this.#listener = listener;
  }

  /** Returns whether any of `folders` was not watched before. */
  watch(folders: Iterable<string>): boolean {
    const before = this.#watchers.size;
    for (const folder of folders) if (!this.#watchers.has(folder)) this.#start(folder);
    return this.#watchers.size > before;
  }

  /** As `watch`, and stops watching every other folder. */
  watchOnly(folders: Iterable<string>): boolean {
    const wanted = new Set(folders);
    for (const folder of this.#watchers.keys()) if (!wanted.has(folder)) this.#stop(folder);
    return this.watch(wanted);
  }

  close(): void {
    this.watchOnly([]);
  }

  #start(folder: string): void {
    const watchers = new Map<string, Watcher>();
    const lose = () => this.#lose(folder);
    this.#watchers.set(folder, watchers);
    try {
      watchers.set("..", watchSteps(this.#unwatchedStepsTo(folder), lose));
      if (!existsSync(folder)) return;
      watchers.set(
        ".",
        watchEntries(folder, (name, cameOrWent) => this.#notice(folder, name, cameOrWent)),
      );
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const link = join(folder, entry.name);
        if (entry.isSymbolicLink() && roleOf(link)) this.#follow(folder, link);
      }
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (!unwatchable.has(code)) this.#listener.onError(error as Error);
      else if (code === "ENOENT") setImmediate(lose);
    }
  }

  /** Those below the nearest watched folder, or else below the nearest one that exists. */
  #unwatchedStepsTo(folder: string): string[] {
    if (this.#watchers.has(dirname(folder)) && existsSync(dirname(folder))) return stepsBehind(folder);
    const above = ancestorsOf(dirname(folder)).filter(existsSync);
    return stepsTo(folder, above.find((ancestor) => this.#watchers.has(ancestor)) ?? above[0] ?? folder);
  }

  #follow(folder: string, link: string): void {
    const watchers = this.#watchers.get(folder);
    watchers?.get(link)?.close();
    watchers?.set(
      link,
      watchSteps(stepsBehind(link), () => this.#listener.onChange(link)),
    );
  }

  #notice(folder: string, name: string | null, cameOrWent: boolean): void {
    // The folder's own removal comes under its own name.
    if (name === null || (cameOrWent && name === basename(folder))) return this.#lose(folder);
    const path = join(folder, name);
    const hasRole = roleOf(path) !== undefined;
    const stats = cameOrWent ? lookAt(path) : undefined;
    if (hasRole && stats?.isSymbolicLink()) this.#follow(folder, path);
    else if (cameOrWent && !stats?.isFile()) this.#lose(path);
    if (hasRole || (stats?.isDirectory() && name !== "node_modules")) this.#listener.onChange(path);
  }

  /** A watcher stays with the folder that it began on. Whatever now has its name needs a new one, and a fresh look. */
  #lose(top: string): void {
    const inside = top + sep;
    for (const folder of this.#watchers.keys()) {
      if (folder !== top && !folder.startsWith(inside)) continue;
      this.#stop(folder);
      this.#listener.onChange(folder);
    }
  }

  #stop(folder: string): void {
    for (const watcher of this.#watchers.get(folder)?.values() ?? []) watcher.close();
    this.#watchers.delete(folder);
  }
}
