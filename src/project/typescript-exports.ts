// What a folder's hand-written TypeScript files export, for loop element types and `.map`.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { StaticExportEntry } from "oxc-parser";
import { entry, type Environment } from "../analysis/directory.ts";
import { looksGenerated } from "../emit/header.ts";
import type { Folder } from "./discover.ts";

export function exportFinder({ path, fileNames }: Folder): Environment["exportersOf"] {
  const texts = new Map<string, string>();
  const parsed = new Map<string, StaticExportEntry[]>();
  const textOf = (file: string) => entry(texts, file, () => readFileSync(file, "utf8"));

  return (name, as) => {
    const files = fileNames.filter(isHandWritten).map((fileName) => join(path, fileName));
    const found = files
      .filter((file) => textOf(file).includes(name))
      .flatMap((file) =>
        entry(parsed, file, () => exportsIn(file, textOf(file))).map((exported) => ({ file, exported })),
      )
      .filter(({ file, exported }) => exported.exportName.name === name && isOfKind(exported, as, textOf(file)));
    // An index file that passes a name on is not a second meaning of it.
    const declared = found.filter(({ exported }) => !exported.moduleRequest);
    return [...new Set((declared.length > 0 ? declared : found.slice(0, 1)).map(({ file }) => file))];
  };
}

function isHandWritten(name: string): boolean {
  return /\.(?:[cm]?ts|tsx)$/.test(name) && !/\.(?:test|spec)\.\w+$/.test(name) && !looksGenerated(name);
}

function exportsIn(path: string, text: string): StaticExportEntry[] {
  // Loaded here because few folders need it, and analysis cannot await.
  const { parseSync } = createRequire(import.meta.url)("oxc-parser") as typeof import("oxc-parser");
  return parseSync(path, text).module.staticExports.flatMap(({ entries }) => entries);
}

function isOfKind({ isType, start, end }: StaticExportEntry, as: "type" | "value", text: string): boolean {
  return as === "value" ? !isType : !/^(?:const|let|var|function|async)\s(?!enum\s)/.test(text.slice(start, end));
}
