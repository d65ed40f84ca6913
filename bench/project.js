// Throwaway projects with agentflow and the peers installed.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

export const repository = join(import.meta.dirname, "..");
export const af = join(repository, "dist/lib/af.cjs");

const roots = [];
process.on("exit", () => roots.forEach((root) => rmSync(root, { recursive: true, force: true })));

export function createProject(files) {
  const root = mkdtempSync(join(tmpdir(), "af-bench-"));
  roots.push(root);
  mkdirSync(join(root, "node_modules"));
  for (const name of ["agentflow", "ai", "zod", "@boundaryml"])
    link(root, name, join(import.meta.dirname, "node_modules", name));
  for (const [name, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

export function link(root, name, target) {
  symlinkSync(target, join(root, "node_modules", name), "junction");
}

export function node(args, cwd) {
  // Extra certificates slow every start of Node, which would flatter a ratio to it.
  const env = { ...process.env, BAML_LOG: "off", DO_NOT_TRACK: "1", NODE_EXTRA_CA_CERTS: undefined };
  return execFileSync(process.execPath, args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

/** Generates a source and strips its types. Gives the project, whose `main.js` is the module. */
export function generate(source) {
  const root = createProject({ "main.af": source });
  node([af, "gen"], root);
  buildSync({ entryPoints: [join(root, "main_af.ts")], outfile: join(root, "main.js") });
  return root;
}

export function load(source) {
  return import(pathToFileURL(join(generate(source), "main.js")).href);
}
