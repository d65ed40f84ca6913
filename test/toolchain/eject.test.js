import { cpSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { afBinary, createProject, generate, repository, run, strictFlags } from "../support/project.js";
import {
  edit,
  expectSupportOutput,
  prettier,
  runtimeFolders,
  succeed,
  supportProgram,
  supportSource,
  tsx,
} from "./support.js";

const app = { "src/support.af": supportSource, "src/main.ts": supportProgram };
const ejectedOf = (project) => JSON.parse(project.read("agentflow.json")).ejected;
const tsconfig = (options) => ({ "tsconfig.json": { compilerOptions: { ...strictFlags, ...options } } });

describe("af eject", () => {
  test("copies what generated code imports, and an edit to a copy takes effect", async () => {
    const project = await generate(app);
    const { stdout } = await succeed(project.af("eject"));
    expect(Object.keys(ejectedOf(project))).toEqual(["tool", "agent", "sql", "http"]);
    expect(stdout).toContain("ejected tool to src/agentflow/tool");
    expect(project.read("src/agentflow/tool/errors.ts")).toMatch(
      /^\/\/ agentflow-vendored: tool\/errors.ts af \d\S+ sha256:\w+\n/,
    );
    expect(project.read("src/support_af.ts")).toContain('from "./agentflow/agent/index.js"');
    expect(project.read("src/main.ts")).toContain('from "./agentflow/index.js"');
    expect(project.read("src/main.ts")).toContain('from "agentflow/model"');
    await succeed(project.af("check"));

    const index = "src/agentflow/agent/index.ts";
    project.write({ [index]: `${project.read(index)}console.log("my copy");\n` });
    expect((await tsx(project.root, "src/main.ts")).stdout).toMatch(/^my copy\n/);
    expect((await succeed(project.af("eject"))).stdout).toMatch(/(?:^|\n)\d+ files at af \S+\n$/);
    expect(project.read(index)).toContain("my copy");
  });

  test("with --all, the app builds and runs without agentflow installed", async () => {
    const project = await generate({
      ...app,
      ...tsconfig({ module: "nodenext", noEmit: false, rootDir: "src", outDir: "out" }),
    });
    const { stdout } = await succeed(project.af("eject", "--all"));
    const [, wanted = ""] = /does not list: npm i (.*)/.exec(stdout) ?? [];
    for (const name of wanted.match(/(?<=^| )@?[^@ ]+/g) ?? []) {
      cpSync(join(repository, "node_modules", name), project.path(`node_modules/${name}`), { recursive: true });
    }
    expect(ejectedOf(project)).not.toHaveProperty("gemini");
    project.remove("node_modules/agentflow");
    await succeed(project.tsc());
    expectSupportOutput(await run(process.execPath, ["out/main.js"], { cwd: project.root }));
  });

  test("every folder is copied whole, and compiles without the package under strict and usual flags", async () => {
    const packages = [
      ...Object.keys(manifest.peerDependencies).filter((name) => name !== "prettier"),
      ...Object.keys(manifest.dependencies),
    ];
    const project = createProject(tsconfig({ module: "nodenext", lib: ["es2023"] }), { packages });
    const { stdout } = await succeed(project.af("eject", ...runtimeFolders));
    expect(stdout).toMatch(/does not list: npm i .*@electric-sql\/pglite@\d.* @anthropic-ai\/sdk /);
    const list = (folder) => readdirSync(folder, { recursive: true }).sort();
    expect(list(project.path("src/agentflow"))).toEqual(list(join(repository, "runtime")));
    project.remove("node_modules/agentflow");
    await succeed(project.tsc());
    // What most projects have.
    await succeed(
      project.tsc(
        "--exactOptionalPropertyTypes",
        "false",
        "--noUncheckedIndexedAccess",
        "false",
        "--lib",
        "es2022,dom",
      ),
    );
  });

  test.each(["tool", "agent", "model testing"])("ejected and packaged folders mix: %s", async (folders) => {
    const project = await generate(app, { packages: ["diff"] });
    await succeed(project.af("eject", ...folders.split(" ")));
    await succeed(project.tsc());
    expectSupportOutput(await tsx(project.root, "src/main.ts"));
  });

  test.each([
    [{ module: "preserve", moduleResolution: "bundler" }, '"../tool/index"'],
    [{ module: "nodenext", allowImportingTsExtensions: true }, '"../tool/index.ts"'],
  ])("imports take the extension that %j calls for", async (options, specifier) => {
    const project = createProject(tsconfig(options));
    await succeed(project.af("eject", "tool", "agent", "--dir", "lib/af"));
    expect(project.read("lib/af/agent/errors.ts")).toContain(specifier);
    await succeed(project.tsc());
  });

  test("an earlier copy comes to import a later one, even on a line that was edited", async () => {
    const project = createProject();
    await succeed(project.af("eject", "anthropic", "--dir", "gateway"));
    const copy = "gateway/anthropic/index.ts";
    edit(project.path(copy), "import { createAdapter,", "import { meter, createAdapter,");
    await succeed(project.af("eject", "model"));
    expect(project.read(copy)).toMatch(/import \{ meter, createAdapter,.* from "\.\.\/model\/index\.js"/);
    expect(project.read(copy)).toContain('from "agentflow/agent"');
  });

  test("a folder that was moved is followed", async () => {
    const project = createProject();
    await succeed(project.af("eject", "agent", "tool"));
    const refused = await project.af("eject", "tool", "--dir", "lib");
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already ejected to src/agentflow/tool"),
    });

    edit(project.path("src/agentflow/agent/errors.ts"), "export class", "// Mine.\nexport class");
    mkdirSync(project.path("lib"));
    renameSync(project.path("src/agentflow/tool"), project.path("lib/tools"));
    edit(project.path("agentflow.json"), "src/agentflow/tool", "lib/tools");
    await succeed(project.af("eject"));
    expect(project.read("src/agentflow/agent/errors.ts")).toContain("// Mine.");
    await succeed(project.tsc());
  });

  test("only the specifiers of the project's own TypeScript are rewritten", async () => {
    const typed = (from) =>
      `\uFEFF// é "agentflow/tool"\r\nexport * from '${from}'\r\nexport type T = import("${from}").Tool\r\nawait import("${from}")\r\nvi.mock("${from}")\r\nlog("agentflow/tool")\r\n`;
    const untouched = 'import "agentflow/tool";\n';
    const others = { "plain.js": untouched, "out/built.ts": untouched, "other/a.ts": untouched };
    const project = createProject({
      "src/__tests__/a.ts": typed("agentflow/tool"),
      ".gitignore": "out\n",
      "other/agentflow.json": {},
      "agentflow.json": '{\r\n\t"sql": {}\r\n}\r\n',
      ...others,
    });
    const { stdout } = await succeed(project.af("eject", "tool"));
    expect(project.read("src/__tests__/a.ts")).toBe(typed("../agentflow/tool/index.js"));
    for (const name of Object.keys(others)) expect(project.read(name)).toBe(untouched);
    expect(stdout).toContain("plain.js still imports the package");
    expect(project.read("agentflow.json")).toMatch(/^\{\r\n\t"sql": \{\},\r\n/);
  });

  test("what it writes passes the project's Prettier", async () => {
    const project = createProject(
      { ...app, ".prettierrc": { semi: false, useTabs: true } },
      { packages: ["prettier"] },
    );
    await prettier(project.root, "--write", ".");
    await succeed(project.af("eject", "tool"));
    await prettier(project.root, "--check", ".");
  });

  test("a hand-written index.ts is kept, and nothing is made to import it", async () => {
    const project = createProject({ ...app, "src/index.ts": "export const mine = 1;\n" });
    await succeed(project.af("eject", "tool", "--dir", "src", "--force"));
    expect(project.read("src/index.ts")).toBe("export const mine = 1;\n");
    expect(project.read("src/main.ts")).toBe(supportProgram);
  });

  test("a copy's queries can be edited, and its code follows them and the folders ejected later", async () => {
    const project = createProject();
    await succeed(project.af("eject", "thread-pg"));
    const generated = "src/agentflow/thread-pg/runs_sql.ts";
    expect(project.read(generated)).toContain('from "agentflow/sql"');
    const queries = "src/agentflow/thread-pg/runs.sql";
    project.write({
      [queries]: `${project.read(queries)}\n-- name: CountRuns :one\nSELECT count(*) FROM agentflow.runs;\n`,
    });
    await succeed(run(process.execPath, [afBinary, "eject", "sql"], { cwd: project.path("src/agentflow/thread-pg") }));
    expect(project.read(generated)).toContain('from "../sql/index.js"');
    expect(project.read(generated)).toContain("countRuns");
    await succeed(project.tsc());
  });

  test("from a subfolder, it works on the whole project", async () => {
    const project = createProject(app);
    await succeed(run(process.execPath, [afBinary, "eject", "tool"], { cwd: project.path("src") }));
    expect(ejectedOf(project)).toEqual({ tool: "src/agentflow/tool" });
  });

  test.each([
    [["tool", "antropic"], "did you mean anthropic?"],
    [["../src"], "the folders are agent, "],
    [["--dir", "../elsewhere"], "--dir must be a folder of the project"],
    [["--all"], "nothing here imports the runtime"],
  ])("%j is refused before anything is written", async (args, message) => {
    const project = createProject();
    expect(await project.af("eject", ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(readdirSync(project.root)).toEqual(["node_modules", "package.json", "tsconfig.json"]);
  });
});
