import fc from "fast-check";
import { expect, test } from "vitest";
import { compile, writeOutputs } from "agentflow/compiler";
import { createProject } from "../support/project.js";

const statements = [
  "SELECT * FROM t WHERE a = @a AND b = sqlc.narg ( b ) LIMIT $1",
  "SELECT sqlc.embed ( t ) , u . * FROM t LEFT JOIN t u USING ( a )",
  "WITH RECURSIVE r AS ( SELECT 1 AS n UNION SELECT n FROM r ) SELECT * , count ( * ) FROM r GROUP BY ROLLUP ( n )",
  "INSERT INTO t VALUES ( $1 , @b ) ON CONFLICT ( a ) DO UPDATE SET ( a , b ) = ( @c , @b ) RETURNING *",
  "UPDATE t SET b = ( SELECT max ( b ) FROM t ) FROM unnest ( @c :: int [] ) x RETURNING t . * , x",
  "VALUES ( 1 , 'é' ) , ( NULL , $$😀$$ )",
].map((statement) => statement.split(" "));

const extras = [
  "'",
  '"',
  "$$",
  "/*",
  "--",
  "\n",
  ";",
  "@",
  "<@",
  "$0",
  "$99999999999",
  "\\",
  "é",
  "IS NULL",
  '""',
  "AS __proto__",
  "",
];
const piece = fc.constantFrom(...new Set(statements.flat()), ...extras);
const edit = fc.record({ at: fc.nat(30), removed: fc.nat(1), piece });

const mutated = fc
  .tuple(fc.constantFrom(...statements), fc.array(edit, { minLength: 1, maxLength: 2 }))
  .map(([tokens, edits]) => {
    const result = [...tokens];
    for (const { at, removed, piece } of edits) result.splice(at % (result.length + 1), removed, piece);
    return result.join(" ");
  });

const extreme = [
  `SELECT ${"(".repeat(20_000)}1${")".repeat(20_000)}`,
  `SELECT ${Array(150).fill("b").join(" || ")} FROM t`,
  `SELECT a FROM t WHERE a IN (${Array.from({ length: 3000 }, (_, index) => `$${index + 1}`)})`,
  Array(25)
    .fill()
    .reduce((inner) => `SELECT count(*) FROM t LEFT JOIN LATERAL (${inner}) x ON true`, "SELECT 1"),
];

test("a mangled or extreme query gives a diagnostic in its file, or code that passes tsc", async () => {
  const texts = [
    ...extreme,
    ...fc.sample(fc.noBias(mutated), { seed: 9, numRuns: Number(process.env.RANDOM_QUERIES ?? 600) }),
  ];
  const project = createProject({
    "agentflow.json": { sql: { schema: "schema.sql", queries: "queries" } },
    "schema.sql": "CREATE TABLE t (a int PRIMARY KEY, b text);",
    ...Object.fromEntries(texts.map((text, index) => [`queries/q${index}.sql`, `-- name: Q :many\n${text}`])),
  });
  const compilation = await compile(["./..."], { cwd: project.root });
  const { outputs, diagnostics } = compilation;
  for (const { location } of diagnostics) expect(location.end).toBeLessThanOrEqual(location.source.text.length);
  expect(new Set(diagnostics.map(({ location }) => location.source)).size + outputs.length).toBe(texts.length);
  expect(outputs.map(({ source }) => source.name)).toEqual(expect.arrayContaining(["q1.sql", "q2.sql", "q3.sql"]));

  writeOutputs(compilation);
  expect(await project.tsc()).toMatchObject({ code: 0, output: "" });
});
