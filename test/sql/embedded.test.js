import { spawn } from "node:child_process";
import { once } from "node:events";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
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
