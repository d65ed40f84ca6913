import { expect, test } from "vitest";
import { createProject } from "../support/project.js";
import { prose, surveyFiles } from "./support.js";

const prompt = `export const prompt = \`\n${prose}\n\`;\n`;

test("prints totals, and the largest sites of each kind with --top", async () => {
  const project = createProject({
    "src/short.ts": `const shortPrompt = "${prose}";\n`,
    "src/long.ts": `// Support.\n${prompt}`,
    "src/broken.ts": "const = ;",
  });
  const { code, stdout, stderr } = await project.af("survey", "src", "--top", "1");
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/hand-written +2 +5\n/);
  expect(stdout).toMatch(/long prompts \(\.title\) +2 +4 +80\.0%\n/);
  expect(stdout).toContain("largest long prompts, in lines\n      3  src/long.ts:2  prompt\n\n");
  expect(stdout).toContain("Files skipped: syntax error 1.");
});

test("skips and lists the files that it cannot judge", async () => {
  const { report } = await surveyFiles({
    "a.test.ts": prompt,
    "broken.ts": `${prompt}function (`,
    "bundle.js": "var a=1;b(a,c);".repeat(500),
    "chain.js": `builder\n${".with(1)\n".repeat(300)};`,
    "huge.js": "call();\n".repeat(150_000),
    "video.ts": new Uint8Array([0x47, 0, 0xff]),
  });
  expect(report.skipped).toEqual([
    { file: "a.test.ts", reason: "test" },
    { file: "broken.ts", reason: "syntax error" },
    { file: "bundle.js", reason: "minified" },
    { file: "chain.js", reason: "too deeply nested" },
    { file: "huge.js", reason: "too large" },
    { file: "video.ts", reason: "unreadable" },
  ]);
  expect(report.sites).toEqual([]);
});

test("a file that crashes the parser costs only itself", async () => {
  const { report } = await surveyFiles({
    "a.ts": prompt,
    "b.js": `x = ${"[\n".repeat(200_000)}${"]\n".repeat(200_000)};`,
    "c.ts": prompt,
    "d.ts": `x = ${"(\n".repeat(200_000)}`,
  });
  expect(report.skipped).toEqual(["b.js", "d.ts"].map((file) => ({ file, reason: "too deeply nested" })));
  expect(report.sites.map(({ file }) => file)).toEqual(["a.ts", "c.ts"]);
});

test("leaves out ignored, built, ejected and generated code", async () => {
  const { report } = await surveyFiles({
    ".gitignore": "cache/\n*.local.ts\n",
    "agentflow.json": { ejected: { agent: "lib/agent" } },
    "cache/a.ts": prompt,
    "a.local.ts": prompt,
    "dist/a.js": prompt,
    "lib/agent/a.ts": prompt,
    "types.d.ts": "export declare const a: 1;",
    "client.ts": `// @generated\n${prompt}`,
    "app/build/a.ts": prompt,
  });
  expect(report.sites.map(({ file }) => file)).toEqual(["app/build/a.ts"]);
  expect(report.code).toMatchObject({ handWritten: { files: 1 }, generatedByOthers: { files: 1, lines: 4 } });
});

test("reads files as people save them", async () => {
  const { report } = await surveyFiles({
    "accents.ts": `/* ${"é😀".repeat(40)} */ ${prompt}`,
    "jsx.js": `${prompt}const page = <p>Hi</p>;`,
    "script.js": `${prompt.replace("export ", "")}if (done) return;`,
    "windows.ts": `\uFEFF${prompt.replaceAll("\n", "\r\n")}`,
  });
  expect(report.sites.map(({ line, lines }) => [line, lines])).toEqual(Array.from({ length: 4 }, () => [1, 3]));
});

test.each([
  [["missing"], "missing: no such folder"],
  [["package.json"], "package.json: not a folder"],
  [[], "no TypeScript, JavaScript or .af files found in ."],
  [["--top", "many"], "It must be a whole number"],
])("fails on %j", async (args, message) => {
  const { code, stderr } = await createProject().af("survey", ...args);
  expect(code).toBe(1);
  expect(stderr).toContain(message);
});
