import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { workspace, type Uri } from "vscode";
import { TransportKind, type ServerOptions } from "vscode-languageclient/node";

export interface Project {
  root: string;
  server: ServerOptions;
}

/** The nearest install of agentflow serves a file, so the editor and `af gen` never disagree. */
export function projectOf(file: Uri): Project | undefined {
  const [command, ...args] = workspace.getConfiguration("agentflow", file).get<string[]>("command") ?? [];
  if (command) {
    const root = workspace.getWorkspaceFolder(file)?.uri.fsPath ?? dirname(file.fsPath);
    // Package managers are .cmd files on Windows, which only a shell runs.
    const options = { cwd: root, shell: process.platform === "win32" };
    return { root, server: { command, args: [...args, "lsp"], options } };
  }
  for (let root = dirname(file.fsPath); ; root = dirname(root)) {
    const manifest = join(root, "node_modules/agentflow/package.json");
    if (existsSync(manifest)) {
      const module = join(dirname(manifest), JSON.parse(readFileSync(manifest, "utf8")).bin.af);
      return { root, server: { module, args: ["lsp"], transport: TransportKind.stdio, options: { cwd: root } } };
    }
    if (root === dirname(root)) return undefined;
  }
}
