// Each copy as af wrote it, kept in the user's repository as the base of the next merge.
// The texts are compressed, so that no search and replace, formatter or line-end conversion can change them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { UserError } from "../project/errors.ts";
import { readIfPresent } from "../project/files.ts";
import { readJson, saveText } from "../project/json-files.ts";
import { normalised } from "../syntax/source.ts";

export const originalsName = "agentflow.originals";
const format = 1;

export interface Original {
  text: string;
  /** The runtime file that each of its specifiers stood for. */
  imports: Record<string, string>;
}

interface Stored {
  format: number;
  originals: Record<string, string>;
}

/** Originals by their file's name and the hash in its stamp. */
export class Originals {
  readonly #path: string;
  readonly #packed: Map<string, string>;

  constructor(root: string) {
    this.#path = join(root, originalsName);
    const stored = existsSync(this.#path) ? readJson<Stored>(this.#path) : { format, originals: {} };
    if (stored.format !== format) {
      throw new UserError(`${this.#path} has format ${stored.format}, and this af reads ${format}: upgrade it`);
    }
    this.#packed = new Map(Object.entries(stored.originals ?? {}));
  }

  get(id: OriginalId): Original | undefined {
    const packed = this.#packed.get(keyOf(id));
    try {
      return packed ? JSON.parse(inflateSync(Buffer.from(packed, "base64")).toString()) : undefined;
    } catch {
      // A damaged original is as good as none.
      return undefined;
    }
  }

  add(id: OriginalId, original: Original): void {
    if (!this.get(id)) this.#packed.set(keyOf(id), deflateSync(JSON.stringify(original)).toString("base64"));
  }

  keepOnly(ids: readonly OriginalId[]): void {
    const wanted = new Set(ids.map(keyOf));
    for (const key of this.#packed.keys()) if (!wanted.has(key)) this.#packed.delete(key);
  }

  save(): void {
    const originals = Object.fromEntries([...this.#packed].sort(([a], [b]) => (a < b ? -1 : 1)));
    const about = "Written by af eject, which merges your edits against these. Commit this file.";
    const text = `${JSON.stringify({ about, format, originals }, null, 2)}\n`;
    if (text !== normalised(readIfPresent(this.#path) ?? "")) saveText(this.#path, text);
  }
}

export interface OriginalId {
  name: string;
  hash: string;
}

function keyOf({ name, hash }: OriginalId): string {
  return `${name} ${hash}`;
}
