import { beforeAll, expect, test } from "vitest";
import { runSql, setLocal, transaction } from "agentflow/sql";
import { scriptedModel } from "agentflow/testing";
import { onEachDatabase } from "../support/postgres.js";
import { generate } from "../support/project.js";

const schema = `
CREATE TYPE color AS ENUM ('red', 'green', 'blue');
CREATE TABLE notes (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, owner_id text NOT NULL, body varchar(400) NOT NULL,
  color color, pinned bool NOT NULL DEFAULT false, data jsonb, UNIQUE (owner_id, body)
);`;

const seed = `
INSERT INTO notes (owner_id, body) VALUES ('ada', 'first'), ('bob', 'secret');
INSERT INTO notes (owner_id, body) SELECT 'many', n FROM generate_series(1, 250) n;
CREATE ROLE app;
GRANT SELECT ON notes TO app;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON notes USING (owner_id = current_setting('app.owner'));`;

const tools = `.tool add_note
.param body What to write.
.param color enum(red, blue)
.param data.tags? []string
.auth ownerId
Adds a note.
.sql :one
INSERT INTO notes (owner_id, body, color, data) VALUES (@owner_id, @body, @color, @data) RETURNING body, color, data

.tool list_notes
.param limit int(1..999) = 999
.auth ownerId
Lists notes.
.sql :many
SELECT body FROM notes
WHERE owner_id = @owner_id AND owner_id = @OwnerID AND (sqlc.narg(pinned) IS NULL OR pinned = sqlc.narg(pinned))
ORDER BY id LIMIT @limit

.tool get_note
.sqlc ../db/my notes.sql
.auth ownerId
.empty no note of yours has that id
Reads a note.

.tool pin
.sqlc ../db/my notes.sql PinNote
.auth ownerId
Pins a note.

.tool tidy
.sqlc store.UnpinAll
.auth ownerId
Unpins every note.

.tool count_notes
.sqlc CountNotes
Counts notes.

.tool share
.param parts int
Divides ten.
.sql :one
SELECT 10 / @parts AS each

.tool shout
Written by hand.

.agent notes
Keeps notes.
`;

const queries = `-- name: GetNote :one
SELECT body FROM notes WHERE id = $1 AND owner_id = $2;
-- name: PinNote :execrows
UPDATE notes SET pinned = true WHERE id = $1 AND owner_id = $2;
-- name: UnpinAll :exec
UPDATE notes SET pinned = false WHERE owner_id = $1;
-- name: CountNotes :one
SELECT count(*) FROM notes;`;

const usage = `
import type { Model } from "agentflow";
import { transaction, type Database } from "agentflow/sql";
import { NotesAgent, NotesSqlTools } from "./app/notes_af.js";
import { OpenSqlTools } from "./app/open_af.js";
declare const model: Model, db: Database;
type User = { ownerId: string; plan: string };

const tools = { ...new NotesSqlTools({ db, caller: (ctx) => ctx.context }), shout: () => "HI" };
new NotesAgent<User>({ model, tools });
const fixed = new NotesSqlTools({ db, caller: async () => ({ ownerId: "ada" }) });
new NotesAgent({ model, tools: { ...fixed, shout: () => "HI" } });
new NotesSqlTools<{ user: User }, User>({
  caller: (ctx) => ctx.context.user,
  db: (caller, run) => (caller.plan ? transaction(db, run) : run(db)),
});
new OpenSqlTools({ db });
// @ts-expect-error Tools with .auth need a caller.
new NotesSqlTools({ db });
// @ts-expect-error The caller lacks the field.
new NotesSqlTools({ db, caller: () => ({ id: "ada" }) });
// @ts-expect-error This context is not a caller.
new NotesAgent<{ id: string }>({ model, tools });
`;

let project, notes;
beforeAll(async () => {
  project = await generate({
    "sqlc.yaml":
      'version: "2"\nsql:\n  - { schema: schema.sql, queries: [db, app/notes_af.sql], gen: { go: { package: store } } }',
    "schema.sql": schema,
    "db/my notes.sql": queries,
    "app/notes.af": tools,
    "app/open.af": ".tool time\nTells the time.\n.sql :one\nSELECT now()\n",
    "usage.ts": usage,
  });
  notes = project.load("app/notes_af.ts");
});

test("the generated tools fit agents, and need the right caller", async () => {
  expect(await project.tsc("--noUnusedParameters")).toMatchObject({ code: 0, output: "" });
});

test("parameters come from the query, narrowed by .param and without .auth", () => {
  expect(notes.addNoteTool.schema).toMatchObject({ required: ["body"], additionalProperties: false });
  expect(notes.addNoteTool.schema.properties).toEqual({
    body: { type: "string", description: "What to write.", maxLength: 400 },
    color: { type: "string", enum: ["red", "blue"] },
    data: expect.objectContaining({ properties: { tags: { type: "array", items: { type: "string" } } } }),
  });
  expect(notes.listNotesTool.schema.properties).toEqual({
    pinned: { type: "boolean" },
    limit: { type: "integer", minimum: 1, maximum: 999, default: 999 },
  });
});

test("generating one .af file also generates the query file that it imports", async () => {
  project.remove("db/my notes_sql.ts");
  expect((await project.af("gen", "app/notes.af")).stdout).toContain("wrote db/my notes_sql.ts");
});

await onEachDatabase(
  (database) => {
    const ada = { ownerId: "ada" };
    const causes = [];

    /** What the model reads after it calls a tool. */
    async function call(name, args, context = ada, options = {}) {
      const sqlTools = new notes.NotesSqlTools({ db: database.db, caller: (ctx) => ctx.context, ...options });
      const agent = new notes.NotesAgent({
        model: scriptedModel([{ calls: [{ name, args }] }, "Done."]),
        tools: { ...sqlTools, shout: () => "HI" },
        onError: (error) => causes.push(error),
      });
      const { messages } = await agent.run({ message: "Go.", context });
      const [result] = messages.at(-2).content;
      return result.isError ? `error: ${result.content}` : JSON.parse(result.content);
    }

    test("each command has its result", async () => {
      const note = { body: "second", color: "red", data: { tags: ["a"] } };
      expect(await call("add_note", note)).toEqual(note);
      expect(await call("pin", { id: 1 })).toEqual({ rows_affected: 1 });
      expect(await call("list_notes", { pinned: true })).toEqual([{ body: "first" }]);
      expect(await call("tidy", {})).toEqual({ ok: true });
      expect(await call("list_notes", { pinned: true })).toEqual([]);
      expect(await call("list_notes", { pinned: null })).toHaveLength(2);
    });

    test("another owner's row looks like a missing one", async () => {
      expect(await call("get_note", { id: 2 })).toBe("error: no note of yours has that id");
      expect(await call("pin", { id: 2 })).toBe("error: not found");
    });

    test.each(["owner_id", "ownerId", "OwnerID"])("the model cannot set %s", async (name) => {
      expect(await call("list_notes", { [name]: "bob" })).toMatch(/^error: list_notes: invalid arguments/);
      const direct = new notes.NotesSqlTools({ db: database.db, caller: () => ada }).getNote;
      await expect(direct({ id: 2, [name]: "bob" }, { signal: new AbortController().signal })).rejects.toThrow(
        "no note",
      );
    });

    test.each([
      ["no caller", () => null],
      ["a missing field", () => ({})],
      ["a null field", () => ({ ownerId: null })],
      ["a failed look-up", () => Promise.reject(new Error("token 123 expired"))],
    ])("with %s, no query runs", async (_, caller) => {
      const statements = [];
      const db = { runSql: (text) => statements.push(text) };
      expect(await call("tidy", {}, ada, { db, caller })).toBe("error: unauthorized");
      expect(statements).toEqual([]);
    });

    test("why a caller could not be found reaches onError", () => {
      expect(causes.map(({ message }) => message)).toEqual(["token 123 expired"]);
    });

    test("the model is told which of its values is bad", async () => {
      expect(await call("add_note", { body: "a\0" })).toBe(
        "error: invalid arguments: body: must not contain a NUL character",
      );
      expect(await call("pin", { id: 2 ** 40 })).toMatch(/^error: invalid arguments: id: expected an integer/);
    });

    test("a database failure reaches onError, and not the model", async () => {
      expect(await call("add_note", { body: "first" })).toBe("error: internal error");
      expect(causes.at(-1).code).toBe("23505");
      expect(await call("share", { parts: 0 })).toBe("error: internal error");
      expect(await call("tidy", {}, { ownerId: 7 })).toBe("error: internal error");
    });

    test("a long result is cut short, and says so", async () => {
      const many = { ownerId: "many" };
      const { rows, truncated } = await call("list_notes", {}, many);
      expect([rows.length, truncated]).toEqual([200, expect.stringContaining("first 200 of 250 rows")]);
      expect((await call("list_notes", {}, many, { maxChars: 30 })).rows).toEqual([{ body: "1" }, { body: "2" }]);
      expect(await call("list_notes", { limit: 200 }, many)).toHaveLength(200);
    });

    test("a row that is too long by itself keeps its short values, and the start of its long ones", async () => {
      const wordy = { ownerId: "wordy" };
      const body = '"😀'.repeat(200);
      const data = { tags: Array(6_000).fill("a tag") };
      const first = await call("add_note", { body, color: "red", data }, wordy, { maxChars: 40_000 });
      expect(first.truncated).toMatch(/cut short: data\.$/);
      expect(first.row).toEqual({ body, color: "red", data: expect.stringMatching(/^\{"tags":\["a tag",/) });
      expect(40_000 - JSON.stringify(first.row).length).toBeOneOf([0, 1]);
      expect((await call("add_note", { body: "b", data: { tags: ["x".repeat(55_000)] } }, wordy)).truncated).toContain(
        "data",
      );

      const { rows, truncated } = await call("list_notes", {}, wordy, { maxChars: 31 });
      expect(rows).toEqual([{ body: '"😀'.repeat(4) + '"' }]);
      expect(truncated).toMatch(/first 1 of 2 rows.*cut short: body/);
    });

    test("a db function gives each caller its own rows, even with no .auth", async () => {
      const db = (caller, run) =>
        transaction(database.db, async (tx) => {
          await setLocal(tx, { role: "app", "app.owner": caller.ownerId });
          return run(tx);
        });
      const counts = ["bob", "many"].map((ownerId) => call("count_notes", {}, { ownerId }, { db }));
      expect(await Promise.all(counts)).toEqual([{ count: 1 }, { count: 250 }]);
      expect(await call("count_notes", {}, null, { db })).toBe("error: unauthorized");
      expect((await runSql(database.db, "SELECT current_user")).rows).toEqual([["postgres"]]);
    });
  },
  { schema: schema + seed },
);
