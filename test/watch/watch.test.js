import { renameSync, symlinkSync } from "node:fs";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { createProject, generate } from "../support/project.js";
import { holds, isGone, startWatching } from "./support.js";

async function watched(files, { args = [], ...options } = {}) {
  const project = createProject(files, options);
  const watcher = startWatching(project, ...args);
  await watcher.prints("watching for changes");
  return { project, watcher };
}

test("an edit rewrites its own output and those that depend on it, and no others", async () => {
  const { project, watcher } = await watched({
    "a/rules.af": ".title Rules\nBe kind.",
    "a/main.af": ".title Main\n.include Rules",
    "a/other.af": "Other",
    "b/far.af": "Far",
  });
  project.save("a/rules.af", ".title Rules\nBe kind to <!guest>.");
  expect(await watcher.prints("2 files written")).toBe(
    "wrote a/main_af.ts\nwrote a/rules_af.ts\n2 files written, 2 unchanged; watching for changes\n",
  );
  expect((await project.af("check")).stdout).toContain("drift=0");
});

test("a change reaches the files that use it through others, and those whose names now lead elsewhere", async () => {
  const { project } = await watched({
    "a.af": ".title A\n.include B\n<*items []Item as item><!item.name></items>",
    "b.af": ".title B\n.include C",
    "c.af": ".title C\nHi",
  });
  project.write({ "c.af": ".title C\n<!deep>" });
  await holds(project, "a_af.ts", "deep: string");
  project.write({ "item.af": ".type item\n.field name" });
  await holds(project, "a_af.ts", "item_af.js");
  project.remove("item.af");
  await holds(project, "a_af.ts", "name: string");
  expect((await project.af("check")).stdout).toContain("drift=0");
});

test("an error is reported, keeps the last good output, and can be mended", async () => {
  const { project, watcher } = await watched({ "hello.af": "Hello" });
  project.save("hello.af", "<?open>");
  await watcher.prints("AF003");
  expect(project.read("hello_af.ts")).toContain("Hello");
  project.write({ "hello.af": "Mended" });
  await holds(project, "hello_af.ts", "Mended");
});

test("renames, deletions and atomic saves are followed", async () => {
  const { project } = await watched({ "old.af": "One" });
  renameSync(project.path("old.af"), project.path("new.af"));
  await holds(project, "new_af.ts", "One");
  await isGone(project, "old_af.ts");

  for (const text of ["Two", "Three"]) {
    project.write({ "new.af.tmp": text });
    renameSync(project.path("new.af"), project.path("new.af~"));
    renameSync(project.path("new.af.tmp"), project.path("new.af"));
    await holds(project, "new_af.ts", text);
  }
  project.remove("new.af");
  await isGone(project, "new_af.ts");
});

test("the last of many quick saves wins", async () => {
  const { project } = await watched({ "quick.af": "Save 0." });
  for (let save = 1; save <= 30; save++) {
    project.write({ "quick.af": `Save ${save}.` });
    await new Promise((resolve) => setTimeout(resolve, save % 7));
  }
  await holds(project, "quick_af.ts", "Save 30.");
});

test("folders may be added, renamed and replaced, and ignored ones stay ignored", async () => {
  const { project, watcher } = await watched({ ".gitignore": "build\n" });
  project.write({ "build/copy.af": "Copy", "new/deep/er/hello.af": "One" });
  await holds(project, "new/deep/er/hello_af.ts", "One");

  renameSync(project.path("new"), project.path("moved"));
  project.write({ "moved/deep/er/hello.af": "Two" });
  await holds(project, "moved/deep/er/hello_af.ts", "Two");

  // A running watcher could put an output back while its folder is being emptied.
  watcher.misses(() => project.remove("moved"));
  project.write({ "moved/deep/er/hello.af": "Three" });
  await holds(project, "moved/deep/er/hello_af.ts", "Three");
  project.write({ "moved/deep/er/hello.af": "Four" });
  await holds(project, "moved/deep/er/hello_af.ts", "Four");
  expect(project.exists("build/copy_af.ts")).toBe(false);
});

test.each(["a", "a/b", "a/b/c"])("%s may be removed and made again before the watcher can look", async (folder) => {
  const { project, watcher } = await watched({ "a/b/c/hello.af": "One" });
  watcher.misses(() => {
    project.remove(folder);
    project.write({ "a/b/c/hello.af": "Two" });
  });
  await holds(project, "a/b/c/hello_af.ts", "Two");
  project.write({ "a/b/c/hello.af": "Three" });
  await holds(project, "a/b/c/hello_af.ts", "Three");
});

test("AF_WATCH_POLL follows edits, new folders and deletions", async () => {
  vi.stubEnv("AF_WATCH_POLL", "1");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { project } = await watched({ "hello.af": "One" });
  project.write({ "hello.af": "Two", "new/other.af": "Other" });
  await holds(project, "hello_af.ts", "Two");
  await holds(project, "new/other_af.ts", "Other");
  project.remove("new/other.af");
  await isGone(project, "new/other_af.ts");
});

test("a deleted or edited output comes back", async () => {
  const project = await generate({ "hello.af": "Hello" });
  await startWatching(project).prints("watching for changes");
  const generated = project.read("hello_af.ts");
  project.remove("hello_af.ts");
  await holds(project, "hello_af.ts", generated);
  project.write({ "hello_af.ts": generated.replaceAll("Hello", "Edited") });
  await holds(project, "hello_af.ts", generated);
});

test("a sibling .ts file and configs above the watched folder count", async () => {
  const { project } = await watched(
    { "src/list.af": "<*items []Item as item><!item.name></items>" },
    { args: ["src"], packages: ["prettier"] },
  );
  project.write({ "src/types.ts": "export interface Item { name: string }" });
  await holds(project, "src/list_af.ts", '"./types.js"');
  project.write({ "tsconfig.json": { compilerOptions: { allowImportingTsExtensions: true } } });
  await holds(project, "src/list_af.ts", '"./types.ts"');
  project.write({ ".prettierrc": { singleQuote: true } });
  await holds(project, "src/list_af.ts", "'./types.ts'");
});

test("a broken config is reported, even at the start, and can be mended", async () => {
  const project = createProject({ "app/agentflow.json": "{", "app/hello.af": "Hello" });
  const watcher = startWatching(project);
  await watcher.prints("agentflow.json is not valid JSON");
  project.write({ "app/agentflow.json": {} });
  await holds(project, "app/hello_af.ts", "Hello");
});

test("query files and migrations count, wherever they are", async () => {
  const { project, watcher } = await watched(
    {
      "agentflow.json": { sql: { schema: "_db/migrations", queries: "_db/queries" } },
      "_db/migrations/1.sql": "CREATE TABLE notes (id int NOT NULL);",
      "_db/queries/notes.sql": "-- name: ListNotes :many\nSELECT * FROM notes;",
      "src/tools.af": ".tool list\n.sqlc ListNotes\nLists notes.",
    },
    { args: ["src"] },
  );
  project.write({ "_db/queries/notes.sql": "-- name: ListNotes :many\nSELECT * FROM notes WHERE body = @text;" });
  await watcher.prints("body");
  project.write({ "_db/migrations/2_body/migration.sql": "ALTER TABLE notes ADD body text;" });
  await holds(project, "src/tools_af.ts", "text: string");
  await holds(project, "_db/queries/notes_sql.ts", "body: string");
});

test("a folder swapped for another, and a linked file's target, are followed", async () => {
  const project = createProject({ "src/hello.af": "One", "_next/hello.af": "Two", "_shared/rules.af": "Rule one" });
  symlinkSync(project.path("_shared/rules.af"), project.path("rules.af"));
  await startWatching(project).prints("watching for changes");
  renameSync(project.path("src"), project.path("_previous"));
  renameSync(project.path("_next"), project.path("src"));
  await holds(project, "src/hello_af.ts", "Two");
  project.write({ "src/hello.af": "Three", "_shared/rules.af": "Rule two" });
  await holds(project, "src/hello_af.ts", "Three");
  await holds(project, "rules_af.ts", "Rule two");
});

describe.each(["events", "polling"])("by %s", (mode) => {
  beforeEach(() => void vi.stubEnv("AF_WATCH_POLL", mode === "polling" ? "1" : ""));
  afterEach(() => void vi.unstubAllEnvs());

  test("a link's target may come late, and its folder be swapped or made again", async () => {
    const project = createProject({ "hello.af": "Hello", "_next/rules.af": "Three" });
    symlinkSync("_shared/rules.af", project.path("rules.af"));
    symlinkSync("loop.af", project.path("loop.af"));
    const watcher = startWatching(project);
    expect(await watcher.prints("watching for changes")).not.toContain("ELOOP");
    const follows = async (text) => {
      project.write({ "_shared/rules.af": text });
      await holds(project, "rules_af.ts", text);
    };
    await follows("One");
    await follows("Two");
    renameSync(project.path("_shared"), project.path("_previous"));
    renameSync(project.path("_next"), project.path("_shared"));
    await holds(project, "rules_af.ts", "Three");
    project.remove("_shared");
    await isGone(project, "rules_af.ts");
    await follows("Four");
    await follows("Five");
  });

  test("migrations may lie behind a link, in a folder that is swapped", async () => {
    const table = (column) => `CREATE TABLE notes (${column} int);`;
    const project = createProject({
      "agentflow.json": { sql: { schema: "migrations" } },
      "_packages/db/sql/1.sql": table("first"),
      "_packages/next/sql/1.sql": table("second"),
      "src/tools.af": ".tool list\nLists notes.\n.sql :many\nSELECT * FROM notes",
    });
    symlinkSync("_packages/db/sql", project.path("migrations"));
    await startWatching(project, "src").prints("watching for changes");
    renameSync(project.path("_packages/db"), project.path("_packages/previous"));
    renameSync(project.path("_packages/next"), project.path("_packages/db"));
    await holds(project, "src/tools_af.ts", "second");
    project.write({ "_packages/db/sql/1.sql": table("third") });
    await holds(project, "src/tools_af.ts", "third");
  });
});

test("a folder that arrives whole brings its configs", async () => {
  const { project, watcher } = await watched(
    {
      "src/tools.af": ".tool list\nLists notes.\n.sql :many\nSELECT * FROM notes",
      "texts/hello.af": "Hello <!name>",
      "_db/sqlc.yaml": 'version: "2"\nsql:\n  - engine: postgresql\n    schema: schema.sql\n    queries: []',
      "_db/schema.sql": "CREATE TABLE notes (body text);",
      "_texts/hello.af": "Hello <!name>",
      "_texts/.prettierrc": { useTabs: true },
    },
    { packages: ["prettier"] },
  );
  watcher.misses(() => {
    renameSync(project.path("texts"), project.path("_previous"));
    for (const name of ["db", "texts"]) renameSync(project.path(`_${name}`), project.path(name));
  });
  await holds(project, "src/tools_af.ts", "body");
  await holds(project, "texts/hello_af.ts", "\tname: string");
});

test("an edit to a Prettier config that cannot be loaded again is pointed out", async () => {
  const files = { "hello.af": "Hello", "prettier.config.js": "export default {};" };
  const { project, watcher } = await watched(files, { packages: ["prettier"] });
  project.write({ "prettier.config.js": "export default { semi: false };" });
  await watcher.prints("restart to apply changes");
});

test("it polls when the system has no watchers left", async () => {
  const project = createProject({
    "hello.af": "One",
    "no-watchers.cjs": `require("fs").watch = () => { throw Object.assign(new Error("limit"), { code: "ENOSPC" }); };`,
  });
  vi.stubEnv("NODE_OPTIONS", `--require ${JSON.stringify(project.path("no-watchers.cjs"))}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await startWatching(project).prints("watching for changes")).not.toContain("limit");
  project.write({ "hello.af": "Two" });
  await holds(project, "hello_af.ts", "Two");
});
