import { existsSync } from "node:fs";
import { basename } from "node:path";
import { readSource } from "../project/files.ts";
import type { Formatter } from "../project/prettier.ts";
import { rewriteImports } from "./imports.ts";
import type { Layout } from "./layout.ts";
import { hasConflictMarkers, merge } from "./merge.ts";
import type { Original, Originals } from "./originals.ts";
import { isSameCode, piecesOf } from "./pieces.ts";
import { fileExportedAs, fileImportedBy, sourceOf } from "./runtime.ts";
import { hashOf, readStamp, type Stamp } from "./stamp.ts";

export interface Surroundings {
  layout: Layout;
  originals: Originals;
  format: Formatter | undefined;
}

export interface Update {
  outcome: "added" | "unchanged" | "replaced" | "merged" | "conflict" | "set aside";
  /** What the file should hold below a new stamp. Without it, the file is left as it is. */
  body?: string;
}

/** The sources use such methods as `findLast`, which a project with an earlier `target` has no types for. */
const libraryReference = '/// <reference lib="es2023" />\n\n';

/** The project's copy of one runtime file, which may not exist yet. */
export class Copy {
  readonly name: string;
  readonly path: string;
  /** Missing from a file that was written by hand. */
  readonly stamp: Stamp | undefined;
  readonly #body: string | undefined;
  readonly #isText: boolean = true;
  readonly #around: Surroundings;

  constructor(name: string, path: string, around: Surroundings) {
    this.name = name;
    this.path = path;
    this.#around = around;
    if (!existsSync(path)) return;
    const { source, problem } = readSource(path);
    const { stamp, body } = readStamp(source.text);
    this.stamp = stamp?.name === name ? stamp : undefined;
    this.#body = body;
    this.#isText = !problem;
  }

  /** This version's source, with the project's imports and formatting. */
  async latest(): Promise<Original> {
    const imports: Original["imports"] = {};
    const text = rewriteImports(this.name, sourceOf(this.name), (specifier) => {
      const target = fileImportedBy(this.name, specifier);
      if (!target) return undefined;
      const written = this.#around.layout.specifier(this.path, target);
      imports[written] = target;
      return written;
    });
    const preamble = basename(this.name) === "index.ts" ? libraryReference : "";
    return { text: await this.#formatted(preamble + text), imports };
  }

  isEdited(): boolean {
    if (!this.stamp || this.#body === undefined) return true;
    if (hashOf(this.#body) === this.stamp.hash) return false;
    const original = this.#around.originals.get(this.stamp);
    return !original || !isSameCode(this.#body, original.text);
  }

  async updateTo(latest: string, force: boolean): Promise<Update> {
    const body = this.#body;
    if (body === undefined) return { outcome: "added", body: latest };
    if (this.stamp && (force || !this.isEdited())) {
      return isSameCode(body, latest) ? { outcome: "unchanged", body } : { outcome: "replaced", body: latest };
    }
    if (!this.#isText) return { outcome: "set aside" };
    if (hasConflictMarkers(body)) return { outcome: "conflict" };

    // Imports are brought up to date on every side, so that a folder ejected since cannot cause a conflict.
    const original = this.stamp && this.#around.originals.get(this.stamp);
    const yours = await this.#withCurrentImports(body, original);
    const base = original && (await this.#formatted(await this.#withCurrentImports(original.text, original)));
    if (isSameCode(yours, latest) || (base !== undefined && isSameCode(base, latest))) {
      return { outcome: yours === body ? "unchanged" : "merged", body: yours };
    }
    if (base === undefined) return { outcome: "set aside" };

    const merged = merge(await this.#formatted(yours), base, latest);
    return hasConflictMarkers(merged)
      ? { outcome: "conflict", body: merged }
      : { outcome: "merged", body: await this.#formatted(merged) };
  }

  async #withCurrentImports(text: string, original: Original | undefined): Promise<string> {
    const known = new Map(Object.entries(original?.imports ?? {}));
    const rewritten = rewriteImports(this.path, text, (specifier) => {
      const target = known.get(specifier) ?? fileExportedAs(specifier);
      return target && this.#around.layout.specifier(this.path, target);
    });
    return rewritten === text ? text : this.#formatted(rewritten);
  }

  /** Text with a syntax error is left for its author to finish. */
  async #formatted(text: string): Promise<string> {
    const { format } = this.#around;
    return format && piecesOf(text) ? format(text, this.path) : text;
  }
}
