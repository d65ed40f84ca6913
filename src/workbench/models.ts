import { join, resolve } from "node:path";
import type { Model } from "agentflow/agent";
import { oneOf, quote } from "../diagnostics/words.ts";
import { ejectedFolders, findConfig } from "../project/config.ts";
import { UserError } from "../project/errors.ts";
import type { Workspace } from "./workspace.ts";

type Adapter = (options: { model: string; baseURL: string | undefined; apiKey: string | undefined }) => Model;

interface Provider {
  /** The runtime folder, and its export. */
  folder: string;
  adapter: string;
  keyVariables: string[];
}

const providers = new Map<string, Provider>([
  [
    "anthropic",
    { folder: "anthropic", adapter: "anthropic", keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"] },
  ],
  ["openai", { folder: "openai", adapter: "openaiResponses", keyVariables: ["OPENAI_API_KEY"] }],
  ["openai-chat", { folder: "openai", adapter: "openaiChat", keyVariables: ["OPENAI_API_KEY"] }],
  ["gemini", { folder: "gemini", adapter: "gemini", keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"] }],
]);

/** `choice` is `provider/id`, or the path of a module whose default export is a model. Keys come from the environment. */
export async function pickModel(workspace: Workspace, choice: string, baseURL?: string): Promise<Model> {
  if (/\.[cm]?[jt]s$/.test(choice)) return modelIn(workspace, choice);
  const [, name = "", model = ""] = /^([^/]+)\/(.+)$/.exec(choice) ?? [];
  const provider = providers.get(name);
  if (!provider) {
    const forms = [...providers.keys()].map((known) => `${known}/<id>`);
    throw new UserError(
      `${quote(choice)} names no model: write ${oneOf(forms)}, or the path of a module that exports one`,
    );
  }
  if (baseURL !== undefined && !(/^https?:\/\//i.test(baseURL) && URL.canParse(baseURL)))
    throw new UserError("the base URL must be an http:// or https:// address");
  // Local servers need no key, but the SDKs insist on one.
  const isKeyless = baseURL !== undefined && !provider.keyVariables.some((variable) => process.env[variable]);
  return (await adapterOf(provider, workspace))({ model, baseURL, apiKey: isKeyless ? "none" : undefined });
}

/** An ejected copy is what production calls, and its edits may say where requests have to go. */
async function adapterOf({ folder, adapter }: Provider, workspace: Workspace): Promise<Adapter> {
  const copy = ejectedFolders(await findConfig(process.cwd())).get(folder);
  const packaged = `agentflow/${folder}`;
  const exports = await (copy ? workspace.import(join(copy, "index.ts")) : import(packaged));
  if (typeof exports[adapter] !== "function") throw new UserError(`${copy} no longer exports ${adapter}`);
  return exports[adapter];
}

async function modelIn(workspace: Workspace, path: string): Promise<Model> {
  const model = (await workspace.import(resolve(path)))["default"] as Model | undefined;
  if (typeof model?.generate !== "function") throw new UserError(`the default export of ${path} is not a model`);
  return model;
}
