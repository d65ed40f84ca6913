// The whole pipeline, in memory: folders -> checked files -> what each generated file should hold.
import { blockedSources, checkFile } from "../analysis/check.ts";
import type { CheckedFile } from "../analysis/model.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { emitFile } from "../emit/file.ts";
import { isSelected, type Folder } from "./discover.ts";
import { loadDirectory } from "./load.ts";
import { planOutputs, type Draft, type Plan } from "./outputs.ts";
import { emitOptionsFor } from "./specifiers.ts";

export interface Analysis {
  /** The `.af` files that were asked for. */
  files: CheckedFile[];
  diagnostics: Diagnostic[];
  /** How to generate each source that was asked for, or `undefined` where errors prevent it. */
  drafts: Draft[];
}

export type Compilation = Omit<Analysis, "drafts"> & Plan;

export async function analyze(folders: readonly Folder[]): Promise<Analysis> {
  const files: CheckedFile[] = [];
  const drafts: Draft[] = [];
  for (const folder of folders) {
    const directory = loadDirectory(folder);
    const blocked = blockedSources(directory);
    const options = emitOptionsFor(folder.path, folder.config);
    for (const syntax of directory.files) {
      const { source } = syntax;
      const file = checkFile(syntax, directory);
      if (!isSelected(folder, source.path)) continue;
      files.push(file);
      drafts.push({ source, folder, emit: blocked.has(source) ? undefined : () => emitFile(file, options) });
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

export async function compile(folders: readonly Folder[]): Promise<Compilation> {
  const { files, diagnostics, drafts } = await analyze(folders);
  const plan = await planOutputs(folders, drafts);
  return { ...plan, files, diagnostics: [...diagnostics, ...plan.diagnostics] };
}
