import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createProject, generate } from "../support/project.js";

const hello = ".title Hello\nHi <!name>\n";

describe("af check", () => {
  test("passes a project that is up to date, also on a CRLF checkout", async () => {
    const project = await generate({ "a.af": hello, "deep/b.af": `\uFEFF${hello.replaceAll("\n", "\r\n")}` });
    project.write({ "a_af.ts": project.read("a_af.ts").replaceAll("\n", "\r\n") });
    expect(await project.af("check", "./...")).toMatchObject({
      code: 0,
      output: "ok checked=2 drift=0 unformatted=0 lint_errors=0 gen_errors=0\n",
    });
  });

  test("reports every kind of finding, and writes nothing", async () => {
    const names = ["edited", "gone", "untidy", "broken", "unknown"];
    const project = await generate(Object.fromEntries(names.map((name) => [`${name}.af`, hello])));
    project.remove("gone.af");
    project.write({
      "edited.af": hello.replace("Hi", "Bye"),
      "new.af": hello,
      "untidy.af": `${hello}\n\n`,
      "broken.af": "<?a>\n",
      "unknown.af": ".agent a\n.tools nope\n",
    });

    const { code, stdout, stderr } = await project.af("check");
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /^drift: edited_af\.ts: .*\n--- edited_af\.ts\n\+\+\+ edited_af\.ts\n@@[^]*\n-.*`Hi .*\n\+.*`Bye /,
    );
    expect(stdout).toMatch(/\nmissing: new_af\.ts: .*\norphan: gone_af\.ts: .*\nunformatted: untidy\.af: .*\n/);
    expect(stdout).toMatch(/\nFAIL checked=5 drift=3 unformatted=1 lint_errors=1 gen_errors=1\n$/);
    expect(stderr).toMatch(/broken\.af:1:1: error AF003[^]*unknown\.af:2:8: error AF204/);
    expect([project.exists("new_af.ts"), project.exists("gone_af.ts")]).toEqual([false, true]);

    const report = JSON.parse((await project.af("check", "--json")).stdout);
    expect(report).toMatchObject({ ok: false, checked: 5, drift: 3, unformatted: 1, lint_errors: 1, gen_errors: 1 });
    expect(report.findings.map(({ kind }) => kind)).toEqual(["drift", "missing", "orphan", "unformatted"]);
    expect(report.diagnostics[1]).toMatchObject({
      file: "unknown.af",
      line: 2,
      column: 8,
      code: "AF204",
      severity: "error",
    });
  });

  test("--ignore-version forgives the header's version and nothing else", async () => {
    const project = await generate({ "a.af": hello });
    project.write({ "a_af.ts": project.read("a_af.ts").replace(/af \S+ from/, "af 0.0.1-rc.1 from") });
    expect([(await project.af("check")).code, (await project.af("check", "--ignore-version")).code]).toEqual([1, 0]);
    project.write({ "a_af.ts": `${project.read("a_af.ts")}// edited\n` });
    expect((await project.af("check", "--ignore-version")).code).toBe(1);
  });

  test("fails when it finds no .af file", async () => {
    expect(await createProject().af("check")).toMatchObject({ code: 1, stderr: "af: no .af files found in ./...\n" });
  });
});

test("af lint fails on errors, not on warnings, and writes nothing", async () => {
  const project = createProject({
    "warn/a.af": ".tool a\n.param b strng\n",
    "fail/a.af": "</x><?x>\n",
    "fine/a.af": hello,
  });
  expect(await project.af("lint", "fine")).toMatchObject({ code: 0, output: "no problems in 1 file\n" });
  expect(await project.af("lint", "--dir", "warn")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("warn/a.af:2:10: warning AF012"),
  });
  const { code, stdout } = await project.af("lint", "fail", "--json");
  expect([code, JSON.parse(stdout).map((diagnostic) => diagnostic.code)]).toEqual([1, ["AF002", "AF003"]]);
  expect(project.exists("fine/a_af.ts")).toBe(false);
});

describe("af fmt", () => {
  const untidy = ".tool  find\n  .param q\n";

  test("shows a diff, and rewrites only with --write", async () => {
    const project = createProject({ "a.af": untidy });
    expect((await project.af("fmt")).stdout).toContain("-.tool  find\n-  .param q\n+.tool find\n+.param q\n");
    expect(project.read("a.af")).toBe(untidy);
    expect((await project.af("fmt", "--write", "--dir", ".")).stdout).toBe("formatted a.af\n");
    expect(project.read("a.af")).toBe(".tool find\n.param q\n");
  });

  test("keeps CRLF line ends, permissions and links", async () => {
    const project = createProject({ "real.txt": untidy.replaceAll("\n", "\r\n") });
    chmodSync(project.path("real.txt"), 0o600);
    symlinkSync("real.txt", project.path("a.af"));
    await project.af("fmt", "-w");
    expect(project.read("real.txt")).toBe(".tool find\r\n.param q\r\n");
    expect([statSync(project.path("real.txt")).mode & 0o777, lstatSync(project.path("a.af")).isSymbolicLink()]).toEqual(
      [0o600, true],
    );
  });

  test("leaves a file with errors as it is", async () => {
    const project = createProject({ "a.af": `${untidy}.parm x` });
    expect(await project.af("fmt", "--write")).toMatchObject({ code: 1, stderr: expect.stringContaining("AF013") });
    expect(project.read("a.af")).toBe(`${untidy}.parm x`);
  });
});

test("every command has help with an example, and an unknown one fails", async () => {
  const project = createProject();
  const listed = (await project.af("--help")).stdout.split("Commands:")[1];
  const names = Array.from(listed.matchAll(/^ {2}(?!help)([a-z]+)/gm), (match) => match[1]);
  expect(names).toEqual(expect.arrayContaining(["gen", "check", "lint", "fmt"]));
  for (const name of names)
    expect((await project.af(name, "--help")).stdout).toMatch(new RegExp(`Examples?:\\n.*af ${name}`));
  expect(await project.af("chek")).toMatchObject({ code: 1, stderr: expect.stringContaining("Did you mean check?") });
});
