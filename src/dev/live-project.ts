// The project as it was last saved.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { nothingFound } from "../cli/paths.ts";
import type { CompileOptions } from "../project/compile.ts";
import { lazyTyper, SqlLoader } from "../project/sql-loader.ts";
import { watch } from "../watch/watch.ts";
import { pickModel } from "../workbench/models.ts";
import type { ToolSources } from "../workbench/toolbox.ts";
import { openWorkspace, type Workspace } from "../workbench/workspace.ts";
import { safeMessageOf } from "./secrets.ts";
import { parseMarked } from "./marks.ts";
import { outlineOf } from "./outline.ts";
import type { Outline, Values } from "./protocol.ts";

/** From the command line, which alone says what is loaded and where requests go. */
export interface Settings {
  patterns: string[];
  models: string[];
  baseUrl: string | undefined;
  sources: ToolSources;
}

export class LiveProject {
  readonly settings: Settings;
  /** Called when the outline changes. */
  readonly listeners = new Set<() => void>();
  readonly #typer = lazyTyper();
  workspace!: Workspace;
  outline!: Outline;
  #marked: Promise<Workspace> | undefined;

  private constructor(settings: Settings) {
    this.settings = settings;
  }

  /** Throws for a mistake on the command line. Mistakes in the files are for the page to show. */
  static async open(settings: Settings): Promise<LiveProject> {
    const { patterns, models, baseUrl } = settings;
    const project = new LiveProject(settings);
    await project.#refresh();
    if (project.workspace.files.length === 0) throw await nothingFound(patterns);
    // A module is loaded with each chat, since it may import a file that does not compile yet.
    for (const model of models.filter((choice) => !existsSync(choice))) {
      await pickModel(project.workspace, model, baseUrl);
    }
    return project;
  }

  /** Resolves once no save can be missed. */
  watch(): Promise<void> {
    return new Promise((resolve) => {
      this.listeners.add(resolve);
      watch(this.settings.patterns, {
        onCompilation: () => this.#refresh(),
        onError: (error) => this.#publish({ ...this.outline, failure: safeMessageOf(error) }),
      });
    });
  }

  /** A workspace that has loaded nothing yet, so it sees edits to the user's modules wherever they lie. */
  reopen(options?: CompileOptions): Promise<Workspace> {
    return openWorkspace(this.settings.patterns, { ...options, sqlLoader: new SqlLoader(this.#typer) });
  }

  /** One whose prompts mark what each variable printed. */
  marked(): Promise<Workspace> {
    return (this.#marked ??= this.reopen({ parse: parseMarked }));
  }

  sourcesFor({ caller, role }: { caller: Values; role: string }): ToolSources {
    const isAnonymous = Object.keys(caller).length === 0;
    return { ...this.settings.sources, caller: isAnonymous ? undefined : caller, role: role.trim() || undefined };
  }

  async #refresh(): Promise<void> {
    const { models, sources } = this.settings;
    this.workspace = await this.reopen();
    this.#marked = undefined;
    this.#publish({
      ...outlineOf(this.workspace, sources.toolsModule !== undefined),
      name: basename(process.cwd()),
      revision: Math.max(Date.now(), (this.outline?.revision ?? 0) + 1),
      models,
      role: sources.role ?? "",
    });
  }

  #publish(outline: Outline): void {
    this.outline = outline;
    for (const listener of this.listeners) listener();
  }
}
