// The editor's buffers and the folders around them, kept in step with the disk.
import { basename, dirname, isAbsolute } from "node:path";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { entry, type Directory } from "../analysis/directory.ts";
import { tooLarge } from "../diagnostics/catalogue/files.ts";
import { looksGenerated } from "../emit/header.ts";
import type { Folder } from "../project/discover.ts";
import { readSource } from "../project/files.ts";
import { SqlLoader } from "../project/sql-loader.ts";
import { limits } from "../syntax/limits.ts";
import { FolderWatcher } from "../watch/folder-watcher.ts";
import { roleOf, withConfigFolders } from "../watch/roles.ts";
import { affectsSql, sqlFoldersOf } from "../watch/sql-folders.ts";
import { coalesced } from "./coalesced.ts";
import { OpenFolder, type Snapshot, type Surroundings } from "./open-folder.ts";
import { DocumentSource, pathOf } from "./positions.ts";
import { workerTyper } from "./worker-typer.ts";

export interface WorkspaceListener {
  /** Diagnostics may have changed. */
  onChange(): void;
  onError(error: Error): void;
}

export class Workspace implements Surroundings {
  /** By path, with the one edited last at the end. */
  readonly #buffers = new Map<string, DocumentSource>();
  readonly #folders = new Map<string, OpenFolder>();
  readonly #listener: WorkspaceListener;
  /** Many editors watch no files, or only some, so the server does not rely on them. */
  readonly #watcher: FolderWatcher;
  readonly #typer = workerTyper();
  readonly #typeSoon: () => void;
  #sqlLoader: SqlLoader | undefined;
  readonly #sqlFolders = new Set<string>();
  #watchingSql = new WeakMap<Folder, Promise<void>>();

  constructor(listener: WorkspaceListener) {
    this.#listener = listener;
    this.#watcher = new FolderWatcher({ onChange: (path) => this.changedOnDisk(path), onError: listener.onError });
    this.#typeSoon = coalesced(() => this.#typeQueries(), listener.onError);
  }

  /** The one edited last comes first. */
  get buffers(): DocumentSource[] {
    return [...this.#buffers.values()].reverse();
  }

  edited(document: TextDocument): void {
    const source = new DocumentSource(document);
    this.#buffers.delete(source.path);
    this.#buffers.set(source.path, source);
    this.#forgetFile(source.path);
  }

  closed(uri: string): void {
    this.#buffers.delete(pathOf(uri));
    this.#forgetFile(pathOf(uri));
  }

  changedOnDisk(path: string): void {
    if (looksGenerated(basename(path))) return;
    this.#folders.delete(path);
    const isConfig = roleOf(path) === "config";
    for (const [folderPath, folder] of this.#folders) {
      if (isConfig || folderPath === dirname(path)) folder.forgetListing();
    }
    if (isConfig || affectsSql(path, this.#sqlFolders)) {
      this.#watchingSql = new WeakMap();
      this.#forgetSql();
    }
    this.#forgetFile(path);
  }

  async directoryAround(uri: string): Promise<Directory> {
    return (await this.#snapshotAround(pathOf(uri))).directory;
  }

  async close(): Promise<void> {
    this.#buffers.clear();
    this.#watcher.close();
    await this.#typer.close();
  }

  openPaths(): string[] {
    return [...this.#buffers.keys()];
  }

  readonly read: typeof readSource = (path, maxBytes = limits.fileBytes) => {
    const source = this.#buffers.get(path);
    if (!source) return readSource(path, maxBytes);
    if (Buffer.byteLength(source.text) <= maxBytes) return { source };
    return { source, problem: tooLarge(source.at({ start: 0, end: 0 }), maxBytes) };
  };

  watchFolder(path: string): void {
    if (isAbsolute(path)) this.#watcher.watch(withConfigFolders(path));
  }

  async sqlLoaderFor(folder: Folder): Promise<SqlLoader> {
    await entry(this.#watchingSql, folder, () => this.#watchSql(folder));
    return (this.#sqlLoader ??= new SqlLoader(this.#typer, this.read));
  }

  async #watchSql(folder: Folder): Promise<void> {
    const paths = await sqlFoldersOf([folder]);
    for (const path of paths) this.#sqlFolders.add(path);
    this.#watcher.watch(paths);
  }

  #snapshotAround(path: string): Promise<Snapshot> {
    return entry(this.#folders, dirname(path), () => new OpenFolder(dirname(path), this)).snapshot();
  }

  #forgetFile(path: string): void {
    this.#folders.get(dirname(path))?.forgetFile(path);
    if (roleOf(path) === "sql") this.#forgetSql();
    this.#announce();
  }

  #forgetSql(): void {
    this.#sqlLoader = undefined;
    for (const folder of this.#folders.values()) folder.forgetSnapshot();
  }

  #announce(): void {
    this.#listener.onChange();
    this.#typeSoon();
  }

  /** Types one batch of queries, those of open files before those of their siblings. Announcing it starts the next. */
  async #typeQueries(): Promise<void> {
    const results = await Promise.allSettled(this.buffers.map(({ path }) => this.#snapshotAround(path)));
    const snapshots = new Set(results.flatMap((result) => (result.status === "fulfilled" ? result.value : [])));
    for (const isOpenOnly of [true, false]) {
      for (const { directory, type } of snapshots) {
        const files = directory.files.filter(({ source }) => this.#buffers.has(source.path) === isOpenOnly);
        if (!(await type(files))) continue;
        for (const folder of this.#folders.values()) folder.forgetSnapshot();
        return this.#announce();
      }
    }
  }
}
