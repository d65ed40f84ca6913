import { cpSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { repository, run, temporaryFolder } from "../support/project.js";

const entries = [
  ["anthropic", "anthropic", "@anthropic-ai/sdk"],
  ["openaiResponses", "openai", "openai"],
  ["openaiChat", "openai", "openai"],
  ["gemini", "gemini", "@google/genai"],
];

test("an adapter loads with require and without its SDK, and its first call says what to install", async () => {
  const root = temporaryFolder();
  for (const path of ["package.json", "dist/runtime"]) {
    cpSync(join(repository, path), join(root, "node_modules/agentflow", path), { recursive: true });
  }
  const script = `for (const [name, folder] of ${JSON.stringify(entries)}) {
    const model = require("agentflow/" + folder)[name]({ model: "m", apiKey: "test-key", baseURL: "http://127.0.0.1" });
    model.generate({ system: [], messages: [], tools: [] }).catch((error) => console.log(error.message));
  }`;
  const { stdout } = await run(process.execPath, ["-e", script], { cwd: root });
  for (const [, , sdk] of entries) expect(stdout).toContain(`Install it with: npm install ${sdk}\n`);
});

test.each(entries)("a bundle with %s asks for its SDK and for no other package", (name, folder, sdk) => {
  const { metafile } = buildSync({
    stdin: { contents: `export { ${name} } from "agentflow/${folder}";`, resolveDir: repository },
    bundle: true,
    format: "esm",
    platform: "neutral",
    external: [sdk],
    metafile: true,
    write: false,
  });
  expect(metafile.outputs["stdin.js"].imports).toEqual([{ path: sdk, kind: "dynamic-import", external: true }]);
});
