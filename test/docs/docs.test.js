import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { createProject, repository, strictFlags } from "../support/project.js";

const read = (path) => readFileSync(join(repository, path), "utf8");
const pages = [
  "README.md",
  ...readdirSync(join(repository, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const fence = /^```(\w*)(?: title="(.+)")?\n([^]*?)^```$/gm;

/** A page's blocks are the files of one folder. A block is named by `title="..."`, or by a first line `// name.ts`. */
function filesOf(page) {
  return Array.from(read(page).matchAll(fence)).flatMap(([, language, title, text], index) => {
    const name =
      title ??
      /^\/\/ ([\w/-]+\.tsx?)\n/.exec(text)?.[1] ??
      (["af", "ts"].includes(language) ? `block${index}.${language}` : undefined);
    return name ? [[`${page.replace(".md", "")}/${name}`, language === "ts" ? `${text}\nexport {};\n` : text]] : [];
  });
}

test("every .af and TypeScript example compiles", async () => {
  const packages = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).filter(
    (name) => !["prettier", "@types/node"].includes(name),
  );
  const tsconfig = { compilerOptions: { ...strictFlags, noUnusedLocals: false, module: "nodenext" } };
  const project = createProject(
    { ...Object.fromEntries(pages.flatMap(filesOf)), "tsconfig.json": tsconfig },
    { packages },
  );
  expect(await project.af("gen")).toMatchObject({ code: 0, stderr: "" });
  expect((await project.tsc()).output).toBe("");
});

test("every link between pages leads to a file and a heading", () => {
  const anchorsOf = (path) =>
    Array.from(read(path).matchAll(/^#+ (.+)$/gm), ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    Array.from(
      read(page)
        .replace(fence, "")
        .matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g),
    ).flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(repository, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("every import path that a page names is exported", () => {
  const named = pages.flatMap((page) => read(page).match(/(?<=`agentflow)\/[a-z-]+(?=`)/g) ?? []);
  const placeholder = "/name";
  expect(named.filter((path) => !manifest.exports[`.${path}`])).toEqual([placeholder]);
});

test("the README lists every page", () => {
  expect(pages.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("the diagnostics page lists exactly the catalogue's codes", () => {
  const folder = "src/diagnostics/catalogue";
  const catalogue = readdirSync(join(repository, folder))
    .map((name) => read(`${folder}/${name}`))
    .join("");
  const codes = (text, pattern) => [...new Set(Array.from(text.matchAll(pattern), (match) => match[1]))].sort();
  expect(codes(read("docs/diagnostics.md"), /^\| (AF\d{3}) /gm)).toEqual(codes(catalogue, /"(AF\d{3})"/g));
});
