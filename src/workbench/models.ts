import { resolve } from "node:path";
import type { Model } from "agentflow/agent";
import { oneOf, quote } from "../diagnostics/words.ts";
import { UserError } from "../project/errors.ts";
import type { Workspace } from "./workspace.ts";

interface Provider {
  keyVariables: string[];
  load(): Promise<(options: { model: string; baseURL: string | undefined; apiKey: string | undefined }) => Model>;
}

const providers = new Map<string, Provider>([
  [
    "anthropic",
    {
      keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
      load: async () => (await import("agentflow/anthropic")).anthropic,
    },
  ],
  [
    "openai",
    { keyVariables: ["OPENAI_API_KEY"], load: async () => (await import("agentflow/openai")).openaiResponses },
  ],
  [
    "openai-chat",
    { keyVariables: ["OPENAI_API_KEY"], load: async () => (await import("agentflow/openai")).openaiChat },
  ],
  [
    "gemini",
    { keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"], load: async () => (await import("agentflow/gemini")).gemini },
  ],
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
  return (await provider.load())({ model, baseURL, apiKey: isKeyless ? "none" : undefined });
}

async function modelIn(workspace: Workspace, path: string): Promise<Model> {
  const model = (await workspace.import(resolve(path)))["default"] as Model | undefined;
  if (typeof model?.generate !== "function") throw new UserError(`the default export of ${path} is not a model`);
  return model;
}
