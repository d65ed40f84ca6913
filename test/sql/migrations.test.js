import { beforeAll, expect, test } from "vitest";
import { openProjectDatabase } from "agentflow/compiler";
import { createProject, generate } from "../support/project.js";

const table = (name) => `CREATE TABLE ${name} (id int NOT NULL);`;

const dump = `\\restrict abc'def
SET statement_timeout = 0;
SET setting_of_another_version = 0;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA public;
CREATE EXTENSION IF NOT EXISTS pg_cron WITH SCHEMA public;
COMMENT ON EXTENSION pg_cron IS 'jobs';
CREATE TABLE public.dump (id integer NOT NULL, note text COLLATE pg_catalog."en-US-x-icu");
ALTER TABLE public.dump OWNER TO "deploy user";
COPY public.dump (id, note) FROM stdin;
1\tit's; a \\\\ and a\\ttab
2\t\\N
\\.
COPY public.dump (id, note) FROM stdin;
\\.
GRANT SELECT ON public.dump TO reader, auditor;
GRANT CONNECT ON DATABASE shop TO reader;
\\unrestrict abc'def
`;

const migrations = {
  "dump/schema.sql": dump,
  "plain/2_table.sql": `\uFEFFBEGIN;\r\n${table("plain")}\r\nLOCK plain;\r\nCOMMIT;\r\nCREATE TYPE size AS ENUM ('s')`,
  "plain/10_more.sql": `
    ALTER TYPE size ADD VALUE 'm';
    ALTER TABLE plain ADD size size NOT NULL DEFAULT 'm';
    CREATE INDEX CONCURRENTLY ON plain (size);
    CREATE FUNCTION sign_of(n int) RETURNS int BEGIN ATOMIC SELECT 1; SELECT CASE WHEN n < 0 THEN -1 ELSE 1 END; END;
    CREATE RULE twice AS ON DELETE TO plain DO ALSO (NOTIFY a; NOTIFY b);
    CREATE EXTENSION vector;
    CREATE EXTENSION "citext";
    ALTER TABLE plain ADD embedding vector(2), ADD email citext;`,
  "plain/.draft.sql": "not SQL",
  "plain/seed.sql": "INSERT INTO plain VALUES (1, 's', '[1,2]');",
  "goose/1.sql": `-- +goose Up\n-- +goose StatementBegin\nDO $$ BEGIN ${table("goose")} END $$;\n-- +goose StatementEnd\n-- +goose down\nDROP TABLE goose;`,
  "dbmate/1.sql": `-- migrate:up\n${table("dbmate")}\n-- migrate:down\nDROP TABLE dbmate;`,
  "sql_migrate/1.sql": `-- +migrate Down\nDROP TABLE sql_migrate;\n-- +migrate Up\n${table("sql_migrate")}`,
  "tern/1.sql": `${table("tern")}\n---- create above / drop below ----\nDROP TABLE tern;`,
  "node_pg/1.sql": `-- Up Migration\n${table("node_pg_old")}\n-- Down Migration (drops it)\nDROP TABLE node_pg_old;`,
  "node_pg/2.sql": "-- Down migration is not possible.\nALTER TABLE node_pg_old RENAME TO node_pg;",
  "golang/1_a.up.sql": table("golang"),
  "golang/1_a.down.sql": "DROP TABLE golang;",
  "postgrator/001.do.a.sql": table("postgrator"),
  "postgrator/001.undo.a.sql": "DROP TABLE postgrator;",
  "db_migrate/1-a-up.sql": table("db_migrate"),
  "db_migrate/1-a-down.sql": "DROP TABLE db_migrate;",
  "yoyo/1.sql": table("yoyo"),
  "yoyo/1.rollback.sql": "DROP TABLE yoyo;",
  "flyway/V1__a.sql": table("flyway"),
  "flyway/U1__a.sql": "DROP TABLE flyway;",
  "paired/1.sql": table("unpaired"),
  "paired/1_down.sql": "DROP TABLE unpaired;",
  "paired/2_drill_down.sql": "ALTER TABLE unpaired RENAME TO paired;",
  "prisma/20300101_init/migration.sql": table("prisma"),
  "prisma/migration_lock.toml": "",
  "drizzle/meta/_journal.json": { entries: [{ tag: "0000_z" }, { tag: "0000_a" }] },
  "drizzle/0000_z.sql": `${table("drizzled")}--> statement-breakpoint\n`,
  "drizzle/0000_a.sql": "ALTER TABLE drizzled RENAME TO drizzle;",
  "supabase/migrations/20300101_init.sql": `
    CREATE TABLE supabase (id int NOT NULL, owner uuid DEFAULT uuid_generate_v4() REFERENCES auth.users);
    CREATE POLICY own ON supabase TO authenticated USING (owner = auth.uid());
    ALTER PUBLICATION supabase_realtime ADD TABLE supabase;`,
};

const layouts = [...new Set(Object.keys(migrations).map((path) => path.split("/")[0]))];
const folders = layouts.map((layout) => (layout === "supabase" ? "supabase/migrations" : layout));

let project;
beforeAll(async () => {
  project = await generate({
    ...migrations,
    "sqlc.yml": `version: "1"\npackages:\n  - { name: db, queries: q.sql, schema: [${folders}] }\n  - { engine: mysql, schema: gone }`,
    "q.sql": layouts.map((layout) => `-- name: ${layout} :many\nSELECT * FROM ${layout};\n`).join(""),
  });
});

test.each(layouts)("the %s layout builds its table", (layout) => {
  expect(project.read("q_sql.ts")).toMatch(new RegExp(`text: \`SELECT id\\b.* FROM ${layout}\``));
});

test("later migrations and extensions shape the types", () => {
  expect(project.read("q_sql.ts")).toContain(
    'size: "s" | "m";\n  embedding: number[] | null;\n  email: string | null;',
  );
});

test("the project's database has its migrations' data and its seed", async () => {
  const db = await openProjectDatabase({ cwd: project.root, seed: "plain/seed.sql" });
  expect((await db.query("SELECT note FROM dump")).rows).toEqual([{ note: "it's; a \\ and a\ttab" }, { note: null }]);
  expect(await project.load("q_sql.ts").plain(db)).toEqual([{ id: 1, size: "s", embedding: [1, 2], email: null }]);
  await db.close();
});

test("a pattern leaves out undo files among migrations, but not among queries", async () => {
  const matched = await generate({
    "agentflow.json": { sql: { schema: "db/*.sql", queries: "q/*.sql" } },
    "db/1.sql": table("a"),
    "db/1_undo.sql": "DROP TABLE a;",
    "q/edits.sql": "-- name: Ids :many\nSELECT id FROM a;\n",
    "q/edits_undo.sql": "-- name: Clear :exec\nDELETE FROM a;\n",
  });
  expect(matched.read("q/edits_undo_sql.ts")).toContain("DELETE FROM a");
});

test("embedded migrations leave out their down sections", async () => {
  const up = (name) => `${table(name)}\nCOMMENT ON TABLE ${name} IS '\n-- migrate:down';\n`;
  const embedding = await generate({
    "agentflow.json": { sql: { schema: "db", embedMigrations: true } },
    "db/1.sql": `-- +goose Up\n${up("a")}-- +goose Down\nDROP TABLE a;\n`,
    "db/2.sql": `-- migrate:down\nDROP TABLE b;\n-- migrate:up\n${up("b")}`,
    "db/3.sql": `${up("c")}---- create above / drop below ----\nDROP TABLE c;\n`,
    "db/4.sql": up("d"),
    "db/5.sql": `-- Up Migration\n${up("e")}-- Down Migration\nDROP TABLE e;\n`,
  });
  const texts = embedding.load("migrations_sql.ts").migrations.map(({ sql }) => sql);
  expect(texts).toEqual([
    `-- +goose Up\n${up("a")}`,
    `-- migrate:up\n${up("b")}`,
    up("c"),
    up("d"),
    `-- Up Migration\n${up("e")}`,
  ]);
});

test("a failing migration is reported at its line and column, and nothing that needs it is written", async () => {
  const packages = ["good", "bad", "gis", "pasted"].map((name) => ({
    schema: `${name}/schema.sql`,
    queries: `${name}/q.sql`,
  }));
  const broken = createProject({
    "sqlc.json": { version: "2", sql: packages },
    "good/schema.sql": table("leftover"),
    "bad/schema.sql": `${table("t")}\n/* 😀 */ CREATE VIEW v AS\n  SELECT '😀' FROM leftover;`,
    "gis/schema.sql": "CREATE EXTENSION postgis;\nCREATE TABLE t (at geometry);",
    "pasted/schema.sql": "CREATE TABLE t (\n\u00a0 id int NOT NULL\n);",
    ...Object.fromEntries(packages.map(({ queries }) => [queries, "-- name: One :one\nSELECT 1;"])),
    "bad/tools.af": ".tool one\nOne.\n.sql :one\nSELECT 1\n",
  });
  const { code, output } = await broken.af("gen");
  expect(code).toBe(1);
  expect(output).toContain(
    'bad/schema.sql:3:20: error AF402: this migration fails: relation "leftover" does not exist',
  );
  expect(output).toMatch(/gis\/schema.sql:2:20: error AF402[^]*Embedded Postgres lacks postgis/);
  expect(output).toMatch(/pasted\/schema.sql:2:1: error AF402[^]*special space/);
  expect(["good/q_sql.ts", "bad/q_sql.ts", "bad/tools_af.ts"].map(broken.exists)).toEqual([true, false, false]);
});

test.each([
  [{ "agentflow.json": { sql: { schema: "gone", queries: "q.sql" } } }, '"gone" does not exist'],
  [{ "agentflow.json": { sql: { queries: "q.sql" } } }, '"schema" must name a file'],
  [{ "sqlc.yaml": "sql: [\n" }, "sqlc.yaml cannot be read"],
  [{ "sqlc.yaml": "version: 2" }, 'has no list under "sql"'],
])("a broken config is explained, and costs no generated file", async (config, message) => {
  const broken = createProject({ ...config, "q.sql": project.read("q.sql"), "q_sql.ts": project.read("q_sql.ts") });
  expect(await broken.af("gen")).toMatchObject({ code: 1, output: expect.stringContaining(message) });
  expect(broken.exists("q_sql.ts")).toBe(true);
});
