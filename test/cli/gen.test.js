import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createProject, generate, repository, run } from "../support/project.js";

const hello = ".title Hello\nHi <!name>\n";

function generatedIn(project) {
  const paths = readdirSync(project.root).filter((name) => name !== "node_modules");
  const all = paths.flatMap((name) =>
    statSync(project.path(name)).isDirectory()
      ? readdirSync(project.path(name), { recursive: true }).map((inner) => `${name}/${inner}`)
      : name,
  );
  return all.filter((name) => name.endsWith("_af.ts")).sort();
}

describe("paths", () => {
  const tree = { "a.af": hello, "b.af": hello, "prompts/c.af": hello, "prompts/my deep/d.af": hello };
  const [a, b, c, d] = ["a_af.ts", "b_af.ts", "prompts/c_af.ts", "prompts/my deep/d_af.ts"];

  test.each([
    [[], [a, b, c, d]],
    [["."], [a, b]],
    [
      ["a.af", "./prompts/"],
      [a, c],
    ],
    [["./prompts/..."], [c, d]],
    [
      ["-d", "prompts"],
      [c, d],
    ],
    [["prompts"], [c, d]],
    [
      ["prompts", "."],
      [a, b, c, d],
    ],
    [["prompts", "--dir", "prompts/my deep"], [d]],
  ])("af gen %j", async (args, expected) => {
    const project = createProject(tree);
    expect((await project.af("gen", ...args)).code).toBe(0);
    expect(generatedIn(project)).toEqual(expected);
  });

  test("af gen prompts, with no such folder, compiles everything", async () => {
    const project = createProject({ "src/a.af": hello });
    await project.af("gen", "prompts");
    expect(generatedIn(project)).toEqual(["src/a_af.ts"]);
  });

  test("a walk skips dependencies, hidden and git-ignored folders, and does not follow links to folders", async () => {
    const skipped = ["node_modules/x", "vendor", "testdata", ".hidden", "_drafts", "dist", "app/out", "app/tmp"];
    const project = createProject({
      ...Object.fromEntries([...skipped, "app", "app/dist", "out"].map((folder) => [`${folder}/a.af`, hello])),
      ".git/HEAD": "",
      ".gitignore": "dist/\r\ntmp\r\n",
      "app/.gitignore": "/out\n!dist/\n",
    });
    symlinkSync(project.root, project.path("app/loop"), "junction");
    expect((await project.af("gen", "app/...")).stdout).toBe(
      "wrote app/a_af.ts\nwrote app/dist/a_af.ts\n2 files written, 0 unchanged\n",
    );
    expect((await project.af("gen")).stdout).toBe("wrote out/a_af.ts\n1 file written, 2 unchanged\n");
  });

  test("a walk passes a folder that it may not read", async () => {
    const project = createProject({
      "a.af": hello,
      // No mode keeps root out.
      "as-user.mjs": `import { compile } from "agentflow/compiler";
        await compile(["."]);
        if (process.getuid() === 0) process.setuid(65534);
        console.log((await compile(["./..."])).outputs.length);`,
    });
    chmodSync(project.root, 0o755);
    mkdirSync(project.path("pgdata"), { mode: 0 });
    onTestFinished(() => chmodSync(project.path("pgdata"), 0o700));
    expect((await run(process.execPath, ["as-user.mjs"], { cwd: project.root })).output).toBe("1\n");
  });

  test("a path with nothing to compile fails, and says what would work", async () => {
    const project = createProject({ "src/deep/a.af": hello });
    expect(await project.af("gen", "src")).toMatchObject({
      code: 1,
      stderr: "af: no .af files found in src; to include the folders below, write src/...\n",
    });
    expect(await project.af("gen", "nope")).toMatchObject({ code: 1, stderr: "af: nope: no such file or folder\n" });
  });
});

describe("writing", () => {
  test("touches only what changed, also after a CRLF checkout", async () => {
    const project = await generate({ "a.af": hello, "b.af": hello, "c.af": hello });
    project.write({ "b.af": `${hello}More`, "c_af.ts": project.read("c_af.ts").replaceAll("\n", "\r\n") });
    const before = statSync(project.path("a_af.ts"));
    expect((await project.af("gen")).stdout).toBe("wrote b_af.ts\n1 file written, 2 unchanged\n");
    expect(statSync(project.path("a_af.ts"))).toMatchObject({ ino: before.ino, mtimeMs: before.mtimeMs });
  });

  test("removes its own orphans, the last one too, and nobody else's files", async () => {
    const project = await generate({ "a.af": hello, "mine_af.ts": "export {};" });
    project.write({ "copy_af.ts": project.read("a_af.ts") });
    project.remove("a.af");
    expect(await project.af("gen")).toMatchObject({
      code: 0,
      stdout: "removed a_af.ts\n0 files written, 0 unchanged\n",
    });
    expect(generatedIn(project)).toEqual(["copy_af.ts", "mine_af.ts"]);
  });

  test("keeps an orphan for as long as a last good output imports it", async () => {
    const project = await generate({ "tools.af": ".tool find\n", "agent.af": ".agent a\n.tools find\n" });
    project.remove("tools.af");
    project.write({ "search.af": ".tool find\n.parm x\n" });
    expect((await project.af("gen")).code).toBe(1);
    expect(generatedIn(project)).toEqual(["agent_af.ts", "tools_af.ts"]);
    project.write({ "search.af": ".tool find\n" });
    await project.af("gen");
    expect(generatedIn(project)).toEqual(["agent_af.ts", "search_af.ts"]);
  });

  test.skipIf(process.platform === "win32")(
    "passes over links that lead nowhere, and fmt keeps permissions",
    async () => {
      const project = createProject({ "a.af": ".title   A\n" });
      symlinkSync("self", project.path("self"));
      symlinkSync("gone", project.path("b.af"));
      chmodSync(project.path("a.af"), 0o666);
      expect((await project.af("fmt", "--write")).output).toBe("formatted a.af\n");
      expect(statSync(project.path("a.af")).mode & 0o777).toBe(0o666);
    },
  );

  test("never overwrites a file it did not generate", async () => {
    const project = createProject({ "a.af": hello, "a_af.ts": "// mine\n" });
    expect(await project.af("gen")).toMatchObject({ code: 1, stderr: expect.stringContaining("AF901") });
    expect(project.read("a_af.ts")).toBe("// mine\n");
  });

  test("writes again a generated file whose header has a merge conflict", async () => {
    const project = await generate({ "a.af": hello });
    const generated = project.read("a_af.ts");
    project.write({ "a_af.ts": generated.replace(/.*\n/, "<<<<<<< HEAD\n$&=======\n$&>>>>>>> main\n") });
    expect(await project.af("gen")).toMatchObject({ code: 0 });
    expect(project.read("a_af.ts")).toBe(generated);
  });

  test("keeps the last good output of a broken file and of those that use it, and writes the rest", async () => {
    const project = await generate({
      "tools.af": ".tool find\n",
      "agent.af": ".agent a\n.tools find\n",
      "other.af": hello,
    });
    const good = [project.read("tools_af.ts"), project.read("agent_af.ts")];
    project.write({
      "tools.af": ".tool find\n.parm x\n.param y integer",
      "agent.af": ".agent b\n.tools find\n",
      "other.af": "New",
    });
    const { code, stdout, stderr } = await project.af("gen");
    expect([code, stdout]).toEqual([1, "wrote other_af.ts\n1 file written, 0 unchanged\n"]);
    expect(stderr).toMatch(/^tools\.af:2:1: error AF013[^]*\ntools\.af:3:10: error AF008[^]*2 errors, 0 warnings\n$/);
    expect([project.read("tools_af.ts"), project.read("agent_af.ts")]).toEqual(good);
    expect(await project.af("gen", "agent.af")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("tools.af:2:1"),
    });
  });

  test("a warning does not stop it", async () => {
    const project = createProject({ "a.af": ".tool find\n.param q strng\n" });
    expect(await project.af("gen")).toMatchObject({ code: 0, stderr: expect.stringContaining("warning AF012") });
    expect(project.exists("a_af.ts")).toBe(true);
  });

  test("a bad agentflow.json is named, with the cause", async () => {
    const project = createProject({ "a.af": hello, "agentflow.json": '{ "sqll": {} }' });
    expect(await project.af("gen")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/agentflow\.json is not a valid config[^]*sqll/),
    });
    project.write({ "agentflow.json": "\uFEFF{}\r\n" });
    expect((await project.af("gen")).code).toBe(0);
  });
});

test("output goes through the project's Prettier, unless it ignores the file", async () => {
  const source = ".title A\n<?x>\n  keep  \n</x>\n\n.tool find\n.param q enum(a, b) Why.\n\n.agent help\n";
  const project = await generate(
    {
      "a.af": source,
      "raw/b.af": source,
      ".prettierrc": { semi: false, singleQuote: true },
      ".prettierignore": "raw\n",
    },
    { packages: ["prettier"] },
  );
  const prettier = await run(
    process.execPath,
    [join(repository, "node_modules/prettier/bin/prettier.cjs"), "--check", "**/*.ts"],
    { cwd: project.root },
  );
  expect([prettier.code, (await project.af("check")).code]).toEqual([0, 0]);
  expect(project.read("a_af.ts")).toContain("from 'agentflow/agent'\n");
  expect(project.read("raw/b_af.ts")).toContain('from "agentflow/agent";\n');
  expect(String(new (project.load("a_af.ts").A)({ x: "1" }))).toBe("\n  keep  \n");
});

test("Prettier formats a file again only when its text, the config, a plugin or the file itself has changed", async () => {
  const plugin = `import { appendFileSync } from "node:fs";
    import { parsers as own } from "prettier/plugins/typescript";
    const preprocess = (text) => (appendFileSync("formatted.log", "x"), text);
    export const parsers = { typescript: { ...own.typescript, preprocess } };`;
  const pluginAt = (version) => ({
    "node_modules/counter/package.json": { version, type: "module", exports: "./index.js" },
    "node_modules/counter/index.js": plugin,
  });
  const project = createProject(
    { "a.af": "Hello <!name>", ".prettierrc": { plugins: ["counter"] }, ...pluginAt("1.0.0") },
    { packages: ["prettier"] },
  );
  async function formatsAfter(change) {
    project.write({ ...change, "formatted.log": "" });
    expect((await project.af("gen")).code).toBe(0);
    return project.read("formatted.log") !== "";
  }

  expect([await formatsAfter({}), await formatsAfter({})]).toEqual([true, false]);
  const generated = project.read("a_af.ts");
  expect(await formatsAfter({ "a_af.ts": generated.replace("Hello", "Edited") })).toBe(true);
  expect(project.read("a_af.ts")).toBe(generated);
  expect(await formatsAfter({ "a.af": "Bye <!name>" })).toBe(true);
  expect(await formatsAfter(pluginAt("2.0.0"))).toBe(true);
  expect(await formatsAfter({ ".prettierrc": { plugins: ["counter"], semi: false } })).toBe(true);
  expect(project.read("a_af.ts")).toContain("this.input = input\n");
  await formatsAfter({ "local.js": plugin, ".prettierrc": { plugins: ["./local.js"] } });
  expect(await formatsAfter({})).toBe(true);
});
