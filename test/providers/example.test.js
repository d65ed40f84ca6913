import { expect, test } from "vitest";
import { repository, run } from "../support/project.js";
import { everyServer, servers } from "./support.js";

const example = (args, env) =>
  run(process.execPath, ["--import", "tsx", "examples/switching-providers/main.ts", ...args], { cwd: repository, env });

test("the example of switching providers runs offline, and says so", async () => {
  expect((await example([], {})).output).toMatch(/scripted models[^]*raining in Oslo[^]*A raincoat/);
});

test("it carries a conversation across real adapters, with keys and URLs from the environment", async () => {
  const used = everyServer.filter(({ api }) => api !== "openaiChat");
  for (const server of used) {
    server.reply({ thinking: "Hmm.", calls: [{ name: "get_weather", args: { city: "Oslo" } }] }, `From ${server.api}.`);
  }
  const { output } = await example(
    used.map(({ api, options }) => `${api}:${options.model}`),
    {
      ANTHROPIC_API_KEY: "test-key",
      ANTHROPIC_BASE_URL: servers.anthropic.baseURL,
      OPENAI_API_KEY: "test-key",
      OPENAI_BASE_URL: servers.openaiResponses.baseURL,
      GEMINI_API_KEY: "test-key",
      GOOGLE_GEMINI_BASE_URL: servers.gemini.baseURL,
    },
  );
  expect(output).toContain("gemini-4-hydrogen: From gemini.");
  expect(JSON.stringify(servers.gemini.requests[0])).toMatch(/From anthropic.*From openaiResponses/);
});
