import { basename, dirname } from "node:path";
import { looksGenerated, outputPathOf } from "../emit/header.ts";
import { analyze, type Compilation } from "../project/compile.ts";
import type { Folder } from "../project/discover.ts";
import { readIfPresent } from "../project/files.ts";
import { isCurrent, planOutputs, type Output } from "../project/outputs.ts";
import { roleOf } from "./folder-watcher.ts";

/** The latest compilation of one folder, and what it takes to redo as little of it as possible. */
export class FolderBuild {
  compilation: Compilation = { files: [], diagnostics: [], outputs: [], orphans: [] };
  isStale = true;
  /** By output path. `emitted` is the text before Prettier, which is the slow step. */
  #generated = new Map<string, { emitted: string; output: Output }>();

  /** Takes note of a changed file, in this folder or elsewhere. */
  notice(path: string, folder: string): void {
    if (roleOf(path) === "sql") this.isStale = true;
    if (dirname(path) !== folder || !roleOf(path)) return;
    if (looksGenerated(basename(path)) && this.#isAsPlanned(path)) return;
    this.#generated.delete(path);
    this.isStale = true;
  }

  /** Compiles the folder again, and returns the outputs that may differ from last time. */
  async update(folder: Folder): Promise<Output[]> {
    const { files, diagnostics, drafts } = await analyze([folder]);
    const emitted = new Map<string, string>();
    const kept = new Map<string, Output>();
    const changedDrafts = drafts.map((draft) => {
      const [path, text] = [outputPathOf(draft.source.path), draft.emit?.()];
      if (text === undefined) return draft;
      emitted.set(path, text);
      const before = this.#generated.get(path);
      if (before?.emitted !== text) return { ...draft, emit: () => text };
      kept.set(path, { ...before.output, source: draft.source });
      return { ...draft, emit: undefined };
    });
    const plan = await planOutputs([folder], changedDrafts);

    const outputs = [...kept.values(), ...plan.outputs];
    this.#generated = new Map(outputs.map((output) => [output.path, { emitted: emitted.get(output.path)!, output }]));
    this.compilation = { files, outputs, orphans: plan.orphans, diagnostics: [...diagnostics, ...plan.diagnostics] };
    this.isStale = false;
    return plan.outputs;
  }

  /** Writing outputs and removing orphans are changes too, which call for nothing more. */
  #isAsPlanned(path: string): boolean {
    const existing = readIfPresent(path);
    const output = this.#generated.get(path)?.output;
    if (output) return isCurrent({ ...output, existing });
    return existing === undefined && this.compilation.orphans.includes(path);
  }
}
