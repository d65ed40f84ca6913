import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { hasPostgres, startPostgres } from "../support/postgres.js";
import { afBinary, repository, run } from "../support/project.js";
import { startProvider } from "../support/providers/index.js";

const main = ["--import", "tsx", "examples/notes/main.ts"];
/** Nothing of the outer environment can name a database or a provider. */
const options = (env) => ({ cwd: repository, env: { PATH: process.env.PATH, ...env } });

async function loopbackProvider() {
  const provider = await startProvider("anthropic");
  onTestFinished(() => provider.close());
  provider.always("From the provider.");
  const { apiKey, baseURL } = provider.options;
  return { provider, env: { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseURL } };
}

function expectTour({ code, output }) {
  expect(output).toContain("scripted, so no provider is called");
  expect(output).toMatch(/Bob: GET \/notes\/\d+ *\n {2}404/);
  expect(output).toContain('"answer":"No note of yours says that."');
  expect(output).toMatch(/event: done \{"answer":"Note \d+ says \\"Buy oat milk/);
  expect(output).toMatch(/"status":"paused".*"answer":"It is deleted."/s);
  expect(output).toMatch(
    /Ada: GET \/notes *\n {2}200 \{"notes":\[\{"id":\d+,"body":"Call the dentist","pinned":false\}\]/,
  );
  expect(code).toBe(0);
}

test("the notes app is generated, and runs end to end on a scripted model even when a key is set", async () => {
  expect((await run(process.execPath, [afBinary, "check", "examples/notes"], options())).code).toBe(0);
  const { provider, env } = await loopbackProvider();
  expectTour(await run(process.execPath, main, options(env)));
  expect(provider.requests).toEqual([]);
});

test("--model uses that provider, and --serve keeps serving", async () => {
  const { provider, env } = await loopbackProvider();
  const child = spawn(
    process.execPath,
    [...main, "--serve", "--model", `anthropic/${provider.options.model}`],
    options(env),
  );
  onTestFinished(() => child.kill());
  let hint;
  for await (const line of createInterface(child.stdout))
    if ((hint = /"Authorization: (.*)" (\S+)\/notes/.exec(line))) break;
  const headers = { authorization: hint[1], "content-type": "application/json" };
  const response = await fetch(`${hint[2]}/chat`, { method: "POST", headers, body: '{"message":"Hi"}' });
  expect(await response.json()).toMatchObject({ answer: "From the provider." });
});

test.runIf(hasPostgres)("it runs on DATABASE_URL, and again once migrated", async () => {
  const server = await startPostgres();
  onTestFinished(() => server.stop());
  for (let time = 0; time < 2; time++)
    expectTour(await run(process.execPath, main, options({ DATABASE_URL: server.url })));
});
