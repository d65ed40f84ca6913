// The editor's buffers and the folders around them, kept in step with the disk.
import { basename, dirname, isAbsolute } from "node:path";
import type { TextDocument } from "vscode-languageserver-textdocument";
import { entry } from "../analysis/directory.ts";
import { looksGenerated } from "../emit/header.ts";
import { FolderWatcher, roleOf, withConfigFolders } from "../watch/folder-watcher.ts";
import { OpenFolder } from "./open-folder.ts";
import { DocumentSource, pathOf } from "./positions.ts";
import { viewOf, type View } from "./view.ts";

export interface WorkspaceListener {
  /** Diagnostics may have changed. */
  onChange(): void;
  onError(error: Error): void;
}

export class Workspace {
  /** By path, with the one edited last at the end. */
  readonly buffers = new Map<string, DocumentSource>();
  readonly #folders = new Map<string, OpenFolder>();
  readonly #listener: WorkspaceListener;
  /** Many editors watch no files, or only some, so the server does not rely on them. */
  readonly #watcher: FolderWatcher;

  constructor(listener: WorkspaceListener) {
    this.#listener = listener;
    this.#watcher = new FolderWatcher({ onChange: (path) => this.changedOnDisk(path), onError: listener.onError });
  }

  edited(document: TextDocument): void {
    const source = new DocumentSource(document);
    this.buffers.delete(source.path);
    this.buffers.set(source.path, source);
    this.#forgetFile(source.path);
  }

  closed(uri: string): void {
    this.buffers.delete(pathOf(uri));
    this.#forgetFile(pathOf(uri));
  }

  changedOnDisk(path: string): void {
    if (looksGenerated(basename(path))) return;
    for (const [folderPath, folder] of this.#folders) {
      if (folderPath === dirname(path) || roleOf(path) === "config") folder.forgetListing();
    }
    this.#forgetFile(path);
  }

  async view(uri: string): Promise<View | undefined> {
    const path = pathOf(uri);
    const folder = entry(this.#folders, dirname(path), () => new OpenFolder(dirname(path), this.buffers, this.#watch));
    return viewOf(path, await folder.directory());
  }

  close(): Promise<void> {
    return this.#watcher.close();
  }

  readonly #watch = async (folder: string): Promise<void> => {
    if (isAbsolute(folder)) await this.#watcher.watch(withConfigFolders(folder));
  };

  #forgetFile(path: string): void {
    this.#folders.get(dirname(path))?.forgetFile(path);
    this.#listener.onChange();
  }
}
