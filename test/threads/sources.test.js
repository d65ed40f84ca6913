import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { embeddedPostgres, runSql } from "agentflow/sql";
import { migrations } from "agentflow/thread-pg";
import { expect, onTestFinished, test } from "vitest";
import { afBinary, createProject, repository, run } from "../support/project.js";

test("the embedded migrations are the SQL files", () => {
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

test("an ejected store applies a migration that was added to its folder, once", async () => {
  const project = createProject();
  expect(await project.af("eject", "thread-pg", "--dir", "vendor")).toMatchObject({ code: 0 });
  project.write({
    "vendor/thread-pg/migrations/0100_title.sql": "CREATE TABLE agentflow.titles (title text DEFAULT '`${a}\\');",
  });
  expect((await project.af("check", "vendor/thread-pg")).output).toContain("migrations_sql.ts");
  expect(await project.af("gen", "vendor/thread-pg")).toMatchObject({ code: 0 });
  const db = await embeddedPostgres();
  onTestFinished(() => db.close());
  const store = project.load("vendor/thread-pg/index.ts").postgresThreads(db);
  await store.migrate();
  await store.migrate();
  const { rows } = await runSql(db, "INSERT INTO agentflow.titles DEFAULT VALUES RETURNING title");
  expect(rows).toEqual([["`${a}\\"]]);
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
