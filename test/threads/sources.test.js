import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { migrations } from "agentflow/thread-pg";
import { expect, test } from "vitest";
import { afBinary, repository, run } from "../support/project.js";

test("the embedded migrations are the SQL files (if not, run scripts/embed-migrations.js)", () => {
  const folder = join(repository, "runtime/thread-pg/migrations");
  const files = readdirSync(folder).sort();
  expect(migrations.map(({ name, sql }) => [name, sql])).toEqual(
    files.map((name) => [name, readFileSync(join(folder, name), "utf8")]),
  );
});

test("the store's generated queries are up to date", async () => {
  const { code, output } = await run(process.execPath, [afBinary, "check", "runtime/thread-pg"], { cwd: repository });
  expect(code, output).toBe(0);
});

test("the example's two agents finish a refund across a restart", async () => {
  const { code, output } = await run(process.execPath, ["--import", "tsx", "examples/threads/main.ts"], {
    cwd: repository,
  });
  const steps = [
    "runs offline",
    "waits for approval",
    "SIGKILL",
    "paid $40 on order A-1, approved by sam",
    "on its way",
  ];
  expect(output).toMatch(new RegExp(steps.map((step) => step.replace("$", "\\$")).join("[^]*")));
  expect(code).toBe(0);
});
