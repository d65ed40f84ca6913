import { existsSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { drizzle as drizzlePg } from "drizzle-orm/node-postgres";
import { integer, pgTable } from "drizzle-orm/pg-core";
import { drizzle as drizzlePglite } from "drizzle-orm/pglite";
import { expect, onTestFinished, test } from "vitest";
import * as sql from "agentflow/sql";
import { connect, freePort, launch, onEachDatabase, serverFolder } from "../support/postgres.js";

const schema = `
  CREATE TABLE items (id int PRIMARY KEY);
  CREATE TABLE notes (tenant text NOT NULL, body text NOT NULL);
  INSERT INTO notes VALUES ('a', 'of a'), ('b', 'of b');
  ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
  CREATE POLICY own ON notes USING (tenant = current_setting('app.tenant'));
  CREATE ROLE app;
  GRANT SELECT, INSERT ON notes TO app;
`;

const items = pgTable("items", { id: integer("id") });
const insert = sql.exec({ name: "Insert", text: "INSERT INTO items VALUES ($1)", params: [["id", sql.int4]] });
const listNotes = sql.many({ name: "List", text: "SELECT body FROM notes", columns: [["body", sql.text]] });

const asTenant = (db) => (caller, run) =>
  sql.transaction(db, async (tx) => {
    await sql.setLocal(tx, { role: "app", "app.tenant": caller.tenant });
    // Lets the other tenant's calls start while this one holds its role.
    await sleep(1);
    return run(tx);
  });

async function expectTenantsApart(db) {
  const tenants = Array.from({ length: 30 }, (_, index) => "ab"[index % 2]);
  const calls = tenants.map((tenant) => sql.withDatabase(asTenant(db), { tenant }, listNotes));
  const outside = sleep(3).then(() => listNotes(db));
  expect(await Promise.all(calls)).toEqual(tenants.map((tenant) => [{ body: `of ${tenant}` }]));
  expect(await outside).toHaveLength(2);
}

const pgbouncer = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "pgbouncer"))
  .find(existsSync);

async function startPooler(server) {
  const { folder, options } = serverFolder();
  const port = await freePort();
  writeFileSync(join(folder, "users.txt"), '"postgres" ""\n');
  const settings = `
[databases]
postgres = host=127.0.0.1 port=${server.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = trust
auth_file = users.txt
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
`;
  writeFileSync(join(folder, "pgbouncer.ini"), settings);
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const stop = await launch(pgbouncer, ["pgbouncer.ini"], options, url);
  onTestFinished(() => stop("SIGKILL").then(() => rmSync(folder, { recursive: true })));
  return url;
}

await onEachDatabase(
  (database) => {
    const isReal = database.engine === "Postgres";
    const drizzle = isReal ? drizzlePg : drizzlePglite;
    const ids = async () => (await sql.runSql(database.db, "DELETE FROM items RETURNING id")).rows.flat().sort();

    test.each([
      ["commits", false, ["1", "2"]],
      ["rolls back", true, []],
    ])("a transaction shared with Drizzle %s as one", async (_, fails, expected) => {
      const work = sql.transaction(database.db, async (tx) => {
        await drizzle({ client: tx.driver }).insert(items).values({ id: 1 });
        await insert(tx, { id: 2 });
        if (fails) throw new Error("changed my mind");
      });
      await (fails ? expect(work).rejects.toThrow("changed my mind") : work);
      expect(await ids()).toEqual(expected);
    });

    test("row-level security keeps two tenants apart at once", () => expectTenantsApart(database.db));

    test("a write to another tenant's rows is forbidden", async () => {
      const write = (db) => sql.runSql(db, "INSERT INTO notes VALUES ('b', 'planted')");
      const failure = await sql.withDatabase(asTenant(database.db), { tenant: "a" }, write).catch(sql.classifyError);
      expect(failure).toEqual({ kind: "forbidden", message: "not allowed" });
    });

    test("a missing setting is refused, since Postgres would take it as a reset", async () => {
      await expect(sql.withDatabase(asTenant(database.db), {}, listNotes)).rejects.toThrow('"app.tenant" has no value');
    });

    if (!isReal) return;

    async function checkOut() {
      const client = await database.db.connect();
      onTestFinished(() => client.release());
      return client;
    }

    test("tenants stay apart on a single client too", async () => expectTenantsApart(await checkOut()));

    test("inside Drizzle's own transaction, ours does not commit it", async () => {
      const client = await checkOut();
      const work = drizzle({ client }).transaction(async (orm) => {
        await sql.transaction(client, (tx) => insert(tx, { id: 1 }));
        orm.rollback();
      });
      await expect(work).rejects.toThrow("Rollback");
      expect(await ids()).toEqual([]);
    });

    test("an error costs the pool its connection only if that is left unusable", async () => {
      const pool = connect(database.server.url, { max: 1 });
      onTestFinished(() => pool.end());
      const backend = () => sql.runSql(pool, "SELECT pg_backend_pid()");
      const before = await backend();
      await expect(sql.runSql(pool, "SELECT 1 / 0")).rejects.toThrow("division by zero");
      expect(await backend()).toEqual(before);

      await expect(sql.runSql(pool, "BEGIN; SELECT 1 / 0; COMMIT")).rejects.toThrow("division by zero");
      expect(await backend()).not.toEqual(before);
    });

    test.runIf(pgbouncer)("queries and tenants work behind a transaction pooler", async () => {
      const pool = connect(await startPooler(database.server));
      onTestFinished(() => pool.end());
      await Promise.all(Array.from({ length: 40 }, (_, id) => insert(pool, { id })));
      expect(await ids()).toHaveLength(40);
      await expectTenantsApart(pool);
    });

    test("a server that goes away mid-transaction is unavailable, and the pool recovers", async () => {
      const cutOff = sql.transaction(database.db, async (tx) => {
        await insert(tx, { id: 1 });
        await database.server.restart();
        await insert(tx, { id: 2 });
      });
      expect(await cutOff.catch(sql.classifyError)).toMatchObject({ kind: "unavailable" });
      expect(await ids()).toEqual([]);
    });
  },
  { schema },
);
