import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { repository, run, temporaryFolder } from "../support/project.js";

export const runtimeFolders = readdirSync(join(repository, "runtime")).filter((name) => !name.endsWith(".ts"));

export const supportSource = `.title Support
You help the customers of <!shop>.

.tool lookup_order
.param order_id

Finds an order.

.agent support
`;

/** Runs the agent of `supportSource` through a bad call and a tool's error, and prints what the model was told. */
export const supportProgram = `import { AgentError, textOf, ToolError } from "agentflow";
import { retry } from "agentflow/model";
import { scriptedModel } from "agentflow/testing";
import { SupportAgent } from "./support_af.js";

const calls = [{ name: "lookup_order" }, { name: "lookup_order", args: { order_id: "1" } }];
const busy = new AgentError("overloaded_error", "busy", { retryable: true });
const agent = new SupportAgent({
  model: retry(scriptedModel([busy, { calls }, "Sorry."]), { baseDelayMs: 1 }),
  tools: {
    lookupOrder() {
      throw new ToolError("no such order");
    },
  },
});
for await (const event of agent.stream({ input: { shop: "Acme" }, message: "Hi" })) {
  if (event.type === "tool_result") console.log(textOf(event));
  if (event.type === "done") console.log(event.result.text);
}
`;

export function expectSupportOutput({ output }) {
  expect(output.trim().split("\n").sort()).toEqual(["Sorry.", expect.stringContaining("order_id"), "no such order"]);
}

export async function succeed(running) {
  const result = await running;
  expect(result.code, result.output).toBe(0);
  return result;
}

/** Replaces text that must be there. */
export function edit(path, before, after) {
  const text = readFileSync(path, "utf8");
  expect(text).toContain(before);
  writeFileSync(
    path,
    text.replace(before, () => after),
  );
}

export function git(cwd, ...args) {
  return succeed(run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd }));
}

export function prettier(cwd, ...args) {
  return succeed(run(process.execPath, [join(repository, "node_modules/prettier/bin/prettier.cjs"), ...args], { cwd }));
}

export function tsx(cwd, file) {
  return run(process.execPath, [join(repository, "node_modules/tsx/dist/cli.mjs"), file], { cwd });
}

/** A folder below which agentflow finds its dependencies, so that installing it needs no registry. */
export function folderWithDependencies() {
  const folder = temporaryFolder();
  for (const name of Object.keys(manifest.dependencies)) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(repository, "node_modules", name), link, "junction");
  }
  return folder;
}

/** The built package as another version, with some files written, or removed by `null`. */
export function release(version, files = {}) {
  const root = join(folderWithDependencies(), "release");
  for (const name of ["dist/lib", "dist/runtime", "runtime", "skills"]) {
    cpSync(join(repository, name), join(root, name), { recursive: true });
  }
  const { name, type, bin, exports } = manifest;
  writeFileSync(join(root, "package.json"), JSON.stringify({ name, version, type, bin, exports }));
  for (const [file, text] of Object.entries(files)) {
    if (text === null) rmSync(join(root, file));
    else writeFileSync(join(root, file), text);
  }
  return { root, af: (cwd, ...args) => run(process.execPath, [join(root, bin.af), ...args], { cwd }) };
}
