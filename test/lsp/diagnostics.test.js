import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { codesOf, none, openProject, some } from "./support.js";

const { project, editor } = await openProject({});

test("an unsaved file gets diagnostics with codes, hints and related places", async () => {
  const [error, warning] = await editor
    .type("new.af", "<!n int> <!n bool>\n.tool t\n.param a strng")
    .diagnostics("new.af");
  expect(error).toMatchObject({ code: "AF101", severity: 1, source: "af" });
  expect(editor.show(error.relatedInformation[0].location)).toBe("new.af:1: <!n [int]> <!n bool>");
  expect(warning).toMatchObject({ code: "AF012", severity: 2, message: expect.stringContaining("`string`") });
  expect(await editor.type("new.af", "Fine").diagnostics("new.af")).toEqual([]);
});

test.each([
  ["a tab with no file", "untitled:Untitled-1"],
  ["a folder that does not exist yet", "not/yet/a b#.af"],
])("%s is checked too", async (_, name) => {
  expect(codesOf(await editor.type(name, "<?open>").diagnostics(name))).toEqual(["AF003"]);
});

test.each([
  ["LF", "", "\n"],
  ["CRLF", "", "\r\n"],
  ["a BOM and CRLF", "\uFEFF", "\r\n"],
])("with %s, positions count UTF-16 units", async (_, bom, end) => {
  const text = (first, second) => `${bom}🌟é <!${first} ${second}>${end}👩‍👩‍👧 <!${first} ${second}>${end}`;
  const diagnostics = await editor.type("wide.af", text("a", "itn")).diagnostics("wide.af");
  const document = editor.documents.get(editor.uri("wide.af"));
  expect(diagnostics.map(({ range }) => document.getText(range))).toEqual(["itn", "itn"]);
  const edit = await editor.type("wide.af", text("¦a", "int").replace(/(¦.*)¦/s, "$1")).ask("rename", { newName: "𝑥" });
  expect(editor.applied(edit)).toEqual({ "wide.af": text("𝑥", "int") });
});

test("a quick fix applies the hint", async () => {
  const [{ range }] = await editor.type("fix.af", ".agent a\n.maxturn 3\n.tools none").diagnostics("fix.af");
  const [action, ...others] = await editor.ask("codeAction", { range, context: { diagnostics: [] } });
  expect([action.title, others]).toEqual(["Change to `.maxturns`", []]);
  expect(editor.applied(action.edit)).toEqual({ "fix.af": ".agent a\n.maxturns 3\n.tools none" });
});

test("formatting keeps the BOM and line ends, and leaves a broken file alone", async () => {
  const edits = await editor.type("fmt.af", "\uFEFF.tool   a\r\n.param  x   int\r\n.tool b").ask("formatting");
  expect(editor.applied({ changes: { [editor.uri("fmt.af")]: edits } })).toEqual({
    "fmt.af": "\uFEFF.tool a\r\n.param x int\r\n\r\n.tool b\r\n",
  });
  expect(await editor.type("fmt.af", ".tool   a\n.nonsense").ask("formatting")).toEqual([]);
});

test("a sibling counts from its buffer while it is open, and from the disk after", async () => {
  project.write({ "a/tools.af": ".tool saved\nSaved." });
  await editor.type("a/agent.af", ".agent helper\n.tools typed").diagnostics("a/agent.af", some);
  editor.type("a/tools.af", ".tool typed\nTyped.");
  await editor.diagnostics("a/agent.af", none);
  editor.close("a/tools.af");
  const [unknown] = await editor.diagnostics("a/agent.af", some);
  expect(unknown.message).toContain("saved");
});

test("siblings that come, change and go on disk are noticed without the editor's help", async () => {
  project.write({ "b/agent.af": "" });
  await editor.type("b/agent.af", ".agent helper\n.tools search").diagnostics("b/agent.af", some);
  project.write({ "b/tools.af": ".tool search\nSearches." });
  await editor.diagnostics("b/agent.af", none);
  project.write({ "b/tools.tmp": ".tool find\nFinds." });
  renameSync(project.path("b/tools.tmp"), project.path("b/tools.af"));
  await editor.diagnostics("b/agent.af", ([first]) => first?.message.includes("find"));
  project.remove("b/tools.af");
  const [unknown] = await editor.diagnostics("b/agent.af", ([first]) => !first.message.includes("find"));
  expect(unknown.message).toContain("search");
});

test("a sibling .ts file is noticed", async () => {
  project.write({ "c/list.af": "" });
  await editor.type("c/list.af", "<*rows []row as r><!r.id></rows>").diagnostics("c/list.af", some);
  project.write({ "c/types.ts": "export type row = { id: string };" });
  expect(await editor.diagnostics("c/list.af", none)).toEqual([]);
});

test("a broken config is shown until it is mended", async () => {
  project.write({ "d/agentflow.json": "{", "d/src/hello.af": "" });
  const [broken] = await editor.type("d/src/hello.af", "Hello").diagnostics("d/src/hello.af");
  expect(broken.message).toContain("agentflow.json is not valid JSON");
  project.write({ "d/agentflow.json": {} });
  await editor.diagnostics("d/src/hello.af", none);
});

test("a folder that is swapped for another is read again, and still watched", async () => {
  project.write({ "e/tools.af": ".tool old\nOld.", "next/tools.af": ".tool fresh\nFresh." });
  await editor.type("e/agent.af", ".agent helper\n.tools fresh").diagnostics("e/agent.af", some);
  renameSync(project.path("e"), project.path("previous"));
  renameSync(project.path("next"), project.path("e"));
  await editor.diagnostics("e/agent.af", none);
  project.save("e/tools.af", ".tool later\nLater.");
  expect((await editor.diagnostics("e/agent.af", some))[0].message).toContain("later");
});

test("names stay right however many siblings have been edited", async () => {
  const names = Array.from({ length: 25 }, (_, index) => `t${index}`);
  project.write(Object.fromEntries(names.map((name) => [`f/${name}.af`, `.tool old_${name}`])));
  await editor.type("f/agent.af", `.agent helper\n.tools ${names.join(", ")}`).diagnostics("f/agent.af", some);
  for (const [index, name] of names.entries()) {
    await editor.type(`f/${name}.af`, `.tool ${name}`).diagnostics(`f/${name}.af`);
    await editor.diagnostics("f/agent.af", ({ length }) => length === names.length - index - 1);
  }
  expect(await editor.type("f/agent.af", ".agent helper\n.tools old_t24").diagnostics("f/agent.af")).toHaveLength(1);
});
