// `af init`: adds what a project lacks to run an agent, and changes nothing that it has.
import { existsSync, lstatSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { globSync } from "tinyglobby";
import { configName } from "../project/config.ts";
import { findUp } from "../project/files.ts";
import { dependencyOn, newSettings, readManifest, saveJson, saveText, type Manifest } from "../project/json-files.ts";
import { packageRoot } from "../project/package.ts";
import { formatterFor } from "../project/prettier.ts";
import { emitOptionsFor } from "../project/specifiers.ts";
import { exampleProgram, exampleSource, gitignore, scriptsFor, tsconfig } from "./example.ts";
import { pinFor } from "./source.ts";

export interface Setup {
  files: { path: string; outcome: "wrote" | "updated" | "kept" }[];
  addedPackages: boolean;
  exampleFolder: string;
  /** The command that runs the example, if the project has an `agent` script of its own. */
  command: string | undefined;
}

export async function init(root: string): Promise<Setup> {
  const existing = readManifest(root);
  mkdirSync(root, { recursive: true });
  const files: Setup["files"] = [];
  const create = async (name: string, write: (path: string) => unknown) => {
    const path = join(root, name);
    const isPresent = lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    if (!isPresent) await write(path);
    files.push({ path, outcome: isPresent ? "kept" : "wrote" });
  };
  // A second config would hide the one above from a package that already follows it.
  const inherits = (name: string) => existing !== undefined && findUp(name, root) !== undefined;

  const exampleFolder = exampleFolderIn(root);
  const scripts = scriptsFor(exampleFolder);
  const needsTypeScript = !inherits("tsconfig.json");
  const defaults =
    !existing || isBare(existing, root) ? { name: packageName(root), private: true, type: "module" } : {};
  const manifest: Manifest = { ...defaults, ...structuredClone(existing) };
  manifest.scripts = { ...manifest.scripts, ...scripts, ...manifest.scripts };
  const addedPackages = await addPackages(manifest, root, needsTypeScript);
  const isChanged = JSON.stringify(manifest) !== JSON.stringify(existing);
  const manifestPath = join(root, "package.json");
  if (isChanged) await saveJson(manifestPath, manifest);
  files.push({ path: manifestPath, outcome: !existing ? "wrote" : isChanged ? "updated" : "kept" });

  if (needsTypeScript) await create("tsconfig.json", (path) => saveJson(path, tsconfig));
  if (!inherits(configName)) await create(configName, (path) => saveJson(path, newSettings(root)));
  if (!inherits(".gitignore")) await create(".gitignore", (path) => saveText(path, gitignore));
  await create(`${exampleFolder}/support.af`, (path) => saveText(path, exampleSource));
  await create(`${exampleFolder}/main.ts`, async (path) => {
    const folder = join(root, exampleFolder);
    const text = exampleProgram(emitOptionsFor(folder, undefined).fileSpecifier(join(folder, "support_af.ts")));
    saveText(path, (await formatterFor(folder)?.(text, path)) ?? text);
  });
  const command = manifest.scripts.agent === scripts.agent ? undefined : scripts.agent;
  return { files, addedPackages, exampleFolder, command };
}

/** All that installing agentflow leaves in an empty folder. With no code in it, nothing relies on its being CommonJS. */
function isBare(manifest: Manifest, root: string): boolean {
  return (
    Object.keys(manifest).every((key) => ["dependencies", "devDependencies", "packageManager"].includes(key)) &&
    globSync("**/*.{js,jsx,ts,tsx}", { cwd: root, dot: true, ignore: ["**/node_modules/**"] }).length === 0
  );
}

/** A new folder, or the one from an earlier run. In any other, the `agent` script might run the user's own main.ts. */
function exampleFolderIn(root: string): string {
  for (let number = 1; ; number++) {
    const folder = number === 1 ? "src/support" : `src/support-${number}`;
    const has = (name: string) => existsSync(join(root, folder, name));
    if (!has(".") || (has("support.af") && has("main.ts"))) return folder;
  }
}

/** Returns whether the manifest lacked any. The tools take the versions that agentflow is built with. */
async function addPackages(manifest: Manifest, root: string, needsTypeScript: boolean): Promise<boolean> {
  const own = readManifest(packageRoot);
  const wanted = ["agentflow", "tsx", ...(needsTypeScript ? ["@types/node", "typescript"] : [])];
  const missing = wanted.filter((name) => !dependencyOn(name, manifest));
  for (const name of missing) {
    const field = name === "agentflow" ? "dependencies" : "devDependencies";
    const spec = name === "agentflow" ? await pinFor(root) : dependencyOn(name, own)!.spec;
    manifest[field] = { ...manifest[field], [name]: spec };
  }
  return missing.length > 0;
}

function packageName(root: string): string {
  const words = basename(root)
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const name = words?.join("-") ?? "app";
  // A package cannot depend on one of its own name.
  return name === "agentflow" ? "agentflow-app" : name;
}
