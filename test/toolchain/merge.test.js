// `af eject` on copies from an earlier version.
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { createProject, temporaryFolder } from "../support/project.js";
import { edit, git, prettier, release, succeed } from "./support.js";

const sample = `export const greeting = "hello";

/** Adds the prices up. */
export function total(prices: number[], options: { tax: number; discount: number; shipping: number }): number {
  const sum = prices.reduce((subtotal, price) => subtotal + price, 0);
  if (sum > 1000) throw new Error("the order is too large to be handled without a person looking at it first");
  const taxed = (sum - options.discount) * options.tax;
  console.log("taxed");
  return taxed + options.shipping;
}

export const limits = {
  depth: 1,
  width: 2,
  "max-height": 3,
  weight: 4,
};

export const limitsByTheNameOfEachKindOfOrder = /* @__PURE__ */ new Map<string, typeof limits>([["usual", limits]]);
`;
const nextSample = sample.replace("sum > 1000", "sum > 2000").replace("weight: 4", "weight: 5");
const folder = "src/agentflow/tool";
const copy = `${folder}/sample.ts`;
const style = {
  semi: false,
  singleQuote: true,
  useTabs: true,
  printWidth: 50,
  trailingComma: "none",
  arrowParens: "avoid",
  quoteProps: "consistent",
};

let first, second, ejected;
beforeAll(async () => {
  const dropped = "export const dropped = 1;\n";
  first = release("1.0.0", { "runtime/tool/sample.ts": sample, "runtime/tool/dropped.ts": dropped });
  second = release("1.1.0", { "runtime/tool/sample.ts": nextSample, "runtime/tool/added.ts": "export {};\n" });
  ejected = createProject();
  await succeed(first.af(ejected.root, "eject", "tool"));
});

/** A project that ejected `tool` from the first version. */
function projectWithCopy(files, options) {
  const project = createProject(files, options);
  for (const name of ["src", "agentflow.json", "agentflow.originals"]) {
    cpSync(ejected.path(name), project.path(name), { recursive: true });
  }
  const change = (before, after) => edit(project.path(copy), before, after);
  const body = () => project.read(copy).replace(/^.*\n\n/, "");
  return { ...project, change, body, eject: (...args) => second.af(project.root, "eject", ...args) };
}

test("unedited files are replaced, added and removed", async () => {
  const project = projectWithCopy();
  project.write({ [`${folder}/mine.ts`]: project.read(`${folder}/dropped.ts`) });
  const { stdout } = await succeed(project.eject());
  expect(stdout.split("\n").slice(0, -2)).toEqual([
    `added ${folder}/added.ts`,
    `replaced ${copy}`,
    `removed ${folder}/dropped.ts`,
  ]);
  expect(project.body()).toBe(nextSample);
  expect(project.read(`${folder}/errors.ts`)).toContain(" af 1.1.0 ");
  expect(project.exists(`${folder}/mine.ts`)).toBe(true);
  expect(project.read("agentflow.originals")).not.toContain("dropped.ts");
});

test("an edited file that the new version drops is kept", async () => {
  const project = projectWithCopy();
  edit(project.path(`${folder}/dropped.ts`), "= 1", "= 2");
  expect((await succeed(project.eject())).stdout).toContain(`kept ${folder}/dropped.ts`);
  expect(project.read(`${folder}/dropped.ts`)).toContain("= 2");
});

test.each([
  ["a string's spacing", '"hello"', '"hello "'],
  ["parentheses that matter", "(sum - options.discount) * options.tax", "sum - options.discount * options.tax"],
  ["a comment", "Adds the prices up.", "Adds the prices up, with tax."],
  ["a deleted statement", '  console.log("taxed");\n', ""],
  ["another property of an object that changed", "depth: 1", "depth: 9"],
  ["a syntax error", '"hello";', '"hello" +;'],
])("an edit of %s is merged", async (_, before, after) => {
  const project = projectWithCopy();
  project.change(before, after);
  expect((await succeed(project.eject())).stdout).toContain(`merged ${copy}`);
  expect(project.body()).toBe(nextSample.replace(before, after));
});

test("overlapping changes fail with markers until they are resolved", async () => {
  const project = projectWithCopy();
  project.change("weight: 4", "weight: 40");
  const markers = "<<<<<<< your copy\n  weight: 40,\n=======\n  weight: 5,\n>>>>>>> af 1.1.0\n";
  for (let attempt = 0; attempt < 2; attempt++) {
    expect(await project.eject()).toMatchObject({ code: 1, stdout: expect.stringContaining(`conflict in ${copy}`) });
    expect(project.body()).toBe(nextSample.replace("  weight: 5,\n", markers));
  }
  project.change(markers, "  weight: 50,\n");
  await succeed(project.eject());
  expect(project.body()).toBe(nextSample.replace("weight: 5", "weight: 50"));

  await succeed(project.eject("--force"));
  expect(project.body()).toBe(nextSample);
});

test.each([
  ["the project's Prettier", ["prettier"]],
  ["a formatter that the project does not have", []],
])("a reformat by %s is not an edit", async (_, packages) => {
  const project = projectWithCopy(
    { ".prettierrc": style, "expected.ts": nextSample.replace("* options.tax", "* 2") },
    { packages },
  );
  project.change("* options.tax", "* 2");
  await prettier(project.root, "--write", ".");
  const { stdout } = await succeed(project.eject());
  expect(stdout.split("\n").slice(0, -2)).toEqual([
    `added ${folder}/added.ts`,
    `merged ${copy}`,
    `removed ${folder}/dropped.ts`,
  ]);
  if (packages.length === 0) await prettier(project.root, "--write", copy);
  expect(project.body()).toBe(project.read("expected.ts"));
});

test("a new statement that begins with a bracket does not run into one without a semicolon", async () => {
  const next = release("1.2.0", {
    "runtime/tool/sample.ts": sample.replace("  return taxed", "  [taxed].forEach(console.log);\n  return taxed"),
  });
  const project = projectWithCopy();
  project.change('"hello"', '"hi"');
  project.change('console.log("taxed");', 'console.log("taxed")');
  await next.af(project.root, "eject");
  expect(project.body()).toContain('"hi"');
  expect(project.body()).not.toMatch(/"taxed"\)\s+\[taxed\]/);
});

test("a fresh clone with CRLF line ends merges, and stays CRLF", async () => {
  const project = projectWithCopy({ ".gitignore": "node_modules\n" });
  project.change('"hello"', '"hi"');
  await git(project.root, "init", "-q");
  await git(project.root, "add", ".");
  await git(project.root, "commit", "-qm", "Eject");
  const clone = temporaryFolder();
  await git(clone, "clone", "-q", "-c", "core.autocrlf=true", project.root, ".");
  expect(readFileSync(join(clone, "agentflow.originals"), "utf8")).toContain("\r\n");

  await succeed(second.af(clone, "eject"));
  const merged = readFileSync(join(clone, copy), "utf8");
  expect(merged.replace(/^.*\r\n\r\n/, "")).toBe(nextSample.replace('"hello"', '"hi"').replaceAll("\n", "\r\n"));
});

test.each([
  ["has no stamp", (project) => project.write({ [copy]: project.body() })],
  ["has lost its original", (project) => project.remove("agentflow.originals")],
  ["is not UTF-8", (project) => writeFileSync(project.path(copy), `${project.read(copy)}// é\n`, "latin1")],
])("an edited file that %s is kept, with the new version beside it", async (_, spoil) => {
  const project = projectWithCopy();
  project.change('"hello"', '"hi"');
  spoil(project);
  const before = readFileSync(project.path(copy));
  expect((await succeed(project.eject())).stdout).toContain(`compare ${copy}.af-new`);
  expect(readFileSync(project.path(copy))).toEqual(before);
  expect(project.read(`${copy}.af-new`)).toContain(nextSample);
  expect(readdirSync(project.path(folder)).filter((name) => name.endsWith(".af-new"))).toHaveLength(1);

  // Whoever starts again from that file gets merges again.
  project.write({ [copy]: project.read(`${copy}.af-new`).replace('"hello"', '"hi"') });
  await succeed(first.af(project.root, "eject"));
  expect(project.body()).toBe(sample.replace('"hello"', '"hi"'));
  expect(project.exists(`${copy}.af-new`)).toBe(false);
});

test("a second run writes nothing", async () => {
  const project = projectWithCopy();
  project.change('"hello"', '"hi"');
  const identities = () =>
    [copy, `${folder}/errors.ts`, "agentflow.originals"].map((name) => statSync(project.path(name)).mtimeMs);
  const before = identities();
  await succeed(first.af(project.root, "eject"));
  expect(identities()).toEqual(before);
});

test("originals in a later format are refused", async () => {
  const project = projectWithCopy();
  edit(project.path("agentflow.originals"), '"format": 1', '"format": 2');
  expect(await project.eject()).toMatchObject({ code: 1, stderr: expect.stringContaining("has format 2") });
  expect(project.body()).toBe(sample);
});
