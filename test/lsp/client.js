// A minimal editor, which talks to a real `af lsp`. It does not watch files.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";

export function spawnServer(root, ...args) {
  return spawn(process.execPath, [join(import.meta.dirname, "../../dist/lib/af.cjs"), "lsp", ...args], { cwd: root });
}

export async function startEditor(root) {
  const server = spawnServer(root, "--stdio");
  server.stderr.pipe(process.stderr);
  return Object.assign(await connectEditor(root, server.stdout, server.stdin), { server });
}

export async function connectEditor(root, input, output) {
  const editor = new Editor(root, createProtocolConnection(input, output));
  const { capabilities } = await editor.connection.sendRequest("initialize", {
    processId: null,
    rootUri: null,
    capabilities: {},
  });
  await editor.connection.sendNotification("initialized", {});
  return Object.assign(editor, { capabilities });
}

class Editor {
  documents = new Map();
  published = new Map();
  #events = new EventEmitter();

  constructor(root, connection) {
    this.root = root;
    this.connection = connection;
    connection.onNotification("textDocument/publishDiagnostics", (params) => {
      this.published.set(params.uri, params);
      this.#events.emit("published");
    });
    connection.listen();
  }

  uri(name) {
    return name.includes(":") ? name : pathToFileURL(join(this.root, name)).href;
  }

  /** Opens a file with this text, or replaces its text. A `¦` in it is the cursor, and not part of the text. */
  type(name, marked) {
    const uri = this.uri(name);
    const text = marked.replace("¦", "");
    const version = (this.documents.get(uri)?.version ?? 0) + 1;
    const document = TextDocument.create(uri, "agentflow", version, text);
    this.documents.set(uri, document);
    this.cursor = { textDocument: { uri }, position: document.positionAt(marked.indexOf("¦")) };
    if (version === 1) this.#notify("didOpen", { textDocument: { uri, languageId: "agentflow", version, text } });
    else this.#notify("didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
    return this;
  }

  close(name) {
    this.documents.delete(this.uri(name));
    this.published.delete(this.uri(name));
    this.#notify("didClose", { textDocument: { uri: this.uri(name) } });
  }

  /** Sends a request about the file last typed in, at its cursor. */
  ask(method, params) {
    return this.connection.sendRequest(`textDocument/${method}`, { ...this.cursor, ...params });
  }

  async completions() {
    return (await this.ask("completion")).map(({ label }) => label);
  }

  async hover() {
    return (await this.ask("hover"))?.contents.value;
  }

  /** The diagnostics of a file's current text, once they satisfy `isAwaited`. */
  async diagnostics(name, isAwaited = () => true) {
    const uri = this.uri(name);
    for (;;) {
      const { version, diagnostics } = this.published.get(uri) ?? {};
      const isCurrent = diagnostics && (version === undefined || version === this.documents.get(uri)?.version);
      if (isCurrent && isAwaited(diagnostics)) return diagnostics;
      await once(this.#events, "published");
    }
  }

  /** A location as `file:line: text [marked] text`. */
  show({ uri, range }) {
    const line = this.#document(uri).getText().split(/\r?\n/)[range.start.line];
    const [from, to] = [range.start.character, range.end.character];
    const name = relative(this.root, fileURLToPath(uri));
    return `${name}:${range.start.line + 1}: ${line.slice(0, from)}[${line.slice(from, to)}]${line.slice(to)}`;
  }

  /** The text that each file would have after a workspace edit. */
  applied({ changes }) {
    const texts = Object.entries(changes).map(([uri, edits]) => [
      relative(this.root, fileURLToPath(uri)),
      TextDocument.applyEdits(this.#document(uri), edits),
    ]);
    return Object.fromEntries(texts);
  }

  async quit() {
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
  }

  #document(uri) {
    return this.documents.get(uri) ?? TextDocument.create(uri, "", 0, readFileSync(new URL(uri), "utf8"));
  }

  #notify(method, params) {
    void this.connection.sendNotification(`textDocument/${method}`, params);
  }
}
