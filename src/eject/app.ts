// The project's own modules that import the runtime from the package.
import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { looksGenerated } from "../emit/header.ts";
import { configName } from "../project/config.ts";
import { writeAtomically } from "../project/files.ts";
import { inheritedRules, isIgnored, withRulesOf, type IgnoreRules } from "../project/gitignore.ts";
import { formatterFor } from "../project/prettier.ts";
import { importsOf, isModule, rewriteImports } from "./imports.ts";
import type { Layout } from "./layout.ts";
import { fileExportedAs } from "./runtime.ts";
import { readStamp } from "./stamp.ts";

export interface Importer {
  path: string;
  text: string;
  /** The runtime's indexes that it imports. */
  indexes: string[];
  /** Only TypeScript is sure to be able to import the copies, and only UTF-8 survives being written back. */
  canRewrite: boolean;
}

export async function findImporters(root: string): Promise<Importer[]> {
  const importers: Importer[] = [];
  for await (const path of modulesIn(root, await inheritedRules(root))) {
    const bytes = readFileSync(path);
    if (!bytes.includes("agentflow")) continue;
    const text = bytes.toString();
    if (readStamp(text.replaceAll("\r", "")).stamp) continue;
    const indexes = importsOf(path, text).flatMap((specifier) => fileExportedAs(specifier) ?? []);
    if (indexes.length > 0) importers.push({ path, text, indexes, canRewrite: /tsx?$/.test(path) && isUtf8(bytes) });
  }
  return importers;
}

async function* modulesIn(folder: string, outerRules: IgnoreRules): AsyncGenerator<string> {
  const rules = await withRulesOf(folder, outerRules);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isFile() && isModule(path) && !path.endsWith(".d.ts")) yield path;
    if (!entry.isDirectory() || /^\.|^node_modules$/.test(entry.name)) continue;
    if (!isIgnored(path, rules) && !existsSync(join(path, configName))) yield* modulesIn(path, rules);
  }
}

/** Points hand-written imports of these indexes at their copies. Otherwise edits to a copy would have no effect. */
export async function redirect(importers: readonly Importer[], indexes: readonly string[], layout: Layout) {
  const redirected: string[] = [];
  const notRedirected: string[] = [];
  for (const { path, text, indexes: imported, canRewrite } of importers) {
    if (looksGenerated(path) || !imported.some((index) => indexes.includes(index))) continue;
    (canRewrite ? redirected : notRedirected).push(path);
    if (!canRewrite) continue;
    const rewritten = rewriteImports(path, text, (specifier) => {
      const index = fileExportedAs(specifier);
      return index && indexes.includes(index) ? layout.specifier(path, index) : undefined;
    });
    const format = formatterFor(dirname(path));
    const wasFormatted = format && (await format(text, path)) === text;
    writeAtomically(path, wasFormatted ? await format(rewritten, path) : rewritten, statSync(path).mode);
  }
  return { redirected, notRedirected };
}
