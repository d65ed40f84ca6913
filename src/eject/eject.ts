// `af eject`: chooses the folders, records them, and updates the copies and what imports them.
import { isAbsolute, join, posix, resolve } from "node:path";
import { unimportableIn } from "../analysis/importable.ts";
import { closest } from "../diagnostics/suggest.ts";
import { configName, type Config } from "../project/config.ts";
import { UserError } from "../project/errors.ts";
import { relativePath } from "../project/files.ts";
import { configOrDefault, saveSettings } from "../project/json-files.ts";
import { findImporters, redirect } from "./app.ts";
import { Layout } from "./layout.ts";
import { outerConfig, writeInnerConfigs } from "./inner-projects.ts";
import { missingPackages } from "./packages.ts";
import { foldersBehind, rootIndex, runtimeFolders, withDependencies } from "./runtime.ts";
import { updateCopies, type Change } from "./update.ts";

export interface EjectOptions {
  dir?: string | undefined;
  all?: boolean | undefined;
  force?: boolean | undefined;
}

export interface Ejection {
  root: string;
  /** The folders that had no copy before, and where each is now. */
  added: Map<string, string>;
  changes: Change[];
  /** The copies that have code to generate. */
  innerProjects: string[];
  redirected: string[];
  notRedirected: string[];
  /** The folders that the copies import from the package. */
  packaged: string[];
  missingPackages: string[];
}

/** What generated code imports. The rest is ejected only by name. */
const defaultFolders = ["tool", "agent", "sql", "http"];

export async function eject(names: readonly string[], options: EjectOptions, cwd: string): Promise<Ejection> {
  const config = await outerConfig(await configOrDefault(cwd));
  const { root } = config;
  const recorded = config.settings.ejected ?? {};
  const importers = await findImporters(root);

  const chosen = names.map(folderNamed);
  if (options.all) {
    const imported = importers.flatMap(({ indexes }) => indexes.flatMap(foldersBehind));
    chosen.push(...withDependencies([...chosen, ...Object.keys(recorded), ...imported]));
    if (chosen.length === 0) throw new UserError("nothing here imports the runtime; run af gen, or name the folders");
  } else if (chosen.length === 0 && Object.keys(recorded).length === 0) {
    chosen.push(...defaultFolders.filter((folder) => runtimeFolders.includes(folder)));
  }
  const targets = chosen.length > 0 ? chosen : Object.keys(recorded);
  const ejected = place(targets, config, options.dir === undefined ? undefined : resolve(cwd, options.dir));
  const added = Object.keys(ejected).filter((folder) => !Object.hasOwn(recorded, folder));

  const layout = new Layout({ root, settings: { ejected } });
  const changes = await updateCopies(root, layout, options.force ? targets : []);
  if (added.length > 0) await saveSettings(config, { ejected });

  // A hand-written index.ts in the place of ours may export anything.
  const indexes = changes
    .filter(({ name, outcome }) => posix.basename(name) === rootIndex && outcome !== "set aside")
    .map(({ name }) => name)
    .filter((index) => foldersBehind(index).some((folder) => chosen.includes(folder)));
  return {
    root,
    added: new Map(added.map((folder) => [folder, layout.folders.get(folder)!])),
    changes,
    innerProjects: await writeInnerConfigs(layout),
    ...(await redirect(importers, indexes, layout)),
    packaged: withDependencies(layout.folders.keys()).filter((folder) => !layout.folders.has(folder)),
    missingPackages: missingPackages(root, layout.files),
  };
}

function folderNamed(written: string): string {
  const name = written.replace(/^agentflow\/|\/$/g, "");
  if (runtimeFolders.includes(name)) return name;
  const guess = closest(name.replace(/^af/, ""), runtimeFolders);
  const hint = guess ? `did you mean ${guess}?` : `the folders are ${runtimeFolders.join(", ")}`;
  throw new UserError(`the runtime has no folder ${written}; ${hint}`);
}

/** The `ejected` setting with these folders in it. New ones go in `dir`, or beside the first copy. */
function place(folders: readonly string[], { root, settings }: Config, dir: string | undefined) {
  const ejected = { ...settings.ejected };
  const [first] = Object.values(ejected);
  const parent = relativePath(root, dir ?? (first ? resolve(root, first, "..") : join(root, "src/agentflow")));
  if (dir !== undefined && (isAbsolute(parent) || /^\.\.(?:\/|$)|(?:^|\/)node_modules(?:\/|$)/.test(parent))) {
    throw new UserError(`--dir must be a folder of the project at ${root}, outside node_modules`);
  }
  const unsafe = dir === undefined ? undefined : unimportableIn(parent);
  if (unsafe) throw new UserError(`--dir cannot hold ${JSON.stringify(unsafe)}, since an import cannot`);
  for (const folder of folders) {
    const path = posix.join(parent, folder);
    ejected[folder] ??= path;
    if (dir !== undefined && resolve(root, ejected[folder]) !== resolve(root, path)) {
      throw new UserError(
        `${folder} is already ejected to ${ejected[folder]}; to move it, move the folder, change its path in ${configName} and run af eject`,
      );
    }
  }
  return ejected;
}
