import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { embeddedPostgres } from "agentflow/sql";
import { repository, temporaryFolder } from "../support/project.js";

test("a data folder has one user at a time, and outlives one that is killed", async () => {
  const dataDir = `${temporaryFolder()}/my data`;
  const script = `
    import { embeddedPostgres } from "agentflow/sql";
    const db = await embeddedPostgres({ dataDir: process.argv[1] });
    await db.exec("CREATE TABLE kept AS SELECT 7 AS n");
    console.log("ready");
    process.stdin.resume();
  `;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, dataDir], { cwd: repository });
  onTestFinished(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  await expect(embeddedPostgres({ dataDir })).rejects.toThrow(`is in use by process ${child.pid}`);

  child.kill("SIGKILL");
  await once(child, "exit");
  const db = await embeddedPostgres({ dataDir });
  expect((await db.query("SELECT n FROM kept")).rows).toEqual([{ n: 7 }]);
  await expect(embeddedPostgres({ dataDir })).rejects.toThrow(`is in use by process ${process.pid}`);

  await db.close();
  await (await embeddedPostgres({ dataDir })).close();
});

test("a commit flushes the log, and a checkpoint the table", async () => {
  const dataDir = temporaryFolder();
  const db = await embeddedPostgres({ dataDir });
  onTestFinished(() => db.close());
  await db.exec("CREATE TABLE kept (n int)");
  const flushed = new Set();
  const fsync = fs.fsyncSync;
  const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((fd) => (flushed.add(fs.fstatSync(fd).ino), fsync(fd)));
  onTestFinished(() => spy.mockRestore());
  const wasFlushed = async (path) =>
    flushed.has(fs.statSync(join(dataDir, (await db.query(`SELECT ${path} AS path`)).rows[0].path)).ino);

  await db.exec("INSERT INTO kept VALUES (1)");
  expect(await wasFlushed("'pg_wal/' || pg_walfile_name(pg_current_wal_lsn())")).toBe(true);
  await db.exec("CHECKPOINT");
  expect(await wasFlushed("pg_relation_filepath('kept')")).toBe(true);
});

test("a folder whose process was killed while making the database opens", async () => {
  const dataDir = temporaryFolder();
  const script = `
    import fs from "node:fs";
    import { embeddedPostgres } from "agentflow/sql";
    const { writeSync } = fs;
    fs.writeSync = (...args) =>
      fs.existsSync(process.argv[1] + "/PG_VERSION") ? process.kill(process.pid, "SIGKILL") : writeSync(...args);
    await embeddedPostgres({ dataDir: process.argv[1] });
  `;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, dataDir], { cwd: repository });
  expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
  const db = await embeddedPostgres({ dataDir });
  await db.exec("CREATE TABLE kept AS SELECT 7 AS n");
  await db.close();
  const reopened = await embeddedPostgres({ dataDir });
  expect((await reopened.query("SELECT n FROM kept")).rows).toEqual([{ n: 7 }]);
  await reopened.close();
});

test("an extension that does not ship is named", async () => {
  await expect(embeddedPostgres({ extensions: ["postgis"] })).rejects.toThrow('no extension "postgis"');
});

test("all of agentflow/sql bundles for an edge runtime, without PGlite", () => {
  const { metafile } = buildSync({
    stdin: { contents: 'export * from "agentflow/sql";', resolveDir: repository },
    platform: "browser",
    format: "esm",
    bundle: true,
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs).filter((path) => path.includes("node_modules"))).toEqual([]);
});
