import { commands, window, workspace, type ExtensionContext, type TextDocument } from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import { startClient } from "./client";
import { projectOf } from "./project";

/** By project root. A client that fails to start has told the user why. */
const clients = new Map<string, Promise<LanguageClient | undefined>>();
let hasWarned = false;

export function activate({ subscriptions }: ExtensionContext): void {
  subscriptions.push(
    workspace.onDidOpenTextDocument(serve),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("agentflow") && restart()),
    commands.registerCommand("agentflow.restart", restart),
  );
  workspace.textDocuments.forEach(serve);
}

export async function deactivate(): Promise<void> {
  const running = [...clients.values()];
  clients.clear();
  await Promise.allSettled(running.map(async (client) => (await client)?.dispose()));
}

async function restart(): Promise<void> {
  await deactivate();
  hasWarned = false;
  workspace.textDocuments.forEach(serve);
}

function serve({ uri, languageId }: TextDocument): void {
  if (!workspace.isTrusted || uri.scheme !== "file" || !["agentflow", "sql"].includes(languageId)) return;
  const project = projectOf(uri);
  if (project) {
    if (!clients.has(project.root))
      clients.set(
        project.root,
        startClient(project).catch(() => undefined),
      );
  } else if (languageId === "agentflow" && !hasWarned) {
    hasWarned = true;
    void window
      .showWarningMessage(
        "agentflow is not installed in this project, so .af files get highlighting only.",
        "Look again",
      )
      .then((choice) => choice && restart());
  }
}
