import * as problems from "../diagnostics/catalogue/declarations.ts";
import type { Diagnostic, Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Section, SyntaxFile } from "../syntax/ast.ts";
import type { SectionKind } from "../syntax/directives.ts";
import type { Source, Word } from "../syntax/source.ts";
import { checkImportable } from "./importable.ts";
import type { SqlPackage } from "./query.ts";
import { isDeclaring, SectionIndex } from "./section-index.ts";

/** What analysis needs to know from outside the `.af` files. */
export interface Environment {
  /** The paths of the directory's hand-written `.ts` files that export `name`. */
  exportersOf(name: string, as: "type" | "value"): string[];
  sql: readonly SqlPackage[];
}

/**
 * The parsed files of one directory, which share their declarations. Sections are checked on demand and only once,
 * so an editor pays for the file it shows and what that file names. After a change, make a new `Directory`.
 */
export class Directory {
  readonly files: readonly SyntaxFile[];
  readonly environment: Environment;
  /** Files that cannot be generated because of SQL that has errors, or is not typed yet. */
  readonly heldBack = new Set<Source>();
  readonly #knownNames = new Map<string, string[]>();
  readonly #index: SectionIndex;
  readonly #byKind = new Map<SectionKind, Section[]>();
  readonly #results = new Map<object, unknown>();
  readonly #diagnostics = new Map<Source, Diagnostic[]>();
  readonly #dependencies = new Map<Source, Set<Source>>();

  /** `previous` is the directory before a change, which makes this one quicker to set up. */
  constructor(files: readonly SyntaxFile[], environment: Environment, previous?: Directory) {
    this.files = files;
    this.environment = environment;
    this.#index = new SectionIndex(files, previous && previous.#index);
  }

  readonly report: Report = (diagnostic) => {
    this.diagnosticsOf(diagnostic.location.source).push(diagnostic);
  };

  diagnosticsOf(source: Source): Diagnostic[] {
    return entry(this.#diagnostics, source, () => []);
  }

  /** The files that `source` has been found to name something in. */
  dependenciesOf(source: Source): Set<Source> {
    return entry(this.#dependencies, source, () => new Set());
  }

  /** Computes a result once for each `key`, such as a section. */
  once<Result>(key: object, compute: () => Result): Result {
    return entry(this.#results, key, compute) as Result;
  }

  fileOf(source: Source): SyntaxFile {
    return this.files.find((file) => file.source === source)!;
  }

  all(kind: SectionKind): Section[] {
    return entry(this.#byKind, kind, () => {
      const found: Section[] = [];
      for (const { sections } of this.files) {
        for (const section of sections) if (section.kind === kind && isDeclaring(section)) found.push(section);
      }
      return found;
    });
  }

  named(kind: SectionKind, name: string): Section[] {
    return this.#index.named(kind, name);
  }

  /** The section that `name` refers to, if there is one. Only titles may repeat, and the file's own comes first. */
  locate(kind: SectionKind, name: Word, from: Source): Section | undefined {
    const candidates = this.named(kind, name.text);
    const own = candidates.find((section) => section.source === from);
    if (!own && kind === "title" && candidates.length > 1) {
      const meanings = candidates.map(({ source }) => `the prompt in ${source.name}`);
      this.report(problems.ambiguousName(from.at(name), name.text, meanings));
    }
    const found = own ?? candidates[0];
    if (found && !own) this.dependenciesOf(from).add(found.source);
    return found;
  }

  /** As `locate`, for a name that generated code imports. */
  lookUp(kind: SectionKind, name: Word, from: Source): Section | undefined {
    const found = this.locate(kind, name, from);
    if (found && found.source !== from) checkImportable(found.source.path, from.at(name), this.report);
    return found;
  }

  /** As `lookUp`, but a name that refers to nothing is an error. */
  require(kind: SectionKind, name: Word, from: Source): Section | undefined {
    const found = this.lookUp(kind, name, from);
    if (!found) this.reportUnknown([kind], name, from);
    return found;
  }

  reportUnknown(kinds: SectionKind[], name: Word, from: Source, builtins: string[] = []): void {
    const what = kinds.map((kind) => (kind === "title" ? "prompt" : kind)).join(" or ");
    const known = entry(this.#knownNames, what, () =>
      kinds.flatMap((kind) => this.all(kind)).map((section) => section.name.text),
    );
    const meant = closest(name.text, known) ?? closest(name.text, builtins);
    this.report(problems.unknownName(from.at(name), what, name.text, known, meant));
  }
}

/** A file's sections, less the text above its first header when there is none. */
export function declaringSections(file: SyntaxFile): Section[] {
  return file.sections.filter(isDeclaring);
}

interface Lookup<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** A map's value for `key`, created on first use. */
export function entry<Key, Value>(map: Lookup<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) map.set(key, (value = create()));
  return value!;
}
