// Edits to the user's package.json and agentflow.json, which keep the way each is laid out.
import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Settings } from "./config-schema.ts";
import { configName, findConfig, type Config } from "./config.ts";
import { UserError } from "./errors.ts";
import { findUp, readSource, relativePath, rewriteText, writeAtomically } from "./files.ts";
import { parseJson } from "./parse-json.ts";
import { formatterFor } from "./prettier.ts";

export const dependencyFields = ["dependencies", "devDependencies", "optionalDependencies"] as const;

export interface Manifest extends Partial<Record<(typeof dependencyFields)[number], Record<string, string>>> {
  name?: string;
  version?: string;
  description?: string;
  private?: boolean;
  type?: string;
  bin?: Record<string, string>;
  files?: string[];
  scripts?: Record<string, string>;
  peerDependencies?: Record<string, string>;
}

export function readJson<Value extends object>(path: string): Value {
  const { source, problem } = readSource(path);
  if (problem) throw new UserError(`${path}: ${problem.message}`);
  const value = parseJson(source);
  if (typeof value !== "object" || !value || Array.isArray(value)) throw new UserError(`${path} is not a JSON object`);
  return value as Value;
}

export function readManifest(folder: string): Manifest | undefined {
  const path = join(folder, "package.json");
  return existsSync(path) ? readJson<Manifest>(path) : undefined;
}

/** The field of package.json that lists a package, and what it says there. */
export function dependencyOn(name: string, manifest: Manifest | undefined) {
  const field = dependencyFields.find((candidate) => manifest?.[candidate]?.[name] !== undefined);
  return field && { field, spec: manifest![field]![name]! };
}

/** Writes a file that may be new. One that is not keeps its line ends and permissions. */
export function saveText(path: string, text: string): void {
  if (statSync(path, { throwIfNoEntry: false })) return rewriteText(path, text);
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, text);
}

export async function saveJson(path: string, value: object): Promise<void> {
  const indent = existsSync(path) ? /^[ \t]+(?=")/m.exec(readSource(path).source.text)?.[0] : undefined;
  const text = `${JSON.stringify(value, null, indent ?? 2)}\n`;
  saveText(path, (await formatterFor(dirname(path))?.(text, path)) ?? text);
}

/** The project's config. Without one, the config that would be made beside the nearest package.json. */
export async function configOrDefault(folder: string): Promise<Config> {
  const found = await findConfig(folder);
  if (found) return found;
  const manifest = findUp("package.json", folder);
  const root = manifest ? dirname(manifest) : folder;
  return { root, settings: newSettings(root) };
}

export function newSettings(root: string): Settings {
  const installed = findUp("node_modules/agentflow", root) ?? join(root, "node_modules/agentflow");
  const schema = relativePath(root, join(installed, "dist/agentflow.schema.json"));
  return { $schema: schema.startsWith("../") ? schema : `./${schema}`, version: 1 };
}

/** Sets some settings in agentflow.json, and leaves the others as they are written. */
export async function saveSettings({ root, settings }: Config, changes: Settings): Promise<Config> {
  const path = join(root, configName);
  await saveJson(path, { ...(existsSync(path) ? readJson(path) : settings), version: 1, ...changes });
  return { root, settings: { ...settings, ...changes } };
}
