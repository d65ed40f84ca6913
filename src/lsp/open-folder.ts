import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Directory, entry, type Environment } from "../analysis/directory.ts";
import { tooLarge } from "../diagnostics/catalogue/files.ts";
import { isAfFile, openFolder, type Folder } from "../project/discover.ts";
import { afPathsIn, parseFile } from "../project/load.ts";
import { exportFinder } from "../project/typescript-exports.ts";
import type { SyntaxFile } from "../syntax/ast.ts";
import { limits } from "../syntax/limits.ts";
import { parse } from "../syntax/parse.ts";
import type { Source } from "../syntax/source.ts";

/** What the disk says of a folder, apart from the text of its `.af` files. */
interface Listing {
  folder: Folder;
  afPaths: string[];
  environment: Environment;
}

/** A folder that an editor has opened a file of. Each file is parsed once per change, from its buffer if it has one. */
export class OpenFolder {
  readonly #path: string;
  readonly #buffers: ReadonlyMap<string, Source>;
  readonly #watch: (folder: string) => Promise<void>;
  readonly #parsed = new Map<string, SyntaxFile | undefined>();
  #listing: Promise<Listing> | undefined;
  #latest: { listing: Listing; directory: Directory } | undefined;

  constructor(path: string, buffers: ReadonlyMap<string, Source>, watch: (folder: string) => Promise<void>) {
    this.#watch = watch;
    this.#path = path;
    this.#buffers = buffers;
  }

  forgetFile(path: string): void {
    this.#parsed.delete(path);
    this.#latest = undefined;
  }

  forgetListing(): void {
    this.#listing = undefined;
  }

  async directory(): Promise<Directory> {
    const listing = await (this.#listing ??= this.#watch(this.#path).then(() => list(this.#path)));
    if (this.#latest?.listing !== listing) {
      this.#latest = { listing, directory: new Directory(this.#files(listing), listing.environment) };
    }
    return this.#latest.directory;
  }

  #files({ afPaths }: Listing): SyntaxFile[] {
    const isUnsaved = (path: string) => dirname(path) === this.#path && isAfFile(path) && !afPaths.includes(path);
    const unsaved = [...this.#buffers.keys()].filter(isUnsaved);
    const paths = unsaved.length > 0 ? [...afPaths, ...unsaved].sort() : afPaths;
    return paths.flatMap((path) => entry(this.#parsed, path, () => this.#parse(path)) ?? []);
  }

  #parse(path: string): SyntaxFile | undefined {
    const source = this.#buffers.get(path);
    if (!source) return existsSync(path) ? parseFile(path) : undefined;
    if (Buffer.byteLength(source.text) <= limits.fileBytes) return parse(source);
    return { source, sections: [], diagnostics: [tooLarge(source.at({ start: 0, end: 0 }), limits.fileBytes)] };
  }
}

async function list(path: string): Promise<Listing> {
  const folder = existsSync(path) ? await openFolder(path) : { path, fileNames: [], config: undefined };
  return { folder, afPaths: afPathsIn(folder), environment: { exportersOf: exportFinder(folder) } };
}
