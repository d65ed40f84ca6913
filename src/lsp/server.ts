// One editor's session: wires the protocol's messages to the workspace and the features.
import type { Readable, Writable } from "node:stream";
import * as lsp from "vscode-languageserver";
import { createProtocolConnection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { version } from "../project/package.ts";
import { coalesced } from "./coalesced.ts";
import { pathOf } from "./positions.ts";
import { Publisher } from "./publisher.ts";
import { answerRequests, capabilities } from "./requests.ts";
import { Workspace } from "./workspace.ts";

/** Serves one editor until it leaves. Resolves to whether it asked to shut down first, as the protocol expects. */
export async function serve(input: Readable, output: Writable, debug: boolean): Promise<boolean> {
  let leave!: () => void;
  const left = new Promise<void>((resolve) => (leave = resolve));
  // The library's own watchdog ends the process, which may have other editors to serve.
  const watchDog = { shutdownReceived: false, initialize() {}, exit: leave };
  const options = debug ? { messageStrategy: { handleMessage: logMessage } } : {};
  const connection = lsp.createConnection(
    (logger) => createProtocolConnection(input, output, logger, options),
    watchDog,
  );
  input.once("close", leave);

  const onError = (error: Error) => console.error(`af: ${error.message}`);
  const workspace = new Workspace({ onChange: coalesced(() => publisher.publish(), onError), onError });
  const publisher: Publisher = new Publisher(workspace, (params) => connection.sendDiagnostics(params));
  const documents = new lsp.TextDocuments(TextDocument);
  documents.onDidChangeContent(({ document }) => workspace.edited(document));
  documents.onDidClose(({ document }) => workspace.closed(document.uri));
  documents.listen(connection);
  connection.onDidChangeWatchedFiles(({ changes }) =>
    changes.forEach(({ uri }) => workspace.changedOnDisk(pathOf(uri))),
  );
  connection.onInitialize(() => ({ capabilities, serverInfo: { name: "agentflow", version } }));
  answerRequests(connection, workspace);
  connection.listen();

  await left;
  await workspace.close();
  connection.dispose();
  return watchDog.shutdownReceived;
}

function logMessage(message: lsp.Message, next: (message: lsp.Message) => void): void {
  console.error(`${new Date().toISOString()} ${JSON.stringify(message)}`);
  next(message);
}
