import type { Diagnostic, PublishDiagnosticsParams } from "vscode-languageserver";
import { entry } from "../analysis/directory.ts";
import { diagnosticsOf, failureDiagnostic, toLspDiagnostic } from "./diagnostics.ts";
import { pathOf, uriOf } from "./positions.ts";
import { viewOf } from "./view.ts";
import type { Workspace } from "./workspace.ts";

/** Keeps the editor's diagnostics up to date, and sends only those that it does not have. */
export class Publisher {
  readonly #workspace: Workspace;
  readonly #send: (params: PublishDiagnosticsParams) => void;
  /** What was last sent for each URI, as JSON. */
  readonly #sent = new Map<string, string>();

  constructor(workspace: Workspace, send: (params: PublishDiagnosticsParams) => void) {
    this.#workspace = workspace;
    this.#send = send;
  }

  /** Covers the open files, and the migrations that they rely on. */
  async publish(): Promise<void> {
    const outdated = new Set(this.#sent.keys());
    const inMigrations = new Map<string, Diagnostic[]>();
    const publish = (params: PublishDiagnosticsParams) => {
      outdated.delete(params.uri);
      const json = JSON.stringify(params);
      if (this.#sent.get(params.uri) !== json) this.#send(params);
      this.#sent.set(params.uri, json);
    };

    for (const { uri, version } of this.#workspace.buffers) {
      try {
        const directory = await this.#workspace.directoryAround(uri);
        for (const diagnostic of directory.environment.sql.flatMap((sql) => sql.diagnostics))
          entry(inMigrations, uriOf(diagnostic.location.source), () => [toLspDiagnostic(diagnostic)]);
        const view = viewOf(pathOf(uri), directory);
        if (view) publish({ uri, version, diagnostics: diagnosticsOf(view) });
      } catch (error) {
        publish({ uri, version, diagnostics: [failureDiagnostic(error as Error)] });
      }
    }
    for (const [uri, diagnostics] of inMigrations) publish({ uri, diagnostics });
    for (const uri of outdated) {
      this.#sent.delete(uri);
      this.#send({ uri, diagnostics: [] });
    }
  }
}
