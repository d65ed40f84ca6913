// Sets what would be generated beside what is on disk, and brings the disk up to date.
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { entry } from "../analysis/directory.ts";
import { foreignOutput, sharedOutput } from "../diagnostics/catalogue/files.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { companions, looksGenerated, outputPathOf, readHeader, type Companion } from "../emit/header.ts";
import { normalised, type Source } from "../syntax/source.ts";
import type { Folder } from "./discover.ts";
import { readIfPresent, writeAtomically } from "./files.ts";
import { formatterFor, type Formatter } from "./prettier.ts";

export interface Draft {
  source: Source;
  folder: Folder;
  /** Absent for the main module of the source. */
  companion?: Companion;
  emit: (() => string) | undefined;
  /** The other sources that it names something in. */
  uses?: ReadonlySet<Source>;
}

export function pathOf({ source, companion }: Draft): string {
  return outputPathOf(source.path, companion);
}

export interface Output {
  path: string;
  source: Source;
  text: string;
  /** What the file holds now, with any BOM and CRLF line ends set aside. */
  existing: string | undefined;
}

export interface Plan {
  outputs: Output[];
  /** Generated files whose source is gone. */
  orphans: string[];
  diagnostics: Diagnostic[];
}

export async function planOutputs(folders: readonly Folder[], drafts: readonly Draft[]): Promise<Plan> {
  const outputs: Output[] = [];
  const diagnostics: Diagnostic[] = [];
  const lastGood: { folder: Folder; text: string }[] = [];
  const owners = new Map<string, Source>();
  const formatters = new Map<Folder, Formatter | undefined>();
  for (const draft of drafts) {
    const { source, folder, emit } = draft;
    const path = pathOf(draft);
    const top = source.at({ start: 0, end: 0 });
    const owner = entry(owners, path.toLowerCase(), () => source);
    const onDisk = readIfPresent(path);
    const existing = onDisk && normalised(onDisk);
    if (owner !== source) diagnostics.push(sharedOutput(top, basename(path), owner.name));
    else if (existing && !readHeader(existing)) diagnostics.push(foreignOutput(top, basename(path)));
    else if (emit) {
      const format = entry(formatters, folder, () => formatterFor(folder.path));
      outputs.push({ path, source, existing, text: format ? await format(emit(), path, existing) : emit() });
    } else if (existing) lastGood.push({ folder, text: existing });
  }
  const expected = new Set(drafts.map(pathOf));
  const orphans = folders.flatMap((folder) => {
    const found = orphansIn(folder, expected);
    // Last good outputs go on working only while all that they import is there.
    const isNeeded = (orphan: string) =>
      lastGood.some((kept) => kept.folder === folder && kept.text.includes(`/${basename(orphan, ".ts")}`));
    return found.some(isNeeded) ? [] : found;
  });
  return { outputs, diagnostics, orphans };
}

/** A renamed copy of a generated file is the user's, so its header must name the file that it is in. */
function orphansIn({ path, fileNames, only }: Folder, expected: Set<string>): string[] {
  const candidates = only ? [] : fileNames.filter(looksGenerated).map((name) => join(path, name));
  return candidates.filter((candidate) => {
    const header = expected.has(candidate) ? undefined : readHeader(normalised(readFileSync(candidate, "utf8")));
    const names = header && [undefined, ...companions].map((companion) => outputPathOf(header.sourceName, companion));
    return names?.includes(basename(candidate));
  });
}

export function isCurrent({ text, existing }: Output): boolean {
  return text === existing || normalised(text) === existing;
}

/** Writes the outputs that changed and removes the orphans. Returns the paths written. */
export function writeOutputs({ outputs, orphans }: Plan): string[] {
  // First, since a source renamed only in case has the same output on a disk that ignores case.
  for (const orphan of orphans) rmSync(orphan, { force: true });
  const changed = outputs.filter((output) => !isCurrent(output));
  for (const { path, text } of changed) writeAtomically(path, text);
  return changed.map(({ path }) => path);
}
