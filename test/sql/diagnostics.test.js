import { basename } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { compile } from "agentflow/compiler";
import { createProject } from "../support/project.js";

const schema = `
CREATE TYPE color AS ENUM ('red', 'blue');
CREATE TABLE notes (id int PRIMARY KEY, owner_id text NOT NULL, body text NOT NULL, color color, team int);`;

const query = (text, command = "many") => `-- name: Q :${command}\n${text};\n`;
const tool = (directives, sql = "SELECT id FROM notes WHERE id = @id", command = "many") =>
  `.tool NAME\n${directives}\nDoes it.\n${sql && `.sql :${command}\n${sql}`}\n`;

/** Each source marks with «» where its one diagnostic must point. */
const queryFiles = [
  ["AF410", "«-- name: Q»\nSELECT 1;"],
  ["AF411", "-- name: Q «:mny»\nSELECT 1;", "Did you mean `:many`?"],
  ["AF412", "-- name: Q «:execlastid»\nSELECT 1;", "RETURNING id"],
  ["AF413", query("SELECT 1;\n«SELECT» 2")],
  ["AF413", `«SELECT» 1;\n${query("SELECT 2")}`],
  ["AF414", "-- name: «Q» :one\n-- nothing\n"],
  ["AF415", "-- name: GetIt :one\nSELECT 1;\n-- name: «get_it» :one\nSELECT 2;"],
  ["AF416", query("SELECT sqlc.arg(long_name)::text, '😀',\n  @b::int, «bdy» FROM notes"), '"notes.body"'],
  ["AF416", query("SELECT * «FORM» notes"), "syntax error"],
  ["AF416", query("«INSERT» INTO notes VALUES (1, '', '') ON CONFLICT (body) DO NOTHING", "exec"), "no unique"],
  ["AF416", query("«TRUNCATE» nots", "exec"), '"nots" does not exist'],
  ["AF416", query("SELECT '\u00a0', id«\u00a0»FROM notes"), "U+00A0"],
  ["AF416", query("SELECT id,\n«\u200b»body FROM notes"), "U+200B"],
  ["AF416", query("SELECT id FROM notes WHERE body = «‘»a’"), "curly quote"],
  ["AF416", query("SELECT '‘', «bdy» FROM notes -- it’s"), '"notes.body"'],
  ["AF416", query("SELECT id FROM notes WHERE id = «:id»"), "`@name`"],
  ["AF416", query("SELECT id FROM notes WHERE id = «?»"), "`@name`"],
  ["AF416", query("SELECT id FROM notes WHERE id=«?» AND team = 1"), "`@name`"],
  ["AF416", query("INSERT INTO notes VALUES («?», ?, ?)", "exec"), "`@name`"],
  ["AF417", query("SELECT jsonb_build_object('a', «@a»)"), "`@a::text`"],
  ["AF417", query("SELECT 1 WHERE «@a» IS NULL AND 1 = @b")],
  ["AF418", query("SELECT $1::int, «$3»::int"), "`$2`"],
  ["AF416", query("SELECT «$0»::int"), "no parameter $0"],
  ["AF419", query("SELECT «sqlc.args»(a)"), "`sqlc.arg(name)`"],
  ["AF420", query("SELECT id FROM notes WHERE id IN («sqlc.slice(ids)»)"), "= ANY(@ids)"],
  ["AF421", query("SELECT id FROM notes WHERE id«<@»max")],
  ["AF422", query("«DELETE» FROM notes", "one"), "RETURNING"],
  ["AF423", query("«INSERT» INTO notes (id, owner_id, body) VALUES ($1, $2, 'x')", "copyfrom")],
  ["AF424", query("«COPY» notes FROM stdin", "exec")],
  ["AF425", query("SELECT id FROM (SELECT «sqlc.embed(notes)» FROM notes) n")],
  ["AF427", query(`«SELECT» ${Array(20_000).fill("id").join(" + ")} FROM notes`)],
  ["AF426", query("-- not null: id, «colr»\nSELECT id, color FROM notes"), "Did you mean `color`?"],
];

const owned = "SELECT id FROM notes WHERE owner_id = @owner_id";
const afFiles = [
  ["AF411", ".tool NAME\nDoes it.\n.sql «:copyfrom»\nSELECT 1\n"],
  ["AF414", ".tool NAME\nDoes it.\n«.sql :one»\n"],
  ["AF416", tool("", "SELECT id\n.# a comment\nFROM «nots»")],
  ["AF440", tool(".sqlc «GetNot»", ""), "Did you mean `GetNote`?"],
  ["AF440", tool(".sqlc ../shared/a.sql «Missing»", "")],
  ["AF441", tool(".sqlc «Twice»", ""), "`one.Twice` or `two.Twice`"],
  ["AF442", tool(".sqlc «a.sql» GetNote", "")],
  ["AF443", tool(".sqlc «../shared/a.sql»", "")],
  ["AF444", tool(".sqlc «Load»", "")],
  ["AF445", tool(".auth «ownr_id»", owned), "Did you mean `owner_id`?"],
  ["AF446", tool(".auth «owner_id»", "SELECT id FROM notes WHERE owner_id = $1 OR owner_id = $2"), "`owner_id_2`"],
  ["AF446", tool(".auth «ownerId»", `${owned} OR body = @OwnerID2`)],
  ["AF447", tool(".auth ownerId", owned) + tool("", owned).replace("NAME", "«other»")],
  ["AF448", tool(".auth owner_id\n.param «OwnerID» Who.", owned)],
  ["AF449", tool(".param «idd» Which.")],
  ["AF450", tool(".param «id» float"), "of type `int`"],
  ["AF450", tool(".param «id»? Which."), "sqlc.narg(id)"],
  ["AF450", tool(".param «color» enum(red, green)", "SELECT id FROM notes WHERE color = @color"), "`red` or `blue`"],
  ["AF451", tool("«.empty» none")],
  ["AF452", tool("", "SELECT id FROM notes WHERE id = @a_b AND body = @aB").replace("NAME", "«t»")],
  [
    "AF453",
    tool(".auth who", "SELECT 1 WHERE 1 = @who") + tool(".auth «who»", "SELECT 1 WHERE '' = @who").replace("NAME", "u"),
  ],
  ["AF454", tool("«.auth» owner_id", "")],
  ["AF455", tool("«.sqlc» GetNote")],
];

const cases = [
  ...queryFiles.map(([code, text, words = ""], index) => [code, `queries/q${index}.sql`, text, words]),
  ...afFiles.map(([code, text, words = ""], index) => [
    code,
    `af${index}/t${index}.af`,
    text.replace("NAME", "t"),
    words,
  ]),
];

const sqlc = `version: "2"
sql:
  - { engine: postgresql, schema: ../schema.sql, queries: [../queries, ../shared/a.sql], gen: { go: { package: one } } }
  - { engine: postgresql, schema: ../schema.sql, queries: ../shared/b.sql, codegen: [{ plugin: ts, out: src/two }] }
`;

let diagnostics;
beforeAll(async () => {
  const project = createProject({
    "config/sqlc.yaml": sqlc,
    "schema.sql": schema,
    "shared/a.sql": `-- name: GetNote :one\nSELECT 1;\n-- name: Twice :one\nSELECT 1;\n-- name: Load :batchexec\nDELETE FROM notes;`,
    "shared/b.sql": "-- name: Twice :one\nSELECT 2;",
    ...Object.fromEntries(cases.map(([, path, text]) => [path, text.replace(/[«»]/g, "")])),
  });
  ({ diagnostics } = await compile(["./..."], { cwd: project.root }));
});

test.each(cases)("%s in %s", (code, path, text, words) => {
  const found = diagnostics.filter(({ location }) => location.source.name === basename(path));
  const marked = ({ source, start, end }) =>
    `${source.text.slice(0, start)}«${source.text.slice(start, end)}»${source.text.slice(end)}`;
  expect(found.map((diagnostic) => [diagnostic.code, marked(diagnostic.location)])).toEqual([[code, text]]);
  expect(`${found[0].message} ${found[0].hint}`).toContain(words);
});

test("SQL with no schema says how to name one", async () => {
  const { output } = await createProject({ "t.af": tool("").replace("NAME", "t") }).af("gen");
  expect(output).toMatch(/t\.af:4:1: error AF400[^]*agentflow\.json/);
});
