import { dirname, join } from "node:path";
import { entry } from "../analysis/directory.ts";
import { ejectedFolders, type Config } from "../project/config.ts";
import { importStyleOf, relativeSpecifier, type ImportStyle } from "../project/specifiers.ts";
import { exportNameOf, filesOf, folderOf, isCopied, rootFolders, rootIndex } from "./runtime.ts";

/** Where a project keeps its copies of runtime files, and how its modules import a runtime file. */
export class Layout {
  readonly folders: ReadonlyMap<string, string>;
  readonly #styles = new Map<string, ImportStyle>();

  constructor(config: Config) {
    this.folders = ejectedFolders(config);
  }

  /** The runtime files that have a copy. */
  get files(): string[] {
    return [rootIndex, ...[...this.folders.keys()].flatMap(filesOf)].filter(
      (name) => isCopied(name) && this.pathOf(name),
    );
  }

  /** Where the copy is, or nothing for a file that is left to the package. */
  pathOf(name: string): string | undefined {
    if (name === rootIndex) {
      // It stays beside the first of its folders to be ejected.
      const first = [...this.folders].find(([folder]) => rootFolders.includes(folder));
      return first && join(dirname(first[1]), rootIndex);
    }
    const folder = this.folders.get(folderOf(name));
    return folder && join(folder, name.slice(name.indexOf("/")));
  }

  specifier(importer: string, name: string): string {
    const path = this.pathOf(name);
    if (!path) return exportNameOf(name);
    const folder = dirname(importer);
    const style = entry(this.#styles, folder, () => importStyleOf(folder));
    return relativeSpecifier(folder, path, style);
  }
}
