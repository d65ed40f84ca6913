// A project compiled in memory. Nothing here reads or writes a generated file.
import { dirname } from "node:path";
import { entry } from "../analysis/directory.ts";
import type { Agent, CheckedFile, Declaration } from "../analysis/model.ts";
import { pascalCase } from "../analysis/names.ts";
import { teamOf, type Team } from "../analysis/team.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { renderDiagnostic } from "../diagnostics/render.ts";
import { closest, didYouMean } from "../diagnostics/suggest.ts";
import { oneOf, quote } from "../diagnostics/words.ts";
import { outputPathOf } from "../emit/header.ts";
import { analyze, type Analysis, type CompileOptions } from "../project/compile.ts";
import { discover, isSelected, openFolder, type Folder } from "../project/discover.ts";
import { UserError } from "../project/errors.ts";
import { relativePath } from "../project/files.ts";
import { pathOf } from "../project/outputs.ts";
import { importFresh, type Exports } from "./import-fresh.ts";

type Kind = Declaration["kind"];

export interface WorkspaceOptions extends CompileOptions {
  cwd?: string | undefined;
}

/** Compiles what `af gen` would for these paths. After an edit, open another. */
export async function openWorkspace(patterns: readonly string[], options: WorkspaceOptions = {}): Promise<Workspace> {
  const folders = await discover(patterns, options.cwd);
  // A file that was named may need any other of its folder.
  const whole = folders.map((folder) => ({ ...folder, only: undefined }));
  return new Workspace(folders, await analyze(whole, options), options);
}

export class Workspace {
  /** The `.af` files that were asked for. */
  readonly files: CheckedFile[];
  /** Those of their folders. */
  readonly diagnostics: Diagnostic[];
  readonly #neighbours: CheckedFile[];
  readonly #options: WorkspaceOptions;
  readonly #analyses = new Map<string, Promise<Analysis>>();
  readonly #modules = new Map<string, Promise<Exports>>();

  constructor(folders: readonly Folder[], analysis: Analysis, options: WorkspaceOptions) {
    const byPath = new Map(folders.map((folder) => [folder.path, folder]));
    this.files = analysis.files.filter(({ syntax: { source } }) =>
      isSelected(byPath.get(dirname(source.path))!, source.path),
    );
    this.diagnostics = analysis.diagnostics;
    this.#neighbours = analysis.files;
    this.#options = options;
    for (const { path } of folders) this.#analyses.set(path, Promise.resolve(analysis));
  }

  /** The one declaration that a user means by `name`. Earlier kinds go first. */
  find<Wanted extends Kind>(name: string, kinds: Wanted[]): Declaration & { kind: Wanted } {
    const all = this.files
      .flatMap(({ declarations }) => declarations)
      .filter((found): found is Declaration & { kind: Wanted } => kinds.includes(found.kind as Wanted));
    const isNamed = (found: Declaration) =>
      found.kind === "prompt" ? found.exports.class === pascalCase(name) : found.name === name;
    for (const kind of kinds) {
      const matches = all.filter((found) => found.kind === kind && isNamed(found));
      const places = matches.map(({ section }) => this.#showPath(section.source.path));
      if (matches.length > 1)
        throw new UserError(`${quote(name)} is in ${places.join(" and ")}; name one file after it`);
      if (matches[0]) return matches[0];
    }
    const names = all.map((found) => found.name);
    const { hint } = didYouMean(closest(name, names), names.length > 0 ? `Try ${oneOf(names)}.` : "");
    throw new UserError(`there is no ${kinds.join(" or ")} named ${quote(name)}. ${hint}`.trim());
  }

  fileOf({ section }: Pick<Declaration, "section">): CheckedFile {
    return this.#neighbours.find(({ syntax }) => syntax.source === section.source)!;
  }

  teamOf(agent: Agent, stubbed?: Iterable<string>): Team {
    const agents = this.#neighbours
      .filter(({ syntax }) => dirname(syntax.source.path) === folderOf(agent))
      .flatMap(({ declarations }) => declarations.filter((found) => found.kind === "agent"));
    return teamOf(agent, (name) => agents.find((found) => found.name === name)!, stubbed);
  }

  /** What the generated module that holds a declaration exports as `name`. */
  async exported<Value>({ section }: Pick<Declaration, "section">, name: string): Promise<Value> {
    return (await this.import(outputPathOf(section.source.path)))[name] as Value;
  }

  /** A generated module or one of the user's. All the generated code that it reaches is up to date. */
  import(path: string): Promise<Exports> {
    return entry(this.#modules, path, () => importFresh(path, (imported) => this.generatedCode(imported)));
  }

  /** What `af gen` would write at `path`, if anything. It throws when errors stand in the way. */
  async generatedCode(path: string): Promise<string | undefined> {
    const analyzeFolder = async () => analyze([await openFolder(dirname(path))], this.#options);
    const { drafts, diagnostics } = await entry(this.#analyses, dirname(path), analyzeFolder);
    const draft = drafts.find((planned) => pathOf(planned) === path);
    if (!draft || draft.emit) return draft?.emit!();
    const isRelevant = ({ source }: Diagnostic["location"]) =>
      dirname(source.path) === dirname(path) || /\.sql$/i.test(source.path);
    const errors = diagnostics
      .filter(({ severity, location }) => severity === "error" && isRelevant(location))
      .map((error) => renderDiagnostic(error, { showPath: this.#showPath }));
    throw new UserError([`${this.#showPath(draft.source.path)} does not compile`, ...errors].join("\n\n"));
  }

  readonly #showPath = (path: string) => relativePath(this.#options.cwd ?? process.cwd(), path);
}

export function folderOf({ section }: Pick<Declaration, "section">): string {
  return dirname(section.source.path);
}
