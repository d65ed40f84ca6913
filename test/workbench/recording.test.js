import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, content, tool } from "agentflow";
import { recordModel, replayModel, scriptedModel } from "agentflow/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../support/project.js";

const file = join(temporaryFolder(), "new/recording.json");

async function record(script, use) {
  const model = recordModel(scriptedModel(script));
  await use(model);
  model.save(file);
  return readFileSync(file, "utf8");
}

const withTool = (run) => (model) =>
  new Agent({ model, tools: [tool({ name: "read", description: "Reads.", run })] }).run("Go");
const readOnce = [{ calls: [{ name: "read" }] }, "Done"];

test("a replay streams the recorded text and usage", async () => {
  await record([{ text: "Hello there", usage: { outputTokens: 2 } }], (model) => new Agent({ model }).run("Hi"));
  const events = [];
  for await (const event of new Agent({ model: replayModel(file) }).stream("Hi")) events.push(event);
  expect(events.flatMap((event) => (event.type === "text" ? event.text : []))).toEqual(["Hello ", "there"]);
  expect(events.at(-1).result.usage.outputTokens).toBe(2);
});

test("conversations replay in any order, each once", async () => {
  const ask = (model, messages) => Promise.all(messages.map((message) => new Agent({ model }).run(message)));
  await record(["one", "two", "three"], (model) => ask(model, ["a", "b", "a"]));
  const model = replayModel(file);
  expect((await ask(model, ["b", "a", "a"])).map(({ text }) => text)).toEqual(["two", "one", "three"]);
  await expect(ask(model, ["a"])).rejects.toThrow("called more often");
});

test("credentials are left out, and another value of one still replays", async () => {
  onTestFinished(vi.unstubAllEnvs);
  const [key, token] = [`sk-${"k".repeat(24)}`, "t".repeat(24)];
  const run = withTool(() => ({
    own: process.env.SHOP_TOKEN,
    log: `a\n${key} Bearer ${token} postgres://app:hunter2@db/shop`,
  }));
  vi.stubEnv("SHOP_TOKEN", "first-made-up-value");
  const text = await record(readOnce, run);
  for (const secret of ["first-made-up-value", key, token, "hunter2"]) expect(text).not.toContain(secret);
  vi.stubEnv("SHOP_TOKEN", "second-made-up-value");
  expect((await run(replayModel(file))).text).toBe("Done");
});

test("so are other services' keys, and passwords under shorter names", async () => {
  onTestFinished(vi.unstubAllEnvs);
  vi.stubEnv("SMTP_PASS", "a-made-up-value");
  const tail = "X".repeat(36);
  const keys = [`ghp_${tail}`, `github_pat_${tail}`, `sk_live_${tail}`, `xoxb-${tail}`, `AKIA${tail.slice(20)}`];
  const pem = ["-----BEGIN RSA PRIVATE", `KEY-----\n${tail}\n${tail}==\n-----END RSA PRIVATE KEY-----`].join(" ");
  const run = withTool(() => ({ keys, pem, smtp: process.env.SMTP_PASS, plain: "ASIAN ghp_short" }));
  const text = await record(readOnce, run);
  expect(text).not.toMatch(/XXXX|made-up/);
  expect(text).toContain("ASIAN ghp_short");
  expect((await run(replayModel(file))).text).toBe("Done");
});

test("an image is kept as a digest, which still shows a change", async () => {
  const showing = (data) =>
    withTool(() => content({ type: "image", source: { type: "base64", mediaType: "image/png", data } }));
  expect(await record(readOnce, showing("AAAABBBB"))).not.toContain("AAAABBBB");
  await showing("AAAABBBB")(replayModel(file));
  await expect(showing("CCCCDDDD")(replayModel(file))).rejects.toThrow(/-image \w+\n\+image \w+/);
});

test.each([
  ['{ "format": 2 }', "has format 2, and this agentflow reads format 1"],
  ['{ "format": 1, "model": {}, "conversations": [{}] }', "is not a recording"],
  ["null", "is not a recording"],
  ["<<<<<<< HEAD", "cannot be read"],
])("the file %s is refused", (text, message) => {
  const path = join(temporaryFolder(), "bad.json");
  writeFileSync(path, text);
  expect(() => replayModel(path)).toThrow(message);
});
