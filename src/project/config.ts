import { dirname, resolve } from "node:path";
import type { Settings } from "./config-schema.ts";
import { findUp, readSource } from "./files.ts";

export const configName = "agentflow.json";

export interface Config {
  /** The folder of agentflow.json, which its paths are relative to. */
  root: string;
  settings: Settings;
}

/** The nearest agentflow.json, in `folder` or above it. */
export async function findConfig(folder: string): Promise<Config | undefined> {
  const path = findUp(configName, folder);
  if (!path) return undefined;
  // Most projects have no config, and need not wait for its validator to load.
  const { parseSettings } = await import("./config-schema.ts");
  return { root: dirname(path), settings: parseSettings(readSource(path).source) };
}

/** Where each ejected runtime folder is. */
export function ejectedFolders(config: Config | undefined): Map<string, string> {
  return new Map(
    Object.entries(config?.settings.ejected ?? {}).map(([folder, path]) => [folder, resolve(config!.root, path)]),
  );
}
