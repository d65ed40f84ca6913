import { anthropic } from "agentflow/anthropic";
import { gemini } from "agentflow/gemini";
import { openaiChat, openaiResponses } from "agentflow/openai";
import { startServer } from "./server.js";

export const adapters = { anthropic, openaiResponses, openaiChat, gemini };
export const apis = Object.keys(adapters);

export const modelNames = {
  anthropic: "claude-opus-5-6",
  openaiResponses: "gpt-6.2-sol",
  openaiChat: "gpt-5.6-terra",
  gemini: "gemini-4-hydrogen",
};

/** A strict server for one API. `options` points an adapter at it, and `model()` is that adapter. */
export async function startProvider(api) {
  const server = await startServer(api);
  const options = { model: modelNames[api], apiKey: "test-key", baseURL: server.baseURL };
  return Object.assign(server, { options, model: (more) => adapters[api]({ ...options, ...more }) });
}
