// Imports a TypeScript module as it is now. Node's loaders, tsx among them, would read generated files from the disk
// and keep what they have once read, so the project's own modules are bundled first. Packages load as they always do.
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, extname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build, formatMessages, type BuildFailure, type Loader, type Plugin } from "esbuild";
import { UserError } from "../project/errors.ts";

export type Exports = Record<string, unknown>;
type GeneratedCode = (path: string) => Promise<string | undefined>;

export async function importFresh(path: string, generatedCode: GeneratedCode): Promise<Exports> {
  if (!existsSync(path) && (await generatedCode(path)) === undefined) throw new UserError(`${path}: no such file`);
  const folder = mkdtempSync(join(realpathSync(tmpdir()), "af-"));
  const outfile = join(folder, "bundle.mjs");
  try {
    await build({
      entryPoints: [path],
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      target: `node${process.versions.node}`,
      // As Node resolves, where bundlers would prefer a package's "module" build.
      mainFields: ["main"],
      conditions: [],
      define: { "import.meta": "__afMeta", __dirname: "__afMeta.dirname", __filename: "__afMeta.filename" },
      banner: { js: `const require = process.getBuiltinModule("module").createRequire(${JSON.stringify(path)});` },
      plugins: [generatedModules(generatedCode), packages, ownLocations],
      sourcemap: "inline",
      logLevel: "silent",
    }).catch(explain);
    process.setSourceMapsEnabled(true);
    return await import(pathToFileURL(outfile).href).catch((cause: unknown) => {
      throw new UserError(`${path} failed as it loaded: ${withOwnFrames(cause)}`, { cause });
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function explain(failure: BuildFailure): Promise<never> {
  if (!failure.errors) throw failure;
  const thrown = failure.errors.find(({ detail }) => detail instanceof Error)?.detail;
  // The notes advise on bundler settings, which are not the user's to change.
  const errors = failure.errors.map((error) => ({ ...error, notes: [] }));
  throw thrown ?? new UserError((await formatMessages(errors, { kind: "error" })).join("").trimEnd());
}

/** The source map gives the user's frames paths. Those of af, packages and Node keep their URLs. */
export function withOwnFrames(error: unknown): string {
  const frames = error instanceof Error ? (error.stack?.match(/^ {4}at .*/gm) ?? []) : [];
  return [String(error), ...frames.filter((frame) => !/[( ](?:file|node):/.test(frame))].join("\n");
}

function generatedModules(generatedCode: GeneratedCode): Plugin {
  return {
    name: "generated",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /_(af|sql)(\.[jt]s)?$/ }, async ({ path: specifier, resolveDir }) => {
        const path = resolve(resolveDir, `${specifier.replace(/\.[jt]s$/, "")}.ts`);
        return existsSync(dirname(path)) && (await generatedCode(path)) !== undefined ? { path } : undefined;
      });
      onLoad({ filter: /_(af|sql)\.ts$/ }, async ({ path }) => {
        const contents = await generatedCode(path);
        return contents === undefined ? undefined : { contents, loader: "ts" };
      });
    },
  };
}

/** The bundle lies outside the project, so it names each package by its place. */
const packages: Plugin = {
  name: "packages",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, async ({ path: name, kind, resolveDir, importer, pluginData }) => {
      if (pluginData === packages || kind === "entry-point") return undefined;
      const external = (path: string) => ({
        path: kind === "require-call" ? path : pathToFileURL(path).href,
        external: true,
      });
      // The runtime that goes with this compiler.
      if (/^agentflow(?:\/|$)/.test(name)) return external(fileURLToPath(import.meta.resolve(name)));
      const { path } = await bundler.resolve(name, { kind, resolveDir, importer, pluginData: packages });
      // An optional package, such as an SDK that an ejected adapter loads, fails only if it is used.
      if (!path && kind !== "import-statement") return { path: name, external: true };
      // What lies elsewhere is the project's own: a tsconfig alias, or a package of its workspace.
      return /[\\/]node_modules[\\/]/.test(path) ? external(path) : undefined;
    });
  },
};

/** Each module still finds the files beside it. */
const ownLocations: Plugin = {
  name: "locations",
  setup({ onLoad }) {
    onLoad({ filter: /\.([cm]?[jt]s|[jt]sx)$/ }, ({ path }) => {
      const text = readFileSync(path, "utf8").replace(/^\uFEFF?#!/, "//");
      if (!/\bimport\s*\.\s*meta\b|\b__(?:dir|file)name\b/.test(text)) return undefined;
      const meta = JSON.stringify({ url: pathToFileURL(path).href, dirname: dirname(path), filename: path });
      return { contents: `const __afMeta = ${meta}; ${text}`, loader: extname(path).replace(/^\.[cm]?/, "") as Loader };
    });
  },
};
