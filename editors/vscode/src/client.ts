import { Uri } from "vscode";
import * as lsp from "vscode-languageclient/node";
import { projectOf, type Project } from "./project";

export async function startClient({ root, server }: Project): Promise<lsp.LanguageClient> {
  /** A project may hold another, which has its own server. */
  function isForeign(params: unknown): boolean {
    const uri = (params as { textDocument?: { uri: string } } | undefined)?.textDocument?.uri;
    return uri !== undefined && projectOf(Uri.parse(uri))?.root !== root;
  }
  const pattern = { baseUri: Uri.file(root).toString(), pattern: "**" };
  const client = new lsp.LanguageClient("agentflow", server, {
    documentSelector: [{ scheme: "file", language: "agentflow", pattern }],
    middleware: {
      sendRequest: async (type, params, token, next) =>
        isForeign(params) ? (null as never) : next(type, params, token),
      sendNotification: async (type, next, params) => (isForeign(params) ? undefined : next(type, params)),
    },
  });
  await client.start();

  // Query files get these alone, so that agentflow does not compete with a SQL formatter or highlighter.
  const forSql = { documentSelector: [{ scheme: "file", language: "sql", pattern }] };
  const registration = <Options>(id: string, options?: Options) => ({
    id: `sql ${id}`,
    registerOptions: { ...forSql, ...(options as Options) },
  });
  const { completionProvider } = client.initializeResult!.capabilities;
  client.getFeature(lsp.DidOpenTextDocumentNotification.method).register(registration("open"));
  client
    .getFeature(lsp.DidChangeTextDocumentNotification.method)
    .register(registration("change", { syncKind: lsp.TextDocumentSyncKind.Incremental }));
  client.getFeature(lsp.DidCloseTextDocumentNotification.method).register(registration("close"));
  client.getFeature(lsp.CompletionRequest.method).register(registration("completion", completionProvider));
  client.getFeature(lsp.HoverRequest.method).register(registration("hover"));
  client.getFeature(lsp.CodeActionRequest.method).register(registration("fixes"));
  return client;
}
