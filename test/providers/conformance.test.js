import { modelConformance } from "agentflow/testing";
import { describe, expect, test } from "vitest";
import { servers } from "./support.js";

const subjects = [
  ["anthropic", "claude-opus-5-6"],
  ["anthropic", "claude-haiku-4-5"],
  ["openaiResponses", "gpt-6.2-sol"],
  ["openaiChat", "gpt-5.6-terra"],
  ["openaiChat", "mistral-large"],
  ["openaiChat", "deepseek-reasoner"],
  ["gemini", "gemini-4-hydrogen"],
  ["gemini", "gemini-2.5-flash"],
];

const backendOf = (server, model) => ({ model, reply: server.reply, requests: () => server.requests });

describe.each(subjects)("%s with %s", (api, model) => {
  const server = servers[api];
  for (const { name, run } of modelConformance(() => backendOf(server, server.model({ model })))) test(name, run);
});

test("the suite fails an adapter that takes a broken stream for an answer", async () => {
  const server = servers.anthropic;
  const careless = {
    generate: (request) =>
      server
        .model()
        .generate(request)
        .catch(() => ({ message: { role: "assistant", content: "" } })),
  };
  const check = modelConformance(() => backendOf(server, careless)).find(({ name }) => name.includes("breaks off"));
  await expect(check.run()).rejects.toThrow("expected the error provider_error, but got an answer");
});
