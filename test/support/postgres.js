// Databases for tests: PGlite always, and a throwaway real server when POSTGRES_BIN names the folder that holds `initdb`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { embeddedPostgres, runSql } from "agentflow/sql";

const bin = process.env.POSTGRES_BIN;
export const hasPostgres = Boolean(bin);

/** Postgres and PgBouncer refuse to run as root. */
function unprivileged() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** A temporary folder that a server may write to, and the options that run a program in it. */
export function serverFolder() {
  const user = unprivileged();
  const folder = mkdtempSync(join(tmpdir(), "af-postgres-"));
  if (user.uid) chownSync(folder, user.uid, user.gid);
  return { folder, options: { ...user, cwd: folder } };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Starts a server, waits until `url` answers, and returns the function that stops it with a signal. */
export async function launch(program, args, options, url) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
  const exited = once(child, "exit");
  const abandon = () => child.kill("SIGQUIT");
  process.once("exit", abandon);
  while (!(await administer(url, "SELECT 1").catch(() => false))) {
    if (child.exitCode !== null) throw new Error(`${program} did not start:\n${log}`);
    await sleep(25);
  }
  return async (signal) => {
    process.off("exit", abandon);
    child.kill(signal);
    await exited;
  };
}

async function administer(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

/** A pool that outlives a restart of its server. */
export function connect(url, options = {}) {
  return new pg.Pool({ connectionString: url, ...options }).on("error", () => {});
}

export async function startPostgres() {
  const { folder, options } = serverFolder();
  const data = join(folder, "data");
  const init = ["-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
  execFileSync(join(bin, "initdb"), init, { ...options, stdio: "pipe" });

  const port = await freePort();
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const url = urlOf("postgres");
  const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", `port=${port}`];
  const args = ["-D", data, ...settings.flatMap((setting) => ["-c", setting])];
  const start = () => launch(join(bin, "postgres"), args, options, url);
  let halt = await start();
  let databases = 0;
  return {
    url,
    port,
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `test_${databases++}`;
      await administer(url, `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    /** Stops without a checkpoint, as a crash would, runs `whileDown`, and comes back on the same port. */
    async restart(whileDown) {
      await halt("SIGQUIT");
      await whileDown?.();
      halt = await start();
    },
    async stop() {
      await halt("SIGQUIT");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function openPglite() {
  const db = await embeddedPostgres();
  return { db, close: () => db.close() };
}

async function openPostgres() {
  const server = await startPostgres();
  const db = connect(server.url);
  return { db, server, close: () => db.end().finally(server.stop) };
}

/**
 * Declares the tests of `body` once for each engine. It gets `{ engine, db, server }`, whose last two are there once
 * tests run: PGlite, or a `pg` pool and its server. `schema` is SQL to run first.
 */
export async function onEachDatabase(body, { schema = "" } = {}) {
  // Imported here so that benchmarks, which run outside vitest, can use the rest of this file.
  const { afterAll, beforeAll, describe } = await import("vitest");
  const engines = { PGlite: openPglite, ...(hasPostgres && { Postgres: openPostgres }) };
  for (const [engine, open] of Object.entries(engines)) {
    describe(`on ${engine}`, () => {
      const database = { engine };
      beforeAll(async () => {
        Object.assign(database, await open());
        if (schema) await runSql(database.db, schema);
      });
      afterAll(() => database.close?.());
      body(database);
    });
  }
}
