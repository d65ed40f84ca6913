import type { Section, SyntaxFile } from "../syntax/ast.ts";
import type { SectionKind } from "../syntax/directives.ts";
import { pascalCase } from "./names.ts";

interface Table {
  files: ReadonlySet<SyntaxFile>;
  byKey: Map<string, { section: Section; file: SyntaxFile }[]>;
}

/** Past this many changed files, it is cheaper to index all of them again. */
const maxChanged = 20;

/**
 * Finds a directory's sections by name. An editor needs a new index at each keystroke, so one that is given its
 * predecessor shares that one's table, and indexes only the files that differ.
 */
export class SectionIndex {
  readonly #positions: Map<SyntaxFile, number>;
  readonly #shared: Table;
  readonly #changed: Table;

  constructor(files: readonly SyntaxFile[], previous?: SectionIndex) {
    const shared = previous && previous.#shared;
    const changed = files.filter((file) => !shared?.files.has(file));
    const canShare = shared !== undefined && changed.length <= maxChanged;
    this.#positions = new Map(files.map((file, position) => [file, position]));
    this.#shared = canShare ? shared : tableOf(files);
    this.#changed = tableOf(canShare ? changed : []);
  }

  /** In the order of the files. */
  named(kind: SectionKind, name: string): Section[] {
    const key = keyOf(kind, name);
    const positions = this.#positions;
    const found = (this.#shared.byKey.get(key) ?? []).filter(({ file }) => positions.has(file));
    found.push(...(this.#changed.byKey.get(key) ?? []));
    if (found.length > 1) found.sort((a, b) => positions.get(a.file)! - positions.get(b.file)!);
    return found.map(({ section }) => section);
  }
}

function tableOf(files: readonly SyntaxFile[]): Table {
  const byKey: Table["byKey"] = new Map();
  for (const file of files) {
    for (const section of file.sections.filter(isDeclaring)) {
      const key = keyOf(section.kind, section.name.text);
      if (!byKey.get(key)?.push({ section, file })) byKey.set(key, [{ section, file }]);
    }
  }
  return { files: new Set(files), byKey };
}

/** The text above a file's first header declares nothing when there is none. */
export function isDeclaring(section: Section): boolean {
  return section.header ? section.name.text !== "" : section.template.length > 0;
}

/** Prompts and types go by the name they generate, so `[]LineItem` finds `.type line_item`. */
function keyOf(kind: SectionKind, name: string): string {
  return `${kind} ${kind === "title" || kind === "type" ? pascalCase(name) : name}`;
}
