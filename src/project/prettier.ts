// Passes output through the project's own Prettier, so that `prettier --check` and `af check` agree.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { UserError } from "./errors.ts";
import { findUp } from "./files.ts";
import type { PrettierCache } from "./prettier-cache.ts";

type Prettier = typeof import("prettier");

/** `existing` is what the file holds now, which may spare the work. */
export type Formatter = (text: string, path: string, existing?: string) => Promise<string>;

const loaded = new Set<Prettier>();

/** Prettier reads each config once, which a long-running command must undo when one changes. */
export function forgetPrettierConfigs(): void {
  for (const prettier of loaded) void prettier.clearConfigCache();
}

export function formatterFor(folder: string): Formatter | undefined {
  // Looked for by hand, since module resolution would also find a global copy, which other machines lack.
  const manifest = findUp("node_modules/prettier/package.json", folder);
  if (!manifest) return undefined;
  const prettier = createRequire(manifest)("prettier") as Prettier;
  loaded.add(prettier);
  const root = dirname(findUp("package.json", folder) ?? join(folder, "package.json"));
  const ignorePath = [".prettierignore", ".gitignore"].flatMap((name) => findUp(name, root) ?? []);
  let cache: PrettierCache | undefined;
  return async (text, path, existing) => {
    try {
      if ((await prettier.getFileInfo(path, { ignorePath, resolveConfig: false })).ignored) return text;
      const options = { ...(await prettier.resolveConfig(path, { editorconfig: true })), filepath: path };
      cache ??= new (await import("./prettier-cache.ts")).PrettierCache(folder, prettier.version);
      return await cache.formatted(text, options, existing, () => prettier.format(text, options));
    } catch (error) {
      throw new UserError(`Prettier failed on ${path}: ${(error as Error).message}`);
    }
  };
}
