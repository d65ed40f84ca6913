import { entry } from "../analysis/directory.ts";
import { uniqueName } from "../analysis/names.ts";
import type { EnumShape } from "../analysis/shape.ts";
import type { Source } from "../syntax/source.ts";
import { list, paragraphs, printCode, quote, wrap, type Code } from "./code.ts";
import { header, outputPathOf, type Companion } from "./header.ts";

/** What an emitter needs to know of the project around a file. */
export interface EmitOptions {
  version: string;
  /** How this module imports a runtime folder: from the package, or from an ejected copy. */
  runtimeSpecifier(folder: string): string;
  /** How this module imports the TypeScript file at `path`. */
  fileSpecifier(path: string): string;
}

type Usage = "value" | "type";

interface Import {
  name: string;
  local: string;
  usage: Usage;
}

/** One generated module. It hands out names, so that nothing a user declares can collide with an import or a helper. */
export class Module {
  readonly source: Source;
  readonly options: EmitOptions;
  /** The enums that this module exports, by the name of their union. */
  readonly enums = new Map<EnumShape, string>();
  readonly #companion: Companion | undefined;
  readonly #taken: Set<string>;
  readonly #imports = new Map<string, Map<string, Import>>();
  readonly #globals = new Map<string, string>();
  readonly #helperNames = new Map<string, string>();
  readonly #helpers: (() => Code)[] = [];

  constructor(source: Source, exported: Iterable<string>, options: EmitOptions, companion?: Companion) {
    this.#companion = companion;
    this.source = source;
    this.options = options;
    this.#taken = new Set(exported);
  }

  /** The local name of something that `specifier` exports. */
  import(specifier: string, name: string, usage: Usage = "value"): string {
    const names = entry(this.#imports, specifier, () => new Map());
    const imported = entry(names, name, () => ({ name, local: uniqueName(name, this.#taken), usage }));
    if (usage === "value") imported.usage = usage;
    return imported.local;
  }

  runtime(folder: string, name: string, usage: Usage = "value"): string {
    return this.import(this.options.runtimeSpecifier(folder), name, usage);
  }

  /** The local name of something generated from `source`, which may be this module's own. */
  generated(source: Source, name: string, usage: Usage = "value"): string {
    return source === this.source && !this.#companion
      ? name
      : this.import(this.options.fileSpecifier(outputPathOf(source.path)), name, usage);
  }

  /** A global such as `Error`, which a prompt of that title would hide. */
  global(name: string): string {
    const spelling = entry(this.#globals, name, () => (this.#taken.has(name) ? `globalThis.${name}` : name));
    this.#taken.add(name);
    return spelling;
  }

  /** The name of a private function or type, written once at the end of the module however often `key` is asked for. */
  helper(key: string, wanted: string, write: (name: string) => Code): string {
    return entry(this.#helperNames, key, () => {
      const name = uniqueName(wanted, this.#taken);
      this.#helpers.push(() => write(name));
      return name;
    });
  }

  /** A name that nothing else in the module has. */
  claim(wanted: string): string {
    return uniqueName(wanted, this.#taken);
  }

  isTaken(name: string): boolean {
    return this.#taken.has(name);
  }

  print(declarations: Code[]): string {
    const helpers: Code[] = [];
    // Writing one helper may ask for more.
    for (const write of this.#helpers) helpers.push(write());
    const isEmpty = declarations.every((code) => code.length === 0);
    const body = isEmpty ? [["export {};"]] : [...declarations, ...helpers];
    return printCode(paragraphs([header(this.source.name, this.options.version), this.#importLines(), ...body]));
  }

  #importLines(): Code {
    const lines = [...this.#imports.keys()].sort(packagesFirst).map((specifier) => {
      const imports = [...this.#imports.get(specifier)!.values()].sort(byName);
      const onlyTypes = imports.every(({ usage }) => usage === "type");
      const items = imports.map(({ name, local, usage }) => [
        `${usage === "type" && !onlyTypes ? "type " : ""}${name}${local === name ? "" : ` as ${local}`}`,
      ]);
      return wrap(onlyTypes ? "import type " : "import ", list("{", items, "}"), ` from ${quote(specifier)};`);
    });
    return lines.flat();
  }
}

function packagesFirst(a: string, b: string): number {
  return Number(a.startsWith(".")) - Number(b.startsWith(".")) || (a < b ? -1 : 1);
}

function byName(a: Import, b: Import): number {
  return a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1;
}
