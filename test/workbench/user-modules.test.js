import { expect, onTestFinished, test } from "vitest";
import { startProvider } from "../support/providers/index.js";
import { edit, succeed } from "../toolchain/support.js";
import { support, supportModel, workbench } from "./support.js";

const chat = ["run", "support", "-i", "shop=Acme", "--model", "model.ts", "-m", "Where is A-1?"];
const files = { "support.af": support, "model.ts": supportModel };
const env = { SHOP_KEY_LIVE: 'dummy-0123456789-"abc' };

test("a saved test holds no credentials, and passes without them", async () => {
  const project = workbench({
    ...files,
    "tools.ts": 'export const lookupOrder = () => ({ key: process.env.SHOP_KEY_LIVE, db: "postgres://me:pw@db" });',
  });
  const args = [...chat, "-m", `${env.SHOP_KEY_LIVE} is my key`, "--tools", "tools.ts", "--save", "Leaky"];
  expect(await project.afWith({ env }, ...args)).toMatchObject({ code: 0 });
  expect(project.read("support.af")).toContain(
    '.stub lookup_order {"key":"[redacted]","db":"postgres://me:[redacted]@db"}',
  );
  expect(project.read("support.af") + project.read("__recordings__/support/leaky.json")).not.toContain("dummy-0123");
  expect((await project.af("test")).output).toContain("1 passed, 0 failed");
});

test("failures hold no credentials, on the terminal or in JUnit", async () => {
  const project = workbench({
    ...files,
    "support.af": `${support}\n.test Leaky\n.input shop "Acme"\n.message A-1\n.expect text eq "Done"\n`,
    "gives.ts": "export const lookupOrder = () => process.env.SHOP_KEY_LIVE;",
    "throws.ts": "export const lookupOrder = () => { throw new Error(process.env.SHOP_KEY_LIVE); };",
  });
  for (const tools of ["gives.ts", "throws.ts"]) {
    const args = ["test", "--live", "--model", "model.ts", "--tools", tools, "--junit", "junit.xml"];
    const { output } = await project.afWith({ env }, ...args);
    for (const text of [output, project.read("junit.xml")]) {
      expect(text).toContain("[redacted]");
      expect(text).not.toContain("dummy-0123");
    }
  }
});

test.each([
  ['throw new Error("boom");', /^af: \S+tools\.ts failed as it loaded: Error: boom\n.*tools\.ts:1:7/],
  ['export default () => { throw new Error("boom"); };', /^af: the default function of \S+ failed: Error: boom\n/],
  ["export const lookupOrder = 3;", /^af: \S+tools\.ts: lookupOrder must be a function/],
  ['import "absent";', /^af: .*Could not resolve "absent"/],
])("the tools module `%s` is explained in the user's terms", async (text, message) => {
  const { code, stderr } = await workbench({ ...files, "tools.ts": text }).af(...chat, "--tools", "tools.ts");
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(message) });
  expect(stderr).not.toMatch(/file:\/\/|node:internal|external/);
});

test("a missing seed fails even when no query would run", async () => {
  const result = await workbench(files).af(...chat, "--stub", "lookup_order=fine", "--seed", "absent.sql");
  expect(result).toMatchObject({ code: 1, stderr: "af: absent.sql: no such file\n" });
});

test("a module may name an optional package that is not installed", async () => {
  const tools = 'export const lookupOrder = () => "fine"; export const other = () => import("absent");';
  const { stdout } = await workbench({ ...files, "tools.ts": tools }).af(...chat, "--tools", "tools.ts");
  expect(stdout).toBe("Done: fine\n");
});

test("a provider is called through the project's edited copy of its adapter", async () => {
  const server = await startProvider("anthropic");
  onTestFinished(server.close);
  server.reply("Hello there.");
  const project = workbench(files, { packages: ["@anthropic-ai/sdk"] });
  await succeed(project.af("eject", "anthropic"));
  edit(project.path("src/agentflow/anthropic/index.ts"), "toBody(model,", 'toBody("routed",');
  const { output } = await project.af(...chat, "--model", "anthropic/small", "--base-url", server.options.baseURL);
  expect(output).toContain("Hello there.");
  expect(server.requests).toMatchObject([{ model: "routed" }]);
});
