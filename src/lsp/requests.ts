// Which feature answers which request.
import * as lsp from "vscode-languageserver";
import { UserError } from "../project/errors.ts";
import { completionsAt, triggerCharacters } from "./completion/complete.ts";
import { definitionAt } from "./definition.ts";
import { quickFixes } from "./diagnostics.ts";
import { formattingEdits } from "./formatting.ts";
import { hoverAt } from "./hover.ts";
import { highlightsAt, referencesAt } from "./references.ts";
import { rename, renameRangeAt } from "./rename.ts";
import { semanticTokensOf, tokenTypes } from "./semantic-tokens.ts";
import { symbolsOf } from "./symbols.ts";
import { pathOf } from "./positions.ts";
import { viewOf, type AfView, type View } from "./view.ts";
import type { Workspace } from "./workspace.ts";

export const capabilities: lsp.ServerCapabilities = {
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

type InDocument = { textDocument: { uri: string } };

export function answerRequests(connection: lsp.Connection, workspace: Workspace): void {
  function inAnyFile<Params extends InDocument, Result>(answer: (view: View, params: Params) => Result) {
    return async (params: Params) => {
      const { uri } = params.textDocument;
      const directory = await workspace.directoryAround(uri).catch((error: unknown) => {
        // The file's diagnostics already say what is wrong.
        if (!(error instanceof UserError)) throw error;
      });
      const view = directory && viewOf(pathOf(uri), directory);
      return (view && answer(view, params)) ?? null;
    };
  }
  function inAfFile<Params extends InDocument, Result>(answer: (view: AfView, params: Params) => Result) {
    return inAnyFile((view, params: Params) => ("file" in view ? answer(view, params) : undefined));
  }
  function atCursor<Params extends lsp.TextDocumentPositionParams, Result>(
    answer: (view: AfView, offset: number, params: Params) => Result,
  ) {
    return inAfFile((view, params: Params) => answer(view, view.source.offset(params.position), params));
  }

  connection.onCompletion(inAnyFile((view, { position }) => completionsAt(view, view.source.offset(position))));
  connection.onHover(inAnyFile((view, { position }) => hoverAt(view, view.source.offset(position))));
  connection.onCodeAction(inAnyFile(quickFixes));
  connection.onDefinition(atCursor(definitionAt));
  connection.onReferences(atCursor(referencesAt));
  connection.onDocumentHighlight(atCursor(highlightsAt));
  connection.onPrepareRename(atCursor(renameRangeAt));
  connection.onRenameRequest(atCursor((view, offset, { newName }) => rename(view, offset, newName)));
  connection.onDocumentFormatting(inAfFile(formattingEdits));
  connection.onDocumentSymbol(inAfFile(symbolsOf));
  connection.languages.semanticTokens.on(inAfFile(semanticTokensOf));
}
