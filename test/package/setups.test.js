// What other people's compilers, bundlers and operating systems need of the package.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { createProject, generate, repository, strictFlags } from "../support/project.js";

test("TypeScript's node10 resolution, which ignores `exports`, is given the same types", () => {
  const { ".": root, "./package.json": _, ...subpaths } = manifest.exports;
  const mapped = manifest.typesVersions["*"];
  expect(manifest.types).toBe(root.types);
  for (const [subpath, { types }] of Object.entries(subpaths)) {
    const name = subpath.slice("./".length);
    expect((mapped[name] ?? mapped["*"])[0].replace("*", name)).toBe(types);
    expect(existsSync(join(repository, types))).toBe(true);
  }
});

test("each computed import in the built runtime begins with the comments that make bundlers leave it", () => {
  const computed = globSync("dist/runtime/**/*.js", { cwd: repository, absolute: true }).flatMap(
    (path) => readFileSync(path, "utf8").match(/(?<!`)\bimport\((?!")[^)]*\)/g) ?? [],
  );
  expect(computed.map((call) => call.replace(/\s/g, ""))).toEqual([
    "import(/*webpackIgnore:true*//*@vite-ignore*/name)",
  ]);
});

test("the MCP server's SDK is imported only inside a try, so that an app without it can bundle mcpTools", () => {
  const built = globSync("dist/runtime/mcp/*.js", { cwd: repository, absolute: true })
    .map((path) => readFileSync(path, "utf8"))
    .join("");
  const imports = [...built.matchAll(/(try \{\s*return await )?(?:import\(|from )"@modelcontextprotocol/g)];
  expect(imports.map(([, guard]) => guard !== undefined)).toEqual([true, true]);
});

const tool = ".tool find\nFinds.\n";
const agent = ".title Helper\nYou help.\n\n.agent helper\n.tools find\n";

test.each(["#", "?", "%"])("%s in a file's name blocks just the files that must import it", async (character) => {
  const project = await generate({ [`tools${character}1.af`]: tool });
  project.write({ "helper.af": agent, "boss.af": ".title Boss\n.include Helper\n", "other.af": "Hello" });
  const { code, stderr } = await project.af("gen");
  expect(code).toBe(1);
  expect(stderr).toContain(`helper.af:5:8: error AF903: generated code cannot import from \`tools${character}1.af\``);
  expect(["helper", "boss", "other"].filter((name) => project.exists(`${name}_af.ts`))).toEqual(["other"]);
});

const schema = { "schema.sql": "CREATE TABLE t (id int);\n" };
const route = ".route GET /ids Ids\n.public\n";
const inlineRoute = `${route}.sql :many\nSELECT id FROM t\n`;

test.each([
  ["a type", "a.af:1:8", { "c#.ts": "export type Item = { id: number };", "a.af": "<*xs []Item as x><!x.id></xs>" }],
  [
    "a client's main module",
    "c#.af:1:1",
    { "agentflow.json": { client: true }, "c#.af": `${tool}${agent}.serve POST /chat\n` },
  ],
  [
    "a query file",
    "a.af:1:17",
    {
      ...schema,
      "agentflow.json": { sql: { schema: "schema.sql", queries: "c#" } },
      "c#/q.sql": "-- name: Ids :many\nSELECT id FROM t;\n",
      "a.af": route,
    },
  ],
  [
    "a mapping function",
    "a.af:3:6",
    {
      ...schema,
      "agentflow.json": { sql: { schema: "schema.sql" } },
      "c#.ts": "export const card = () => 1;",
      "a.af": inlineRoute.replace(".sql", ".map card\n.sql"),
    },
  ],
])("the same goes for the path of %s", async (_, place, files) => {
  const project = createProject({ ...files, "other.af": "Hello" });
  expect((await project.af("gen")).stderr).toContain(`${place}: error AF903`);
  expect(project.exists("other_af.ts")).toBe(true);
});

test("a test imports nothing, so it may name what such a file declares", async () => {
  const project = await generate({
    "c#.af": ".title Hi\nHello",
    "t.af": '.test greets\n.run Hi\n.expect prompt contains "Hello"\n',
  });
  expect((await project.af("test")).code).toBe(0);
});

test("af eject refuses a folder that could not be imported before it copies anything", async () => {
  const project = createProject();
  expect((await project.af("eject", "--dir", "c#")).stderr).toContain('--dir cannot hold "#"');
  expect(project.exists("c#")).toBe(false);
});

test("the folders above the importing file may have any name", async () => {
  const project = await generate({ "c# 100%/my tools.af": tool, "c# 100%/helper.af": agent });
  expect(project.read("c# 100%/helper_af.ts")).toContain('from "./my tools_af.js"');
});

test("paths written on Windows, in arguments and in agentflow.json, mean the same everywhere", async () => {
  const project = createProject({
    "agentflow.json": { ejected: { tool: "src\\vendored\\tool" } },
    "src/prompts/tools.af": tool,
  });
  const { code, output } = await project.af("gen", ".\\src\\...");
  expect(code, output).toBe(0);
  expect(project.read("src/prompts/tools_af.ts")).toContain('from "../vendored/tool/index.js"');
});

test.each([
  ["postgres", 'unknown engine "postgres"; did you mean "postgresql"?'],
  ["PostgreSQL", '"gone.sql" does not exist'],
])("a sqlc entry with the engine %s is not skipped as another database's", async (engine, message) => {
  const project = createProject({
    "sqlc.yaml": `version: "2"\nsql:\n  - { engine: ${engine}, schema: gone.sql, queries: q.sql }\n`,
    "q.sql": "-- name: One :one\nSELECT 1 AS n;\n",
  });
  expect((await project.af("gen")).stderr).toContain(message);
});

test("the runtime's sources, which af eject copies, compile for ES2017, the target of a new Next.js app", async () => {
  const compilerOptions = { ...strictFlags, target: "es2017", lib: ["esnext", "dom"], module: "preserve" };
  const project = createProject({
    "tsconfig.json": {
      compilerOptions: { ...compilerOptions, allowImportingTsExtensions: true },
      include: [join(repository, "runtime")],
    },
  });
  expect((await project.tsc()).output).toBe("");
});
