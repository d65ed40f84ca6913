import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import manifest from "../../package.json" with { type: "json" };
import { afBinary, createProject, generate, repository, run, temporaryFolder } from "../support/project.js";
import { edit, prettier, release, succeed, tsx } from "./support.js";

const names = readdirSync(join(repository, "skills")).filter((name) => !name.startsWith("."));
const textOf = (name) => readFileSync(join(repository, "skills", name, "SKILL.md"), "utf8");
const installed = ".agents/skills/agentflow/SKILL.md";

describe.each(names)("the skill %s", (name) => {
  const text = textOf(name);

  test("has the front matter that agents look for, and is printed whole", async () => {
    expect(parse(/^---\n(.*?)\n---\n/s.exec(text)[1])).toEqual({
      name,
      description: expect.stringMatching(/^.{1,1024}$/),
    });
    expect((await createProject().af("skills", "print", name)).stdout).toBe(text);
  });

  test("has examples that generate, are formatted and compile", async () => {
    const files = {};
    for (const [, language, title, code] of text.matchAll(/^```(\w+)(?: title="(.+)")?\n([^]*?)^```$/gm)) {
      files[title ?? /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? `example${Object.keys(files).length}.${language}`] = code;
    }
    const project = await generate(files, { packages: ["pg", "@types/pg", "@anthropic-ai/sdk"] });
    expect((await succeed(project.af("check"))).stderr).toBe("");
    await succeed(project.tsc());
    const offline = Object.keys(files).filter((file) => /node:assert|agentflow\/testing/.test(files[file]));
    expect(offline).not.toEqual([]);
    for (const file of offline) await succeed(tsx(project.root, file));
  });

  test("names only commands, flags and pages that exist", async () => {
    const project = createProject();
    for (const command of new Set(text.match(/(?<=`af )[a-z][a-z -]*(?=`)/g))) {
      const words = command.split(" ");
      const flags = words.filter((word) => word.startsWith("-"));
      const path = words.filter((word) => !flags.includes(word));
      const { stdout } = await project.af(...path, "--help");
      for (const part of [`Usage: af ${path.join(" ")}`, ...flags]) expect(stdout).toContain(part);
    }
    for (const page of text.match(/docs\/[\w-]+\.md/g) ?? [])
      expect(existsSync(join(repository, page)), page).toBe(true);
  });
});

describe("af skills install", () => {
  test("writes to .agents/skills at the top of the repository, and to .claude/skills where there is a .claude", async () => {
    const project = createProject({ ".git/HEAD": "", "app/package.json": {} });
    const install = () => succeed(run(process.execPath, [afBinary, "skills", "install"], { cwd: project.path("app") }));
    await install();
    expect(readdirSync(project.path(".agents/skills"))).toEqual(names);
    expect(project.read(installed)).toMatch(
      /^---\nname: agentflow\n[^]*<!-- agentflow-skill: af \S+ sha256:\w+ -->\n$/,
    );
    expect(project.exists(".claude")).toBe(false);

    mkdirSync(project.path(".claude"));
    await install();
    expect(project.read(".claude/skills/agentflow/SKILL.md")).toBe(project.read(installed));
  });

  test("writes once where .claude/skills is a link to .agents/skills, even one that leads nowhere yet", async () => {
    const project = createProject({ ".claude/settings.json": {} });
    symlinkSync(project.path(".agents/skills"), project.path(".claude/skills"), "junction");
    const { stdout } = await succeed(project.af("skills", "install"));
    expect(stdout.trim().split("\n")).toEqual(names.map((name) => `wrote .agents/skills/${name}/SKILL.md`));
  });

  test("upgrades a file that was only reformatted, and keeps an edited one unless forced", async () => {
    const project = createProject({
      ".prettierrc": { semi: false, printWidth: 40, proseWrap: "always", endOfLine: "crlf" },
    });
    await succeed(project.af("skills", "install"));
    await prettier(project.root, "--write", ".agents");
    const edited = ".agents/skills/agentflow-migrate/SKILL.md";
    edit(project.path(edited), "# Migrating", "# Our way of migrating");

    const next = release("9.0.0", { "skills/agentflow/SKILL.md": `${textOf("agentflow")}\nNews.\n` });
    expect((await succeed(next.af(project.root, "skills", "install"))).stdout).toContain(`kept ${edited}`);
    expect(project.read(installed)).toContain("News.");
    expect(project.read(edited)).toContain("Our way");
    await succeed(next.af(project.root, "skills", "install", "--force"));
    expect(project.read(edited)).not.toContain("Our way");
  });

  test("remembers a --dir inside the repository, and keeps a skill that was written by hand", async () => {
    const project = createProject({ ".github/skills/agentflow/SKILL.md": "Mine." });
    await succeed(project.af("skills", "install", "--dir", ".github/skills", "--dir", temporaryFolder()));
    expect(JSON.parse(project.read("agentflow.json")).skills).toEqual([".github/skills"]);
    expect((await project.af("skills", "install")).stdout).toMatch(/^kept \.github.*\nunchanged \.github.*\n$/);
    expect(project.read(".github/skills/agentflow/SKILL.md")).toBe("Mine.");
  });
});

test("af skills print names the skills when asked for another", async () => {
  const result = await createProject().af("skills", "print", "../docs");
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("choose agentflow or agentflow-migrate") });
});

test.each([".claude-plugin/plugin.json", ".codex-plugin/plugin.json"])(
  "%s has the package's name and version",
  (file) => {
    const { name, version } = manifest;
    expect(JSON.parse(readFileSync(join(repository, "skills", file), "utf8"))).toMatchObject({ name, version });
  },
);
