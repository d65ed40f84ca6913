import { basename } from "node:path";
import { entry } from "../analysis/directory.ts";
import { runsQuery } from "../analysis/query-lookup.ts";
import { looksGenerated, outputPathOf } from "../emit/header.ts";
import { analyze, type Compilation } from "../project/compile.ts";
import type { Folder } from "../project/discover.ts";
import { readIfPresent } from "../project/files.ts";
import { parseFile } from "../project/load.ts";
import { isCurrent, planOutputs, type Output } from "../project/outputs.ts";
import type { SqlLoader } from "../project/sql-loader.ts";
import type { SyntaxFile } from "../syntax/ast.ts";
import { roleOf } from "./folder-watcher.ts";

/** The latest compilation of one folder, and what it takes to redo as little of it as possible. */
export class FolderBuild {
  compilation: Compilation = { files: [], diagnostics: [], outputs: [], orphans: [] };
  isStale = true;
  readonly #parsed = new Map<string, SyntaxFile>();
  /** By output path. `emitted` is the text before Prettier, which is the slow step. */
  #generated = new Map<string, { emitted: string; output: Output }>();

  /** Whether a change to a schema or query file matters to it. */
  usesSql({ fileNames }: Folder): boolean {
    const hasSqlFile = fileNames.some((name) => roleOf(name) === "sql");
    return hasSqlFile || [...this.#parsed.values()].some(({ sections }) => sections.some(runsQuery));
  }

  /** Takes note of a change to one of the folder's files. */
  notice(path: string): void {
    if (!roleOf(path)) return;
    if (looksGenerated(basename(path)) && this.#isAsPlanned(path)) return;
    this.#parsed.delete(path);
    this.#generated.delete(path);
    this.isStale = true;
  }

  /** Compiles the folder again, and returns it with only the outputs that may differ from last time. */
  async update(folder: Folder, sqlLoader: SqlLoader): Promise<Compilation> {
    const parse = (path: string) => entry(this.#parsed, path, () => parseFile(path));
    const { files, diagnostics, drafts } = await analyze([folder], { sqlLoader, parse });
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
    return { ...this.compilation, outputs: plan.outputs };
  }

  /** Writing outputs and removing orphans are changes too, which call for nothing more. */
  #isAsPlanned(path: string): boolean {
    const existing = readIfPresent(path);
    const output = this.#generated.get(path)?.output;
    if (output) return isCurrent({ ...output, existing });
    return existing === undefined && this.compilation.orphans.includes(path);
  }
}
