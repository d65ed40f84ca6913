import { describe, expect, onTestFinished, test } from "vitest";
import { connect, hasPostgres, startPostgres } from "../support/postgres.js";
import { modelModule, workbench } from "./support.js";

const schema = `
  CREATE TABLE notes (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key uuid NOT NULL DEFAULT gen_random_uuid(),
    owner_id text NOT NULL, body text NOT NULL, size int GENERATED ALWAYS AS (length(body)) STORED,
    parent int REFERENCES notes, created_at timestamptz NOT NULL DEFAULT now()
  );
  CREATE ROLE app_user;
  GRANT ALL ON notes TO app_user;
  ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
  CREATE POLICY own ON notes USING (owner_id = current_setting('app.owner_id'));`;
const seed = "INSERT INTO notes (owner_id, body) VALUES ('1', 'mine'), ('2', 'theirs');";

const notes = `.tool list_notes
Lists notes.
.sql :many
SELECT id, body FROM notes ORDER BY id

.tool add_note
.auth owner_id
Adds a note.
.sql :one
INSERT INTO notes (owner_id, body) VALUES (@owner_id, @body) RETURNING id, key, created_at

.tool get_note
Gets a note.
.sql :one
SELECT body FROM notes WHERE key = @key

.tool count_notes
Counts notes.

.agent notes
`;

const section = (name, ...lines) => `\n.test ${name}\n.seed db/seed.sql\n.caller owner_id "1"\n${lines.join("\n")}\n`;
const adds = [".message add", ".expect result add_note.id eq 3", '.expect result get_note.body eq "new"'];
const tests = [
  section("Adds", ...adds),
  section("Starts from the seed again", ...adds),
  section(
    "Policies apply",
    ".role app_user",
    ".message list_notes",
    '.expect result list_notes eq [{ "id": 1, "body": "mine" }]',
  ),
  section("The owner sees all", ".message list_notes", '.expect result list_notes contains "theirs"'),
  section("No such role", ".role nobody", ".message list_notes", ".expect calls list_notes"),
  section(
    "Own code has the database",
    ".role app_user",
    ".using tools.ts",
    ".message count_notes",
    '.expect text eq "1"',
  ),
];

const project = workbench({
  "agentflow.json": { sql: { schema: "db/migrations" } },
  "db/migrations/1.sql": schema,
  "db/seed.sql": seed,
  "notes.af": notes + tests.join(""),
  "tools.ts": `import { runSql } from "agentflow/sql";
    export default ({ db }) => ({ countNotes: async () => (await runSql(db, "SELECT count(*) FROM notes")).rows[0][0] });`,
  "model.ts": modelModule(`({ said, results }) => {
    if (results.length === 0) return { calls: [said === "add" ? { name: "add_note", args: { body: "new" } } : { name: said }] };
    if (said === "add" && results.length === 1) return { calls: [{ name: "get_note", args: { key: JSON.parse(results[0]).key } }] };
    return results.at(-1);
  }`),
});
const list = ["run", "notes", "--model", "model.ts", "-m", "list_notes", "--caller", "owner_id=2"];

test("tests run SQL as their role and caller, each from the seed, and replay despite new ids and times", async () => {
  const { output } = await project.af("test", "--record", "--model", "model.ts");
  expect(output).toMatch(/FAIL No such role\n.*role "nobody" does not exist[^]*5 passed, 1 failed/);
  expect((await project.af("test")).output).toMatch(/FAIL No such role\n.*no recording[^]*5 passed, 1 failed/);
});

test("af run uses the embedded database, whatever the environment names", async () => {
  const env = { DATABASE_URL: "not a database" };
  const { stdout } = await project.afWith({ env }, ...list, "--seed", "db/seed.sql", "--role", "app_user");
  expect(stdout).toBe('[{"id":2,"body":"theirs"}]\n');
});

test("callers, stubs and results are checked against the queries", async () => {
  onTestFinished(() => project.remove("more.af"));
  const caller = (line) => `.test ${line}\n.run notes\n.caller ${line}\n.message Hi\n.expect no calls\n`;
  const rows = '.stub get_note { "bdy": "a" }\n.expect result list_notes[0].idd eq 1\n';
  project.write({ "more.af": caller('ownerid "1"') + caller("owner_id 1") + rows });
  expect((await project.af("lint")).stderr).toMatch(
    /Did you mean `owner_id`\?[^]*Did you mean `"1"`\?[^]*Did you mean `body`\?[^]*Did you mean `id`\?/,
  );
});

test("a conversation that would not compile as a test is not saved", async () => {
  const before = project.read("notes.af");
  const { code, stderr } = await project.af(...list, "--stub", 'list_notes=[{ "id": 1 }]', "--save", "Partial rows");
  expect([code, stderr]).toEqual([1, expect.stringContaining("`list_notes[0].body` is required")]);
  expect(project.read("notes.af")).toBe(before);
});

describe.runIf(hasPostgres)("a real database", () => {
  test("is used when it is named", async () => {
    const server = await startPostgres();
    const pool = connect(server.url);
    onTestFinished(() => pool.end().then(server.stop));
    await pool.query(schema + seed.replace("theirs", "real"));
    expect((await project.af(...list, "--database", server.url, "--role", "app_user")).stdout).toBe(
      '[{"id":2,"body":"real"}]\n',
    );
  });
});
