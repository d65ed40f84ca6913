import { execFile } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll } from "vitest";

export const repository = join(import.meta.dirname, "../..");
export const afBinary = join(repository, "dist/lib/af.cjs");

/** The flags that generated code and ejected sources promise to pass. */
export const strictFlags = {
  target: "es2023",
  strict: true,
  exactOptionalPropertyTypes: true,
  noUncheckedIndexedAccess: true,
  noUnusedLocals: true,
  verbatimModuleSyntax: true,
  erasableSyntaxOnly: true,
  skipLibCheck: true,
  noEmit: true,
  types: ["node"],
};

const roots = [];
afterAll(() => roots.forEach((root) => rmSync(root, { recursive: true, force: true })));

export function temporaryFolder() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "af-")));
  roots.push(root);
  return root;
}

/** Runs a program to its end. A failure is a result to assert on, not an exception. */
export function run(program, args, { input = "", ...options } = {}) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { maxBuffer: 1 << 28, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr, output: stdout + stderr }),
    );
    // A program may exit without reading its input.
    child.stdin.on("error", () => {}).end(input);
  });
}

/** A user's project in a temporary folder, with this checkout installed as `agentflow` beside `packages`. */
export function createProject(files = {}, { packages = [] } = {}) {
  const root = temporaryFolder();
  const path = (name) => join(root, name);
  const link = (name, target) => {
    mkdirSync(dirname(path(`node_modules/${name}`)), { recursive: true });
    symlinkSync(target, path(`node_modules/${name}`), "junction");
  };
  link("agentflow", repository);
  for (const name of ["@types/node", ...packages]) link(name, join(repository, "node_modules", name));

  let loads = 0;
  const project = {
    root,
    path,
    exists: (name) => existsSync(path(name)),
    read: (name) => readFileSync(path(name), "utf8"),
    remove: (name) => rmSync(path(name), { recursive: true }),
    write(contents) {
      for (const [name, content] of Object.entries(contents)) {
        mkdirSync(dirname(path(name)), { recursive: true });
        const isText = typeof content === "string" || content instanceof Uint8Array;
        writeFileSync(path(name), isText ? content : JSON.stringify(content, null, 2));
      }
    },
    /** Writes one file in one step, so that a watcher cannot find it empty. */
    save(name, content) {
      project.write({ [`${name}.tmp`]: content });
      renameSync(path(`${name}.tmp`), path(name));
    },
    af: (...args) => run(process.execPath, ["--liftoff-only", afBinary, ...args], { cwd: root }),
    tsc: (...args) =>
      run(process.execPath, [join(repository, "node_modules/typescript/bin/tsc"), ...args], { cwd: root }),
    /** Imports one of the project's TypeScript modules, as it is on disk now. */
    load(name) {
      const outfile = path(`node_modules/.loaded/${loads++}.mjs`);
      buildSync({
        entryPoints: [path(name)],
        outfile,
        bundle: true,
        packages: "external",
        format: "esm",
        platform: "node",
      });
      return createRequire(outfile)(outfile);
    },
  };
  project.write({
    "package.json": { type: "module" },
    "tsconfig.json": { compilerOptions: { ...strictFlags, module: "nodenext" } },
    ...files,
  });
  return project;
}

/** A project on which `af gen` has succeeded. */
export async function generate(files, options) {
  const project = createProject(files, options);
  const { code, output } = await project.af("gen");
  if (code !== 0) throw new Error(`af gen failed:\n${output}`);
  return project;
}
