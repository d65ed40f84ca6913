// `af gen` with 200 queries, and reading rows through the value codec. The second part needs POSTGRES_BIN.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { bool, int8, many, text, timestamptz } from "agentflow/sql";
import { connect, hasPostgres, startPostgres } from "../test/support/postgres.js";
import { compare, target } from "./harness.js";
import { af, createProject, node, repository } from "./project.js";

const range = (length) => Array.from({ length }, (_, index) => index);
const gen = (project) => void node([af, "gen"], project);

const table = (n) =>
  `CREATE TABLE t${n} (id bigserial PRIMARY KEY, parent bigint, title text NOT NULL, at timestamptz NOT NULL DEFAULT now());`;
const queries = (n) => `
-- name: Get${n} :one
SELECT * FROM t${n} WHERE id = @id;
-- name: List${n} :many
SELECT a.*, b.title AS parent_title FROM t${n} a LEFT JOIN t0 b ON b.id = a.parent
WHERE sqlc.narg(title) IS NULL OR a.title = sqlc.narg(title) LIMIT @limit;
-- name: Count${n} :many
SELECT parent, count(*), max(at) FROM t${n} GROUP BY parent;
-- name: Add${n} :one
INSERT INTO t${n} (parent, title) VALUES ($1, $2) RETURNING *;
-- name: Remove${n} :execrows
DELETE FROM t${n} WHERE id = $1;`;
const tool = (n) => `.tool find_${n}\n.param id int\n.param title?\nFinds one.\n`;

const withSql = createProject({
  "agentflow.json": '{ "sql": { "schema": "schema.sql", "queries": "queries.sql" } }',
  "schema.sql": range(40).map(table).join("\n"),
  "queries.sql": range(40).map(queries).join("\n"),
});
const withoutSql = createProject({ "agentflow.json": "{}", "tools.af": range(200).map(tool).join("\n") });

const startPglite = 'const { PGlite } = await import("@electric-sql/pglite"); await (await PGlite.create()).close();';
const cold = await compare(
  "af gen, 200 queries on 40 tables, no cache",
  {
    agentflow() {
      rmSync(join(withSql, "node_modules/.cache"), { recursive: true, force: true });
      gen(withSql);
    },
    "PGlite's own start": () => void node(["--input-type=module", "-e", startPglite], repository),
  },
  { unit: "ms", rounds: 3, roundMs: 0 },
);
target("the time beside PGlite's start", cold.agentflow / cold["PGlite's own start"], { atMost: 2 });

const warm = await compare(
  "af gen, 200 unchanged queries",
  { agentflow: () => gen(withSql), "200 tools with no SQL": () => gen(withoutSql) },
  { unit: "ms", rounds: 15 },
);
target("the time beside no SQL", warm.agentflow / warm["200 tools with no SQL"], { atMost: 1.1 });

if (hasPostgres) {
  const server = await startPostgres();
  const pool = connect(server.url);
  await pool.query(`
    CREATE TABLE todos AS
    SELECT n::int8 AS id, 'Todo number ' || n AS title, n % 2 = 0 AS done, now() + n * interval '1.234567s' AS at
    FROM generate_series(1, 500) n`);
  const statement = "SELECT id, title, done, at FROM todos LIMIT $1";
  const list = many({
    name: "List",
    text: statement,
    params: [["limit", int8]],
    columns: Object.entries({ id: int8, title: text, done: bool, at: timestamptz }),
  });
  const serialise = (rows) => JSON.stringify(rows).length > 0 && rows.length;
  for (const limit of [1, 500]) {
    await compare(`Reading ${limit} of 500 rows as JSON`, {
      agentflow: async () => serialise(await list(pool, { limit })),
      pg: async () => serialise((await pool.query(statement, [limit])).rows),
    });
  }
  await pool.end();
  await server.stop();
}
