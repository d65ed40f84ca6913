// How the generated modules of a folder write their imports.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { unimportableIn } from "../analysis/importable.ts";
import type { EmitOptions } from "../emit/module.ts";
import { ejectedFolders, type Config } from "./config.ts";
import { UserError } from "./errors.ts";
import { findUp, relativePath } from "./files.ts";
import { version } from "./package.ts";

export type ImportStyle = "ts" | "js" | "bare";

/** The extension on relative imports that the nearest tsconfig calls for. `.js` works in the most places. */
export function importStyleOf(folder: string): ImportStyle {
  const { getTsconfig } = createRequire(import.meta.url)("get-tsconfig") as typeof import("get-tsconfig");
  let options;
  try {
    options = getTsconfig(folder)?.config.compilerOptions ?? {};
  } catch (error) {
    throw new UserError(`cannot read the tsconfig.json for ${folder}: ${(error as Error).message}`);
  }
  if (options.allowImportingTsExtensions || options.rewriteRelativeImportExtensions) return "ts";
  // CommonJS loaders such as ts-node and ts-jest do not find `x.ts` for `x.js`.
  return options.moduleResolution?.toLowerCase() === "bundler" || isCommonJs(folder, options.module) ? "bare" : "js";
}

function isCommonJs(folder: string, module = ""): boolean {
  if (!/^node/i.test(module)) return /^commonjs$/i.test(module);
  const manifest = findUp("package.json", folder);
  return manifest !== undefined && !/"type"\s*:\s*"module"/.test(readFileSync(manifest, "utf8"));
}

/** How a module in `folder` imports the TypeScript file at `path`. */
export function relativeSpecifier(folder: string, path: string, style: ImportStyle): string {
  const [, stem, declaration, prefix] = /^(.*?)(\.d)?\.([cm]?)tsx?$/.exec(relativePath(folder, path))!;
  const written =
    style === "ts" && !declaration
      ? relativePath(folder, path)
      : style === "bare" && !prefix
        ? stem!
        : `${stem}.${prefix}js`;
  // Analysis has checked what sources name, which leaves the paths of ejected folders.
  const unsafe = unimportableIn(written);
  if (unsafe) {
    const cause = `an import cannot hold ${JSON.stringify(unsafe)}`;
    throw new UserError(`cannot import ${path}, since ${cause}; rename the file or folder that it comes from`);
  }
  return written.startsWith("../") ? written : `./${written}`;
}

export function emitOptionsFor(folder: string, config: Config | undefined): EmitOptions {
  const ejected = ejectedFolders(config);
  let style: ImportStyle | undefined;
  const fileSpecifier = (path: string) => relativeSpecifier(folder, path, (style ??= importStyleOf(folder)));
  return {
    version,
    fileSpecifier,
    runtimeSpecifier: (name) =>
      ejected.has(name) ? fileSpecifier(join(ejected.get(name)!, "index.ts")) : `agentflow/${name}`,
  };
}
