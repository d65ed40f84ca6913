// A runtime folder with queries has an agentflow.json of its own, and so does its copy.
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../project/config-schema.ts";
import { configName, ejectedFolders, findConfig, type Config } from "../project/config.ts";
import { relativePath } from "../project/files.ts";
import { readJson, saveJson } from "../project/json-files.ts";
import type { Layout } from "./layout.ts";
import { filesOf, sourceOf } from "./runtime.ts";

/** Tells each such copy where the folders are that its generated code imports. Returns the copies. */
export async function writeInnerConfigs(layout: Layout): Promise<string[]> {
  const copies: string[] = [];
  for (const [folder, copy] of layout.folders) {
    const name = `${folder}/${configName}`;
    if (!filesOf(folder).includes(name)) continue;
    const path = layout.pathOf(name)!;
    const shipped = JSON.parse(sourceOf(name)) as Settings;
    const existing = existsSync(path) ? readJson<Settings>(path) : undefined;
    const ejected = [...layout.folders]
      .filter(([other]) => shipped.ejected?.[other])
      .map(([other, otherCopy]) => [other, relativePath(copy, otherCopy)]);
    const settings = { ...shipped, ...existing, ejected: Object.fromEntries(ejected) };
    if (!isDeepStrictEqual(settings, existing)) await saveJson(path, settings);
    copies.push(copy);
  }
  return copies;
}

/** The config of the whole project, even for a command that is run inside such a copy. */
export async function outerConfig(config: Config): Promise<Config> {
  const outer = await findConfig(dirname(config.root));
  return outer && [...ejectedFolders(outer).values()].includes(config.root) ? outer : config;
}
