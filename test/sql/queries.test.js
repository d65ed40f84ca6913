import { beforeAll, expect, test } from "vitest";
import { runSql } from "agentflow/sql";
import { onEachDatabase } from "../support/postgres.js";
import { afBinary, generate, run } from "../support/project.js";

const schema = `
CREATE TYPE mood AS ENUM ('sad', 'it''s "ok"');
CREATE TYPE place AS (city text, since date);
CREATE DOMAIN handle AS varchar(8) CHECK (VALUE ~ '^[a-z]+$');
CREATE TABLE authors (id bigserial PRIMARY KEY, name handle NOT NULL UNIQUE, mood mood, home place, grid int[][], data jsonb);
CREATE TABLE books (id serial PRIMARY KEY, author_id bigint NOT NULL, title text NOT NULL, tags text[] NOT NULL DEFAULT '{}');
CREATE TABLE events (id int NOT NULL, at timestamptz);
`;

const queries = `-- Queries for the library.

-- name: CreateAuthor :one
-- Adds one. */ \`\${never}\`
INSERT INTO authors (name, mood, home, grid, data) VALUES ($1, $2, $3, $4, $5) RETURNING *;

/* name: FindAuthors :many */
SELECT name FROM authors
-- name: any of them
WHERE (sqlc.narg('mood') IS NULL OR mood = sqlc.narg(mood)) AND name=ANY(@names::text[])
ORDER BY id LIMIT@limit;

-- name: Literals :one
SELECT '@a; é' AS "it's", $x$ sqlc.arg(b) \`\${c}\` $x$ AS "2030", E'\\'@d\\\\' AS __proto__, /* @e /* ; */ */
  '{1}'::int[] <@ '{1,2}', 'a'||@text AS joined;

-- name: WithBooks :many
SELECT sqlc.embed(a), sqlc.embed(b), 1 AS one FROM (SELECT id, name FROM authors) a LEFT JOIN books b ON b.author_id = a.id
ORDER BY a.id;

-- name: Titles :many
SELECT a.name, array_agg(b.title) AS titles, a.name FROM authors a LEFT JOIN books b ON b.author_id = a.id GROUP BY a.id ORDER BY a.id;

-- name: AddBook :batchone
INSERT INTO books (author_id, title) VALUES (@author_id, @title) RETURNING title;

-- name: Between :many
SELECT * FROM events WHERE id BETWEEN $1 AND $2 ORDER BY id;

-- name: AddEvents :copyfrom
INSERT INTO events (id, at) VALUES ($1, $2);

-- name: Delete :execrows
DELETE FROM events;

-- name: Touch :execresult
UPDATE authors SET name = name
`;

const usage = `
import type { Database } from "agentflow/sql";
import * as queries from "./db/queries/library_sql.js";
declare const db: Database;

const author = await queries.createAuthor(db, { name: "ada" });
export const mood: "sad" | 'it\\'s "ok"' | null | undefined = author?.mood;
export const grid: number[][] | null | undefined = author?.grid;
export const deleted: number = await queries.deleteQuery(db);
// @ts-expect-error There may be no row.
author.name;
// @ts-expect-error The name is required.
await queries.createAuthor(db, {});
// @ts-expect-error That is not one of the enum's values.
await queries.createAuthor(db, { name: "ada", mood: "glad" });
// @ts-expect-error The outer join may find no book.
(await queries.withBooks(db))[0]!.b.title;
`;

let project, library;
beforeAll(async () => {
  project = await generate({
    "agentflow.json": { sql: { schema: "db/schema.sql", queries: "db/queries" } },
    "db/schema.sql": schema,
    "db/queries/library.sql": queries,
    "usage.ts": usage,
  });
  library = project.load("db/queries/library_sql.ts");
});

test("the generated types accept right uses and reject wrong ones", async () => {
  expect(await project.tsc()).toMatchObject({ code: 0, output: "" });
});

await onEachDatabase(
  (database) => {
    test("enums, domains, composites, arrays and JSON go in and come out as plain values", async () => {
      const ada = {
        name: "ada",
        mood: 'it\'s "ok"',
        home: { city: "Bath", since: "1815-12-10" },
        grid: [[1], [2]],
        data: [],
      };
      expect(await library.createAuthor(database.db, ada)).toEqual({ id: 1, ...ada });
      const absent = { mood: null, home: null, grid: null, data: null };
      expect(await library.createAuthor(database.db, { name: "bob" })).toEqual({ id: 2, name: "bob", ...absent });
    });

    test("a value that a domain refuses names its argument", async () => {
      await expect(library.createAuthor(database.db, { name: "A!" })).rejects.toMatchObject({ field: "name" });
    });

    test("an optional filter needs no cast", async () => {
      const args = { names: ["ada", "bob"], limit: 5 };
      expect(await library.findAuthors(database.db, args)).toEqual([{ name: "ada" }, { name: "bob" }]);
      expect(await library.findAuthors(database.db, { ...args, mood: 'it\'s "ok"' })).toEqual([{ name: "ada" }]);
    });

    test("strings and comments that look like macros stay as they are", async () => {
      expect(Object.entries(await library.literals(database.db, { text: "b" })).sort()).toEqual([
        ["2030", " sqlc.arg(b) `${c}` "],
        ["__proto__", "'@d\\"],
        ["column_4", true],
        ["it's", "@a; é"],
        ["joined", "ab"],
      ]);
    });

    test("a batch is all or nothing", async () => {
      const book = { author_id: 1, title: "Notes" };
      await expect(library.addBook(database.db, [book, { ...book, title: null }])).rejects.toThrow(
        "title: is required",
      );
      expect(await library.addBook(database.db, [book])).toEqual([{ title: "Notes" }]);
    });

    test("an embedded table is one object, and null where an outer join finds none", async () => {
      expect(await library.withBooks(database.db)).toEqual([
        { a: { id: 1, name: "ada" }, b: { id: 2, author_id: 1, title: "Notes", tags: [] }, one: 1 },
        { a: { id: 2, name: "bob" }, b: null, one: 1 },
      ]);
    });

    test("collected nulls and repeated names are kept", async () => {
      expect((await library.titles(database.db))[1]).toEqual({ name: "bob", titles: [null], name_2: "bob" });
    });

    test("more rows than one statement can carry are copied in", async () => {
      const events = Array.from({ length: 17_000 }, (_, id) => ({ id }));
      expect(await library.addEvents(database.db, events)).toBe(17_000);
      expect(await library.addEvents(database.db, [])).toBe(0);
    });

    test("`*` still reads the right columns after the table has changed", async () => {
      await runSql(database.db, "ALTER TABLE events DROP id, ADD other text, ADD id serial");
      expect(await library.between(database.db, { id: 1, id_2: 1 })).toEqual([{ id: 1, at: null }]);
    });

    test("counts are of the rows changed", async () => {
      expect(await library.deleteQuery(database.db)).toBe(17_000);
      expect(await library.touch(database.db)).toEqual({ rowCount: 2 });
    });
  },
  { schema },
);

test("unchanged SQL is generated with no WebAssembly, so with neither Postgres nor its parser", async () => {
  const before = project.read("db/queries/library_sql.ts");
  project.remove("db/queries/library_sql.ts");
  project.write({
    "no-wasm.cjs": "delete globalThis.WebAssembly;",
    "db/queries/library.sql": `\uFEFF${queries.replaceAll("\n", "\r\n")}`,
  });
  const gen = () => run(process.execPath, ["-r", "./no-wasm.cjs", afBinary, "gen"], { cwd: project.root });
  expect(await gen()).toMatchObject({ code: 0 });
  expect(project.read("db/queries/library_sql.ts")).toBe(before);

  project.write({ "db/schema.sql": `${schema}\n-- changed` });
  expect((await gen()).code).not.toBe(0);
  project.write({ "db/schema.sql": schema });
});

test("`int8` can make ids strings, while a limit stays a number", async () => {
  project.write({
    "agentflow.json": { sql: { schema: "db/schema.sql", queries: "db/queries/*.sql", int8: "string" } },
  });
  expect((await project.af("check")).output).toMatch(/drift: db\/queries\/library_sql.ts[^]*\+ {2}id: string;/);
  await project.af("gen");
  expect(project.read("db/queries/library_sql.ts")).toContain("limit: number;");
});

test("the module of a deleted query file is an orphan", async () => {
  project.remove("db/queries/library.sql");
  expect((await project.af("check")).output).toContain("orphan: db/queries/library_sql.ts");
  await project.af("gen");
  expect(project.exists("db/queries/library_sql.ts")).toBe(false);
});
