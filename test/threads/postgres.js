import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Session } from "agentflow/session";
import { runSql, transaction } from "agentflow/sql";
import { record } from "agentflow/thread";
import { migrations, postgresThreads } from "agentflow/thread-pg";
import { startWorker, threadQueue } from "agentflow/worker";
import { expect, test, vi } from "vitest";
import { connect } from "../support/postgres.js";
import { repository } from "../support/project.js";
import { agentOf, anyTool, calling, echo, openThread } from "./support.js";

const contentTables = ["events", "messages", "runs", "transcripts"];

async function tablesHolding(db, { thread }) {
  const selects = contentTables.map((table) => `SELECT '${table}' FROM agentflow.${table} WHERE thread = $1`);
  return (await runSql(db, `${selects.join(" UNION ")} ORDER BY 1`, [thread])).rows.flat();
}

export function databaseTests(given) {
  test("a thread and its message commit or roll back with the caller's transaction", async () => {
    const { store } = given;
    const owner = crypto.randomUUID();
    async function start(db) {
      const { id } = await store.createThread({ owner, agent: "support", db });
      await store.send({ owner, thread: id, key: "k", content: "Hi", db });
      expect(await store.send({ owner, thread: id, key: "k", content: "Hi", db })).toMatchObject({ isDuplicate: true });
      return id;
    }
    await expect(transaction(given.db, (tx) => start(tx).then(() => Promise.reject(new Error("no"))))).rejects.toThrow(
      "no",
    );
    expect((await store.listThreads({ owner })).items).toEqual([]);
    const thread = await transaction(given.db, start);
    expect((await store.inbox({ owner, thread })).items).toHaveLength(1);
    await store.deleteThread({ owner, thread });
  });

  test("deleting a thread leaves none of its rows, and all of another's", async () => {
    const threads = await Promise.all([1, 2].map(() => openThread(given.store, ["Hi"])));
    for (const thread of threads) await thread.run(echo());
    await given.store.deleteThread(threads[0].ref);
    expect(await tablesHolding(given.db, threads[0].ref)).toEqual([]);
    expect(await tablesHolding(given.db, threads[1].ref)).toEqual(contentTables);
  });

  test("stores that share a database take turns at a session", async () => {
    const sessions = [1, 2].map(
      () => new Session({ agent: echo(), id: "shared", store: postgresThreads(given.db).sessions }),
    );
    await Promise.all(sessions.map((session) => session.send("Hi")));
    expect(await sessions[0].history()).toHaveLength(4);
  });

  test("refuses to run a thread of a later format", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    await runSql(given.db, "UPDATE agentflow.threads SET format = 2 WHERE id = $1", [thread.ref.thread]);
    await expect(thread.run(echo())).rejects.toThrow("upgrade agentflow");
  });
}

export function serverTests(given) {
  test("many servers can migrate at once, and after the files were applied by hand", async () => {
    const pools = [connect(await given.server.createDatabase()), connect(await given.server.createDatabase())];
    const folder = join(repository, "runtime/thread-pg/migrations");
    for (const name of readdirSync(folder).sort()) await runSql(pools[1], readFileSync(join(folder, name), "utf8"));
    for (const pool of pools) {
      await Promise.all(Array.from({ length: 8 }, () => postgresThreads(pool).migrate()));
      expect((await pool.query("SELECT * FROM agentflow.migrations")).rows).toHaveLength(migrations.length);
      await pool.end();
    }
  });

  test("truncating the threads empties their tables", async () => {
    const pool = connect(await given.server.createDatabase());
    const store = postgresThreads(pool);
    await store.migrate();
    const thread = await openThread(store, ["Hi"]);
    await thread.run(echo());
    await runSql(pool, "TRUNCATE agentflow.threads CASCADE");
    expect(await tablesHolding(pool, thread.ref)).toEqual([]);
    await pool.end();
  });

  test("a delete that cannot see a later step fails, rather than leave its rows behind", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const claim = await given.store.storage.claim(thread.ref, 60_000);
    const deleter = connect(given.server.url);
    const deleting = transaction(deleter, async (tx) => {
      await runSql(tx, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      const transcript = { kept: 0, added: [{ role: "user", content: "Hi" }] };
      await given.store.storage.save(thread.ref, claim, { transcript, leaseMs: 60_000 });
      await postgresThreads(tx).deleteThread(thread.ref);
    });
    await expect(deleting.finally(() => deleter.end())).rejects.toThrow("could not serialize");
  });

  test("a sender's open transaction neither shows its message nor blocks the runner", async () => {
    const thread = await openThread(given.store, ["first"]);
    const sender = connect(given.server.url);
    await transaction(sender, async (db) => {
      await given.store.send({ ...thread.ref, key: "k", content: "slow", db });
      await thread.send("quick");
      expect((await thread.run(echo())).text).toBe("re: quick");
    }).finally(() => sender.end());
    expect((await thread.run(echo())).text).toBe("re: slow");
  });

  test("an event that a tool records in its transaction does not hold up the run's writes", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const work = anyTool("work", () =>
      transaction(given.db, async (tx) => {
        // The first may share a write that was already due.
        for (const name of ["first", "second"]) {
          record(name);
          const isSaved = async () => (await postgresThreads(tx).events(thread.ref)).at(-1).name === name;
          await vi.waitUntil(isSaved, { timeout: 60_000, interval: 5 });
        }
        return "worked";
      }),
    );
    await thread.run(agentOf([calling("work"), "Done."], { tools: [work] }));
    expect(await thread.lines()).toEqual(["user Hi", "assistant work()", "tool worked", "assistant Done."]);
  });

  test("the queue's wake-up commits with the message, and reaches a worker that is not polling", async () => {
    const connectionString = await given.server.createDatabase();
    const [pool, queue] = [connect(connectionString), await threadQueue({ connectionString })];
    const [sender, store] = [1, 2].map(() => postgresThreads(pool, { queue }));
    await store.migrate();
    const worker = startWorker({ store, resolve: () => ({ agent: echo() }), pollMs: 3_600_000 });
    const threads = await Promise.all([1, 2, 3].map(() => openThread(sender)));
    const client = await pool.connect();
    for (const end of ["ROLLBACK", "COMMIT"]) {
      await client.query("BEGIN");
      for (const { ref } of threads) await sender.send({ ...ref, key: end, content: end, db: client });
      await client.query(end);
    }
    client.release();
    for (const thread of threads) {
      await vi.waitFor(
        async () => expect(await thread.lines()).toEqual(["user COMMIT", "assistant re: COMMIT"]),
        20_000,
      );
    }
    expect((await pool.query("SELECT * FROM pgboss.job")).rows).toHaveLength(3);
    await worker.stop();
    await Promise.all([queue.stop(), pool.end()]);
  });
}
