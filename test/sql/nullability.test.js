import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { embeddedPostgres, runSql } from "agentflow/sql";
import { generate } from "../support/project.js";
import { randomQueries, randomRows, randomSchema } from "./random-queries.js";

const arrays = "CREATE TABLE lists (tags text[] NOT NULL, grid int[][] NOT NULL)";

const schema = `${randomSchema}
  ${arrays};
  CREATE TABLE users (id int PRIMARY KEY, name text NOT NULL, bio text, active int4range NOT NULL, data jsonb NOT NULL);
  CREATE TABLE posts (id int PRIMARY KEY, user_id int NOT NULL, score int NOT NULL, at timestamptz NOT NULL);
  CREATE TABLE legacy (id int);
  ALTER TABLE legacy ADD CONSTRAINT soon NOT NULL id NOT VALID;
  CREATE VIEW latest AS SELECT u.id, p.score FROM users u LEFT JOIN posts p ON p.user_id = u.id;
  CREATE FUNCTION abs(text) RETURNS text RETURN NULL::text;
`;

const left = "users u LEFT JOIN posts p ON p.user_id = u.id";

/** Each statement with its columns, in which `?` marks those that may be null, and `[?]` arrays whose items may be. */
const cases = [
  ["id name bio?", "SELECT id, name, bio FROM users"],
  ["name score?", `SELECT u.name, p.score FROM ${left}`],
  ["name? score", "SELECT u.name, p.score FROM users u RIGHT JOIN posts p ON p.user_id = u.id"],
  ["id name? score?", "SELECT id, name, score FROM users FULL JOIN posts USING (id)"],
  ["score?", `WITH both_ AS (SELECT p.score FROM ${left}) SELECT * FROM both_`],
  ["id score?", "SELECT * FROM latest"],
  ["score", `SELECT p.score FROM ${left} WHERE p.id > 0`],
  ["bio", "SELECT bio FROM users WHERE bio IS NOT NULL"],
  ["bio?", "SELECT bio FROM users WHERE bio IS NOT NULL OR id = 1"],
  ["bio?", "SELECT bio FROM users WHERE bio <> ALL ('{}')"],
  ["bio?", "SELECT bio FROM users u WHERE NOT EXISTS (SELECT WHERE u.bio = '')"],
  ["bio?", "UPDATE users SET bio = NULL WHERE bio IS NOT NULL RETURNING bio"],
  ["count sum? coalesce", "SELECT count(*), sum(score), coalesce(max(score), 0) FROM posts"],
  ["sum max?", "SELECT sum(score), max(score) FILTER (WHERE id > 1) FROM posts GROUP BY user_id"],
  ["user_id? count", "SELECT user_id, count(*) FROM posts GROUP BY ROLLUP (user_id)"],
  ["coalesce?", "SELECT coalesce(bio, '') FROM users GROUP BY CUBE (1)"],
  ["rank sum lag?", "SELECT rank() OVER (), sum(score) OVER (ORDER BY id), lag(score) OVER () FROM posts"],
  ["sum?", "SELECT sum(score) OVER (ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) FROM posts"],
  ["name?", "SELECT name FROM users UNION SELECT bio FROM users"],
  ["name", "SELECT name FROM users EXCEPT SELECT bio FROM users"],
  ["a b?", "SELECT (SELECT count(*) FROM posts WHERE user_id = u.id) AS a, (SELECT id FROM posts) AS b FROM users u"],
  ["n?", "SELECT (SELECT count(u.id) FROM posts) AS n FROM users u"],
  ["n", "SELECT n FROM users u LEFT JOIN LATERAL (SELECT count(*) AS n FROM posts WHERE user_id = u.id) c ON true"],
  ["a? b?", "WITH RECURSIVE r(a, b) AS (SELECT 1, 1 UNION SELECT b, nullif(a, 1) FROM r) SELECT * FROM r"],
  ["a b? c", "SELECT lower(name) AS a, lower(active) AS b, name || '!' AS c FROM users"],
  ["a? b? c?", "SELECT data::int AS a, data ->> 'x' AS b, abs(name) AS c FROM users"],
  ["a? b", "SELECT extract(month FROM at) AS a, extract(epoch FROM at) AS b FROM posts"],
  ["a? b", "SELECT CASE WHEN id = 1 THEN 1 END AS a, CASE WHEN bio IS NOT NULL THEN bio ELSE '' END AS b FROM users"],
  ["id", "WITH added AS (INSERT INTO posts VALUES (1, 1, 1, now()) RETURNING id) SELECT id FROM added"],
  ["id? score", "DELETE FROM posts RETURNING new.id, old.score"],
  ["id? score", "INSERT INTO posts VALUES (1, 1, 1, now()) RETURNING WITH (OLD AS new, NEW AS n) new.id, n.score"],
  ["id?", "SELECT id FROM legacy"],
  ["a? b", "SELECT @x::int AS a, @y::int AS b WHERE @x IS NULL"],
  ["a[?] b c[?]?", "SELECT array_append('{}', bio) a, array_prepend(name, NULL) b, ARRAY[name] || bio c FROM users"],
  ["a[?]? b[?]?", "SELECT regexp_match(name, '(a)|(b)') AS a, (ARRAY[bio])[:1] AS b FROM users"],
  ["a b[?]", "SELECT string_to_array(name, ',') AS a, string_to_array(name, ',', '') AS b FROM users"],
  ["sum id?", "-- not null: sum\nSELECT sum(score), 1 AS id FROM posts; -- nullable: id\n"],
];

const queries = fc.sample(randomQueries, { seed: 4, numRuns: Number(process.env.RANDOM_QUERIES ?? 300) });
const fileOf = (texts) => texts.map((text, index) => `-- name: Q${index} :many\n${text};\n`).join("\n");

let project, db;
beforeAll(async () => {
  [project, db] = await Promise.all([
    generate({
      "agentflow.json": { sql: { schema: "schema.sql", queries: "queries" } },
      "schema.sql": schema,
      "queries/cases.sql": fileOf(cases.map(([, text]) => text)),
      "queries/arrays.sql": `-- name: Depths :one
        SELECT coalesce(array_agg(tags), '{}') AS collected, ARRAY[[1], [2]]::int8[] AS built, min(grid) AS grid,
          array_agg(cardinality(tags)) AS sizes, array_agg(tags::text) AS texts, array_agg(tags[1]) AS firsts
        FROM (SELECT * FROM lists UNION SELECT * FROM lists) l`,
      "queries/random.sql": fileOf(queries),
    }),
    embeddedPostgres(),
  ]);
});
afterAll(() => db?.close());

function columnsOf(file, index) {
  const [, members] = new RegExp(`Q${index}Row (?:= )?\\{([^}]*)\\}`).exec(project.read(file));
  return Array.from(
    members.matchAll(/(\w+): (.*?);/g),
    ([, name, type]) => name + (type.includes("| null)[]") ? "[?]" : "") + (type.endsWith("| null") ? "?" : ""),
  );
}

test.each(cases.map((entry, index) => [...entry, index]))("%s: %s", (expected, _, index) => {
  expect(columnsOf("queries/cases_sql.ts", index).join(" ")).toBe(expected);
});

test("an array is typed, and read, as deep as the query makes it", async () => {
  await runSql(db, `${arrays}; INSERT INTO lists VALUES ('{a,b}', '{{1}}')`);
  expect(await project.load("queries/arrays_sql.ts").depths(db)).toEqual({
    collected: [["a", "b"]],
    built: [[1], [2]],
    grid: [[1]],
    sizes: [2],
    texts: ["{a,b}"],
    firsts: ["a"],
  });
});

test("random joins on random data never put null in a column typed non-null", async () => {
  const functions = project.load("queries/random_sql.ts");
  const columns = queries.map((_, index) => columnsOf("queries/random_sql.ts", index));
  const seen = { present: 0, null: 0 };
  await runSql(db, randomSchema);
  for (const inserts of fc.sample(randomRows, { seed: 5, numRuns: 8 })) {
    await runSql(db, `TRUNCATE t0, t1, t2; ${inserts}`);
    for (const [index, text] of queries.entries()) {
      const rows = await functions[`q${index}`](db).catch((error) => expect.fail(`${error.message}\n${text}`));
      for (const [name, value] of rows.flatMap(Object.entries)) {
        if (value === null) expect(columns[index], text).toContain(`${name}?`);
        if (value === null) seen.null++;
        else if (columns[index].includes(name)) seen.present++;
      }
    }
  }
  // Typing everything as nullable, or finding no nulls, would pass the above too.
  expect(Math.min(seen.present, seen.null)).toBeGreaterThan(1000);
});
