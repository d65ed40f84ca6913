// Statements with values reach `pg` as a submittable where it takes one, and as a config elsewhere.
import { namedStatements, runSql } from "agentflow/sql";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hasPostgres, startPostgres } from "../support/postgres.js";

describe.runIf(hasPostgres)("on Postgres", () => {
  let server;
  beforeAll(async () => void (server = await startPostgres()));
  afterAll(() => server?.stop());

  async function open(options) {
    const client = new pg.Client({ connectionString: server.url, ...options });
    await client.connect();
    onTestFinished(() => client.end());
    return client;
  }

  /** As a tracer does that adds a comment to each statement. */
  function copyingConfigs(client) {
    const query = client.query.bind(client);
    return Object.assign(client, { query: (config, ...rest) => query({ ...config }, ...rest) });
  }

  test.each([
    ["a client", () => open()],
    ["named statements", async () => namedStatements(await open())],
    ["a pipelined client", () => open({ pipeline: true })],
    ["a client whose configs are copied", async () => copyingConfigs(await open())],
  ])("%s: rows, counts and errors", async (_, openDb) => {
    const db = await openDb();
    const insert = (id) => runSql(db, "INSERT INTO items VALUES ($1) RETURNING id, 'é', NULL", [id]);
    await expect(insert("1")).rejects.toMatchObject({ code: "42P01" });
    await runSql(db, "CREATE TEMP TABLE items (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    await expect(insert("x")).rejects.toMatchObject({ code: "22P02" });
    for (const id of ["1", "2"]) expect(await insert(id)).toEqual({ rows: [[id, "é", null]], rowCount: 1 });
    // This one fails at its commit, after it has returned its row.
    await expect(insert("1")).rejects.toMatchObject({ code: "23505" });
    expect(await runSql(db, "DELETE FROM items WHERE id > $1", ["0"])).toEqual({ rows: [], rowCount: 2 });
    expect(await runSql(db, "SELECT id FROM items WHERE id > $1", ["0"])).toEqual({ rows: [], rowCount: 0 });
  });

  test("query_timeout fails a statement that gets no answer", async () => {
    const [holder, client] = [await open(), await open({ query_timeout: 10 })];
    const lock = (db) => runSql(db, "SELECT pg_advisory_lock($1)", ["1"]);
    await lock(holder);
    await expect(lock(client)).rejects.toThrow("Query read timeout");
  });
});
