import { basename } from "node:path";
import { entry } from "../analysis/directory.ts";
import { runsQuery } from "../analysis/query-lookup.ts";
import { looksGenerated, outputPathOf } from "../emit/header.ts";
import { analyze, type Compilation } from "../project/compile.ts";
import type { Folder } from "../project/discover.ts";
import { readIfPresent } from "../project/files.ts";
import { parseFile } from "../project/load.ts";
import { isCurrent, pathOf, planOutputs, type Draft, type Output } from "../project/outputs.ts";
import type { SqlLoader } from "../project/sql-loader.ts";
import type { SyntaxFile } from "../syntax/ast.ts";
import type { Source } from "../syntax/source.ts";
import { roleOf } from "./roles.ts";

/** The latest compilation of one folder, and what it takes to redo as little of it as possible. */
export class FolderBuild {
  compilation: Compilation = { files: [], diagnostics: [], outputs: [], orphans: [] };
  isStale = true;
  readonly #parsed = new Map<string, SyntaxFile>();
  /** The outputs that are still good unless their sources have changed, by path. */
  #generated = new Map<string, { uses: Draft["uses"]; output: Output }>();

  /** Takes note of a change to one of the folder's files. */
  notice(path: string): void {
    if (looksGenerated(basename(path))) {
      if (!this.#isAsPlanned(path)) this.#redo([path]);
    } else if (roleOf(path) === "typescript") {
      this.#redo([...this.#generated.keys()]);
    } else if (roleOf(path)) {
      this.#parsed.delete(path);
      this.isStale = true;
    }
  }

  /** Takes note that a schema or query file has changed, here or elsewhere. */
  noticeSql(folder: Folder): void {
    const users = [...this.#parsed].filter(([, file]) => hasQuery(file));
    if (this.usesSql(folder)) this.#redo(users.map(([path]) => outputPathOf(path)));
  }

  usesSql({ fileNames }: Folder): boolean {
    return fileNames.some((name) => roleOf(name) === "sql") || [...this.#parsed.values()].some(hasQuery);
  }

  /** Compiles the folder again, and returns it with only the outputs that may differ from last time. */
  async update(folder: Folder, sqlLoader: SqlLoader): Promise<Compilation> {
    const parse = (path: string) => entry(this.#parsed, path, () => parseFile(path));
    const { files, diagnostics, drafts } = await analyze([folder], { sqlLoader, parse });
    const affected = this.#affected(drafts);
    const toWrite = drafts.map((draft) => (affected.has(draft.source) ? draft : { ...draft, emit: undefined }));
    const plan = await planOutputs([folder], toWrite);

    const fresh = new Map(plan.outputs.map((output) => [output.path, output]));
    const before = this.#generated;
    this.#generated = new Map();
    for (const draft of drafts.filter(({ emit }) => emit)) {
      const path = pathOf(draft);
      const output = affected.has(draft.source) ? fresh.get(path) : before.get(path)?.output;
      if (output) this.#generated.set(path, { uses: draft.uses, output });
    }
    const outputs = Array.from(this.#generated.values(), ({ output }) => output);
    this.compilation = { files, outputs, orphans: plan.orphans, diagnostics: [...diagnostics, ...plan.diagnostics] };
    this.isStale = false;
    return { ...this.compilation, outputs: plan.outputs };
  }

  #redo(outputPaths: string[]): void {
    for (const path of outputPaths) this.#generated.delete(path);
    this.isStale = true;
  }

  /** The sources that have changed or whose names now lead elsewhere, and all that use them. */
  #affected(drafts: Draft[]): Set<Source> {
    const affected = new Set<Source>();
    const users = new Map<Source, Source[]>();
    for (const draft of drafts) {
      const { source, uses = new Set<Source>() } = draft;
      const before = this.#generated.get(pathOf(draft));
      const usedBefore = [...(before?.uses ?? [])];
      const isSame =
        before?.output.source === source &&
        usedBefore.length === uses.size &&
        usedBefore.every((used) => uses.has(used));
      if (!isSame) affected.add(source);
      for (const used of uses) entry(users, used, () => []).push(source);
    }
    for (const source of affected) for (const user of users.get(source) ?? []) affected.add(user);
    return affected;
  }

  /** Writing outputs and removing orphans are changes too, which call for nothing more. */
  #isAsPlanned(path: string): boolean {
    const existing = readIfPresent(path);
    const output = this.#generated.get(path)?.output;
    if (output) return isCurrent({ ...output, existing });
    return existing === undefined && this.compilation.orphans.includes(path);
  }
}

function hasQuery({ sections }: SyntaxFile): boolean {
  return sections.some(runsQuery);
}
