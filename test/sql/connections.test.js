import { existsSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { drizzle as drizzlePg } from "drizzle-orm/node-postgres";
import { integer, pgTable } from "drizzle-orm/pg-core";
import { drizzle as drizzlePglite } from "drizzle-orm/pglite";
import pg from "pg";
import { describe, expect, onTestFinished, test, vi } from "vitest";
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

    test("a role that does not exist is the server's fault", async () => {
      const failing = sql.transaction(database.db, (tx) => sql.setLocal(tx, { role: "nobody" }));
      expect(await failing.catch(sql.classifyError)).toMatchObject({ kind: "internal" });
    });

    async function checkOut() {
      if (!isReal) return database.db;
      const client = await database.db.connect();
      onTestFinished(() => client.release());
      return client;
    }

    const holders = { "one connection": checkOut, ...(isReal && { "a pool": async () => database.db }) };

    describe.each(Object.entries(holders))("on %s", (_, open) => {
      test.each([
        ["a statement on db", (db) => insert(db, { id: 2 })],
        ["a named statement on db", (db) => insert(sql.namedStatements(db), { id: 2 })],
        ["a transaction on db", (db) => sql.transaction(db, (inner) => insert(inner, { id: 2 }))],
        ["the outer tx in a nested transaction", (_, tx) => sql.transaction(tx, () => insert(tx, { id: 2 }))],
      ])("awaiting %s fails the transaction and holds up nobody", async (_, slip) => {
        const db = await open();
        let begin;
        const bystander = new Promise((resolve) => (begin = resolve)).then(() => insert(db, { id: 3 }));
        const failing = sql.transaction(db, async (tx) => {
          await insert(tx, { id: 1 });
          begin();
          await slip(db, tx);
        });
        await Promise.all([expect(failing).rejects.toThrow("give it that transaction's `tx`"), bystander]);
        expect(await ids()).toEqual(["3"]);
      });

      test("a statement on db that the transaction does not await runs after it", async () => {
        const db = await open();
        let later;
        const failing = sql.transaction(db, async (tx) => {
          later = insert(db, { id: 1 });
          await insert(tx, { id: 2 });
          throw new Error("changed my mind");
        });
        await expect(failing).rejects.toThrow("changed my mind");
        await later;
        expect(await ids()).toEqual(["1"]);
      });

      /** Runs `work` in a transaction during which the clock moves on by `ms`. */
      async function lasting(ms, db, work) {
        vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
        const transaction = sql.transaction(db, (tx) => Promise.all([work(tx), vi.advanceTimersByTimeAsync(ms)]));
        return transaction.finally(() => vi.useRealTimers());
      }

      test("a timer and a background job that start in a long transaction run after it", async () => {
        const db = await open();
        const later = [];
        await lasting(20_000, db, () => {
          setTimeout(() => later.push(insert(db, { id: 1 })), 100);
          later.push(sql.transaction(db, (tx) => insert(tx, { id: 2 })));
        });
        await Promise.all(later);
        expect(await ids()).toEqual(["1", "2"]);
      });

      test("an awaited statement fails within a second, however deep its caller", async () => {
        const db = await open();
        const nested = async (depth) => await (depth > 0 ? nested(depth - 1) : insert(db, { id: 1 }));
        await expect(lasting(1000, db, () => nested(50))).rejects.toThrow("give it that transaction's `tx`");
      });

      test("one that is awaited through a callback does not hang", async () => {
        const db = await open();
        const hidden = () => new Promise((resolve, reject) => insert(db, { id: 1 }).then(() => resolve(), reject));
        await expect(lasting(31_000, db, hidden)).rejects.toThrow("give it that transaction's `tx`");
        expect(await ids()).toEqual([]);
      });

      test("such a statement sees what the transaction committed", async () => {
        const db = await open();
        let later;
        await sql.transaction(db, async (tx) => {
          await insert(tx, { id: 1 });
          later = sql.runSql(db, "DELETE FROM items");
        });
        expect((await later).rowCount).toBe(1);
      });
    });

    if (!isReal) return;

    test("a write through a second pool outlasts a rollback", async () => {
      const audit = connect(database.server.url);
      onTestFinished(() => audit.end());
      const failing = sql.transaction(database.db, async (tx) => {
        await Promise.all([insert(tx, { id: 1 }), insert(audit, { id: 2 })]);
        throw new Error("changed my mind");
      });
      await expect(failing).rejects.toThrow("changed my mind");
      expect(await ids()).toEqual(["2"]);
    });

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

    test("a server that goes away is unavailable, and does not end a process that has no error listener", async () => {
      const pool = new pg.Pool({ connectionString: database.server.url });
      const client = new pg.Client(database.server.url);
      onTestFinished(() => Promise.all([pool.end(), client.end()]));
      await client.connect();
      const kindOf = (db, text) => sql.runSql(db, text).catch((error) => sql.classifyError(error).kind);
      await Promise.all([pool, pool, client].map((db) => sql.runSql(db, "SELECT 1")));
      const running = kindOf(pool, "SELECT pg_sleep(60)");
      await database.server.restart(async () => {
        const kinds = await Promise.all([running, kindOf(pool, "SELECT 1"), kindOf(client, "SELECT 1")]);
        expect(kinds).toEqual(["unavailable", "unavailable", "unavailable"]);
      });
      expect(await listNotes(pool)).toHaveLength(2);
    });

    test("a pool that has no connection to spare in time is unavailable", async () => {
      const pool = connect(database.server.url, { max: 1 });
      onTestFinished(() => pool.end());
      const lent = await pool.connect();
      // Only now, since the first connection may take any time.
      pool.options.connectionTimeoutMillis = 10;
      const starved = listNotes(pool).finally(() => lent.release());
      expect(await starved.catch(sql.classifyError)).toMatchObject({ kind: "unavailable" });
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
