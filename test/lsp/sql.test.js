import { expect, test } from "vitest";
import { codesOf, none, openProject, some } from "./support.js";

const queries = `-- name: GetNote :one
SELECT id, body, due FROM notes WHERE id = @id AND owner_id = @owner_id;
`;
const { project, editor } = await openProject({
  "agentflow.json": { sql: { schema: "db/migrations", queries: "db/queries" } },
  "db/migrations/1.sql": `CREATE TABLE notes (id int PRIMARY KEY, owner_id text NOT NULL, body text NOT NULL, due date);
CREATE TABLE "Tag" (note_id int, "tagName" text);`,
  "db/queries/notes.sql": queries,
  "src/main.af": "",
  "src/cards.ts": "export function toCard(row: unknown) {\n  return row;\n}\n",
});
const main = "src/main.af";
const inline = (query) => `.tool find\n.auth owner_id\nFinds.\n.sql :many\n${query}`;
const hovered = (text) => expect.poll(() => editor.hover(), { timeout: 60_000 }).toContain(text);

test("the server answers while Postgres starts, and then places its error", async () => {
  editor.type(main, `<!¦n itn>\n${inline("SELECT '🌟', bdy FROM notes WHERE owner_id = @owner_id")}`);
  // Asked at once, so that the order of the answers is the server's alone.
  const hover = editor.hover().then((text) => ({ text, shown: editor.published.get(editor.uri(main))?.diagnostics }));
  expect(codesOf(await editor.diagnostics(main))).toEqual(["AF008"]);
  const { text, shown = [] } = await hover;
  expect(text).toContain("n string");
  expect(shown.length).toBeLessThan(2);

  const [, { range, code }] = await editor.diagnostics(main, ({ length }) => length === 2);
  expect(code).toMatch(/^AF4/);
  expect(editor.show({ uri: editor.uri(main), range })).toContain("'🌟', [bdy] FROM");
});

test.each([
  ["tables", "SELECT * FROM ¦", ["notes", '"Tag"'], ["body"]],
  ["the columns of the query's tables", "SELECT ¦ FROM notes", ["id", "body"], ["note_id"]],
  ["an alias's columns", 'SELECT t.¦ FROM notes n JOIN "Tag" AS t ON true', ["note_id", '"tagName"'], ["body"]],
  ["columns on a new line", "UPDATE public.notes SET\n  ¦", ["due"], ["note_id"]],
  ["arguments", "SELECT @a WHERE owner_id=@¦", ["a", "owner_id"], ["body"]],
  ["nothing in a string", "SELECT 'a ¦' FROM notes", [], ["body"]],
])("completion offers %s", async (_, query, wanted, unwanted) => {
  const labels = await editor.type(main, inline(query)).completions();
  expect(labels).toEqual(expect.arrayContaining(wanted));
  expect(labels.filter((label) => unwanted.includes(label))).toEqual([]);
});

test("a linked query is completed, described and opened", async () => {
  expect(await editor.type(main, ".tool get\n.sqlc ¦").completions()).toEqual(["GetNote"]);
  expect(await editor.type(main, ".tool get\n.sqlc GetNote\n.auth ¦").completions()).toEqual(["id", "owner_id"]);
  editor.type(main, ".tool get\n.sqlc ../db/queries/notes.sql¦\n.auth owner_id");
  await hovered("- `id` comes from the model\n- `owner_id` comes from the caller");
  await hovered("due string(date) | null");
  expect(editor.show(await editor.ask("definition"))).toBe("db/queries/notes.sql:1: -- name: [GetNote] :one");
});

test("an argument in a query leads to what supplies it", async () => {
  editor.type(main, inline("SELECT id FROM notes WHERE owner_id = sqlc.arg(¦owner_id)"));
  await hovered("owner_id string");
  expect(editor.show(await editor.ask("definition"))).toBe("src/main.af:2: .auth [owner_id]");
  await expect(editor.ask("rename", { newName: "user_id" })).rejects.toThrow("comes from SQL");
});

test("a route shows where each argument comes from, and leads to its generated query", async () => {
  const route = `.route PATCH /notes/{id} ¦EditNote
.auth owner_id
.sql :one
UPDATE notes SET body = @body WHERE id = @id AND owner_id = @owner_id RETURNING id`;
  editor.type(main, route);
  await hovered("- `body` comes from the body\n- `id` comes from the path\n- `owner_id` comes from the caller");
  project.write({ [main]: route.replace("¦", "") });
  expect(await project.af("gen")).toMatchObject({ code: 0 });
  expect(editor.show(await editor.ask("definition"))).toMatch(/^src\/main_af.ts:\d+: export const \[editNoteQuery\]/);
  const [symbol] = await editor.ask("documentSymbol");
  expect([symbol.name, ...symbol.children.map(({ name }) => name)]).toEqual(["PATCH /notes/{id} EditNote"]);
});

test("a route's method, query and .map are completed and followed", async () => {
  expect(await editor.type(main, ".route ¦").completions()).toContain("DELETE");
  expect(await editor.type(main, ".route GET /note ¦").completions()).toEqual(["GetNote"]);
  const route = ".route GET /note GetNote\n.auth owner_id\n.map toCard type(card)\n.type card\n.field id int";
  const at = (word) => editor.type(main, route.replace(word, `¦${word}`));
  at("note");
  await hovered("`id` comes from the query string");
  expect(editor.show(await at("GetNote").ask("definition"))).toContain("notes.sql:1:");
  expect(editor.show(await at("toCard").ask("definition"))).toContain("cards.ts:1: export function [toCard]");
  expect(editor.applied(await at("card").ask("rename", { newName: "tile" }))).toEqual({
    [main]: route.replaceAll("card", "tile"),
  });
});

test("an unsaved query file is checked, completed, and seen by the files that use it", async () => {
  const file = "db/queries/notes.sql";
  await editor.type(main, ".tool get\n.sqlc GetNote\n.auth owner_id").diagnostics(main, none);
  editor.type(file, queries.replace("due", "du¦"));
  expect(await editor.completions()).toContain("due");
  expect((await editor.diagnostics(file, some))[0].message).toContain("du");
  editor.type(file, queries.replace("GetNote", "¦ReadNote"));
  await hovered("returns `ReadNoteRow`");
  await editor.diagnostics(main, ([first]) => first?.message.includes("GetNote"));
  editor.close(file);
  await editor.diagnostics(main, none);
});

test("a new migration is noticed, and a broken one is reported in both files", async () => {
  const migration = "db/migrations/2_pin/migration.sql";
  await editor
    .type(main, inline("SELECT pinned FROM notes WHERE owner_id = @owner_id").replace("find", "¦find"))
    .diagnostics(main, some);
  project.write({ [migration]: "ALTER TABLE note ADD pinned bool;" });
  expect((await editor.diagnostics(migration, some))[0].message).toContain("note");
  const [notice] = await editor.diagnostics(main, some);
  expect(notice.message).toBe("queries are not checked while migration.sql has an error");

  project.save(migration, "ALTER TABLE notes ADD pinned bool;");
  await hovered("pinned bool | null");
  expect([await editor.diagnostics(main, none), await editor.diagnostics(migration, none)]).toEqual([[], []]);
});

test("a file in a folder that does not exist yet has the project's schema", async () => {
  expect(await editor.type("src/new/tools.af", inline("SELECT * FROM ¦")).completions()).toContain("notes");
});
