import { DiagnosticSeverity, Range, type PublishDiagnosticsParams } from "vscode-languageserver";
import { toLspDiagnostic } from "./diagnostics.ts";
import type { DocumentSource } from "./positions.ts";
import type { Workspace } from "./workspace.ts";

/** Keeps the editor's diagnostics up to date, and sends only those that it does not have. */
export class Publisher {
  readonly #workspace: Workspace;
  readonly #send: (params: PublishDiagnosticsParams) => void;
  /** What was last sent for each URI, as JSON. */
  readonly #sent = new Map<string, string>();
  #isDue = false;
  #running = Promise.resolve();

  constructor(workspace: Workspace, send: (params: PublishDiagnosticsParams) => void) {
    this.#workspace = workspace;
    this.#send = send;
  }

  /** Changes that arrive together are checked once. */
  schedule(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => (this.#running = this.#running.then(() => this.#publishAll())));
  }

  async #publishAll(): Promise<void> {
    this.#isDue = false;
    const gone = new Set(this.#sent.keys());
    for (const buffer of [...this.#workspace.buffers.values()].reverse()) {
      for (const params of await this.#check(buffer)) {
        gone.delete(params.uri);
        const json = JSON.stringify(params);
        if (this.#sent.get(params.uri) !== json) this.#send(params);
        this.#sent.set(params.uri, json);
      }
    }
    for (const uri of gone) {
      this.#sent.delete(uri);
      this.#send({ uri, diagnostics: [] });
    }
  }

  async #check({ uri, version }: DocumentSource): Promise<PublishDiagnosticsParams[]> {
    try {
      const view = await this.#workspace.view(uri);
      return view ? [{ uri, version, diagnostics: view.file.diagnostics.map(toLspDiagnostic) }] : [];
    } catch (error) {
      // What stops `af gen`, such as a broken config, has no place in the file.
      const { message } = error as Error;
      const diagnostic = { range: Range.create(0, 0, 0, 0), severity: DiagnosticSeverity.Error, source: "af", message };
      return [{ uri, version, diagnostics: [diagnostic] }];
    }
  }
}
