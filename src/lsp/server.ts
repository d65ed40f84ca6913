// One editor's session: wires the protocol's messages to the workspace and the features.
import type { Readable, Writable } from "node:stream";
import * as lsp from "vscode-languageserver";
import { createProtocolConnection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { UserError } from "../project/errors.ts";
import { version } from "../project/package.ts";
import { completionsAt, triggerCharacters } from "./completion/complete.ts";
import { definitionAt } from "./definition.ts";
import { quickFixes } from "./diagnostics.ts";
import { formattingEdits } from "./formatting.ts";
import { hoverAt } from "./hover.ts";
import { pathOf } from "./positions.ts";
import { Publisher } from "./publisher.ts";
import { highlightsAt, referencesAt } from "./references.ts";
import { rename, renameRangeAt } from "./rename.ts";
import { semanticTokensOf, tokenTypes } from "./semantic-tokens.ts";
import { symbolsOf } from "./symbols.ts";
import type { View } from "./view.ts";
import { Workspace } from "./workspace.ts";

const capabilities: lsp.ServerCapabilities = {
  positionEncoding: lsp.PositionEncodingKind.UTF16,
  textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Incremental },
  completionProvider: { triggerCharacters },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentHighlightProvider: true,
  renameProvider: { prepareProvider: true },
  codeActionProvider: { codeActionKinds: [lsp.CodeActionKind.QuickFix] },
  documentFormattingProvider: true,
  documentSymbolProvider: true,
  semanticTokensProvider: { legend: { tokenTypes: [...tokenTypes], tokenModifiers: [] }, full: true },
};

/** Serves one editor until it leaves. Resolves to whether it asked to shut down first, as the protocol expects. */
export async function serve(input: Readable, output: Writable, debug: boolean): Promise<boolean> {
  let leave!: () => void;
  const left = new Promise<void>((resolve) => (leave = resolve));
  // The library's own watchdog ends the process, which may have other editors to serve.
  const watchDog = { shutdownReceived: false, initialize() {}, exit: leave };
  const options = debug ? { messageStrategy: { handleMessage: logMessage } } : {};
  const connection = lsp.createConnection((logger) => createProtocolConnection(input, output, logger, options), watchDog);
  input.once("close", leave);

  const workspace = new Workspace({
    onChange: () => publisher.schedule(),
    onError: (error) => console.error(`af: ${error.message}`),
  });
  const publisher = new Publisher(workspace, (params) => connection.sendDiagnostics(params));
  const documents = new lsp.TextDocuments(TextDocument);
  documents.onDidChangeContent(({ document }) => workspace.edited(document));
  documents.onDidClose(({ document }) => workspace.closed(document.uri));
  documents.listen(connection);
  connection.onDidChangeWatchedFiles(({ changes }) => changes.forEach(({ uri }) => workspace.changedOnDisk(pathOf(uri))));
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

function answerRequests(connection: lsp.Connection, workspace: Workspace): void {
  function inFile<Params extends { textDocument: { uri: string } }, Result>(answer: (view: View, params: Params) => Result) {
    return async (params: Params) => {
      const view = await workspace.view(params.textDocument.uri).catch((error: unknown) => {
        // The file's diagnostics already say what is wrong.
        if (!(error instanceof UserError)) throw error;
      });
      return (view && answer(view, params)) ?? null;
    };
  }
  function atCursor<Params extends lsp.TextDocumentPositionParams, Result>(
    answer: (view: View, offset: number, params: Params) => Result,
  ) {
    return inFile((view, params: Params) => answer(view, view.source.offset(params.position), params));
  }

  connection.onCompletion(atCursor(completionsAt));
  connection.onHover(atCursor(hoverAt));
  connection.onDefinition(atCursor(definitionAt));
  connection.onReferences(atCursor(referencesAt));
  connection.onDocumentHighlight(atCursor(highlightsAt));
  connection.onPrepareRename(atCursor(renameRangeAt));
  connection.onRenameRequest(atCursor((view, offset, { newName }) => rename(view, offset, newName)));
  connection.onCodeAction(
    inFile(({ source, file }, { range }) =>
      quickFixes(file.diagnostics, { start: source.offset(range.start), end: source.offset(range.end) }),
    ),
  );
  connection.onDocumentFormatting(inFile(formattingEdits));
  connection.onDocumentSymbol(inFile(symbolsOf));
  connection.languages.semanticTokens.on(inFile(semanticTokensOf));
}
