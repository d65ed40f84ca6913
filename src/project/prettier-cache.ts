// Remembers which files hold what Prettier made of a text, since formatting takes far longer than compiling.
import { isAbsolute, join } from "node:path";
import type { Options } from "prettier";
import { entry } from "../analysis/directory.ts";
import { normalised } from "../syntax/source.ts";
import { cacheFolderFor, digestOf, readCached, writeCached } from "./cache.ts";
import { findUp, readIfPresent } from "./files.ts";

export class PrettierCache {
  readonly #folder: string;
  readonly #cacheFolder: string;
  readonly #version: string;
  readonly #manifests = new Map<string, string | undefined>();

  constructor(folder: string, prettierVersion: string) {
    this.#folder = folder;
    this.#cacheFolder = join(cacheFolderFor(folder), "prettier");
    this.#version = prettierVersion;
  }

  /** `existing` if it is what `format` gave last time for the same text and options, and else a new result. */
  async formatted(text: string, options: Options, existing: string | undefined, format: () => Promise<string>) {
    const plugins = (options.plugins ?? []).map((plugin) => this.#manifestOf(plugin));
    if (plugins.includes(undefined)) return format();
    const path = join(this.#cacheFolder, digestOf(options.filepath));
    const proofOf = (result: string) => digestOf(this.#version, plugins, options, text, result);
    const known = readCached(path);
    if (existing && known === proofOf(existing)) return existing;
    const result = await format();
    const proof = proofOf(normalised(result));
    if (proof !== known) writeCached(path, proof);
    return result;
  }

  /** Only a package has a version, so there is no telling when any other plugin has changed. */
  #manifestOf(plugin: unknown): string | undefined {
    if (typeof plugin !== "string" || isAbsolute(plugin)) return undefined;
    return entry(this.#manifests, plugin, () => {
      const manifest = findUp(join("node_modules", plugin, "package.json"), this.#folder);
      return manifest && readIfPresent(manifest);
    });
  }
}
