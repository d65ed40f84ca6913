// The whole pipeline, in memory: folders -> checked files -> what each generated file should hold.
import { blockedSources, checkFile } from "../analysis/check.ts";
import { declaringSections, type Directory } from "../analysis/directory.ts";
import { checkImportable } from "../analysis/importable.ts";
import type { CheckedFile } from "../analysis/model.ts";
import { runsQuery } from "../analysis/query-lookup.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { companionEmitters } from "../emit/companions.ts";
import { emitFile } from "../emit/file.ts";
import { companions } from "../emit/header.ts";
import type { EmitOptions } from "../emit/module.ts";
import type { SyntaxFile } from "../syntax/ast.ts";
import { isSelected, type Folder } from "./discover.ts";
import { afPathsIn, loadDirectory, parseFile } from "./load.ts";
import { planOutputs, type Draft, type Plan } from "./outputs.ts";
import { emitOptionsFor } from "./specifiers.ts";
import type { SqlLoader } from "./sql-loader.ts";
import type { SqlStep } from "./sql-step.ts";

export interface Analysis {
  /** The `.af` files that were asked for. */
  files: CheckedFile[];
  diagnostics: Diagnostic[];
  /** How to generate each source that was asked for, or `undefined` where errors prevent it. */
  drafts: Draft[];
}

export type Compilation = Omit<Analysis, "drafts"> & Plan;

/** What a watcher keeps from one compilation to the next. */
export interface CompileOptions {
  sqlLoader?: SqlLoader | undefined;
  parse?: (path: string) => SyntaxFile;
}

export async function analyze(
  folders: readonly Folder[],
  { sqlLoader, parse = parseFile }: CompileOptions = {},
): Promise<Analysis> {
  let sql: SqlStep | undefined;
  const directories = new Map<Folder, Directory>();
  try {
    for (const folder of folders) {
      const files = afPathsIn(folder).map(parse);
      const hasSql =
        folder.fileNames.some((name) => /\.sql$/i.test(name)) || files.some(({ sections }) => sections.some(runsQuery));
      if (hasSql) sql ??= new (await import("./sql-step.ts")).SqlStep(sqlLoader);
      directories.set(folder, loadDirectory(folder, files, hasSql ? await sql!.packagesFor(folder, files) : []));
    }
  } finally {
    await sql?.close();
  }
  const { files, diagnostics, drafts } = checkDirectories(directories);
  const queries = (await sql?.drafts(directories)) ?? { diagnostics: [], drafts: [] };
  return { files, diagnostics: [...queries.diagnostics, ...diagnostics], drafts: [...drafts, ...queries.drafts] };
}

function checkDirectories(directories: ReadonlyMap<Folder, Directory>): Analysis {
  const files: CheckedFile[] = [];
  const drafts: Draft[] = [];
  for (const [folder, directory] of directories) {
    const blocked = blockedSources(directory);
    const options = emitOptionsFor(folder.path, folder.config);
    for (const syntax of directory.files) {
      const { source } = syntax;
      const file = checkFile(syntax, directory);
      if (!isSelected(folder, source.path)) continue;
      files.push(file);
      if (file.tests.length > 0 && declaringSections(syntax).every(({ kind }) => kind === "test")) continue;
      const emit = blocked.has(source) ? undefined : () => emitFile(file, options);
      const main = { source, folder, emit, uses: directory.dependenciesOf(source) };
      drafts.push(main, ...companionsOf(main, file, options));
    }
    // A file that was asked for may be held up by one that was not.
    const isHeldUp = folder.only && [...blocked].some((source) => isSelected(folder, source.path));
    for (const syntax of isHeldUp ? directory.files : []) {
      if (blocked.has(syntax.source) && !isSelected(folder, syntax.source.path))
        files.push(checkFile(syntax, directory));
    }
  }
  return { files, diagnostics: files.flatMap((file) => file.diagnostics), drafts };
}

/** A file with errors keeps whatever it has, since its model may lack what calls for a companion. */
function companionsOf(main: Draft, file: CheckedFile, options: EmitOptions): Draft[] {
  return companions.flatMap((companion) => {
    const { applies, emit } = companionEmitters[companion];
    if (!main.folder.config?.settings[companion] || (main.emit && !applies(file))) return [];
    // A companion may import the main module.
    const { source } = main;
    const report = (problem: Diagnostic) => void file.diagnostics.push(problem);
    const canEmit = main.emit && checkImportable(source.path, source.at({ start: 0, end: 0 }), report);
    return { ...main, companion, emit: canEmit ? () => emit(file, options) : undefined };
  });
}

export async function compile(folders: readonly Folder[], options?: CompileOptions): Promise<Compilation> {
  const { files, diagnostics, drafts } = await analyze(folders, options);
  const plan = await planOutputs(folders, drafts);
  return { ...plan, files, diagnostics: [...diagnostics, ...plan.diagnostics] };
}
