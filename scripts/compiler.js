// Bundles the compiler and its commands, so that `af` starts quickly.
import { createHash } from "node:crypto";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import manifest from "../package.json" with { type: "json" };

/** Loading these from node_modules would take longer than a small `af gen` itself, so they are bundled in. */
const inlined = ["commander", "fastest-levenshtein", "string-width", "zod"];

/** commander imports it for subcommands that are programs of their own. `af gen` has none, and it is slow to load. */
const withoutChildProcess = {
  name: "without-child-process",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /node_modules[\\/]commander/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {};" }));
  },
};

export async function buildCompiler(outdir) {
  const typer = createHash("sha256");
  for (const file of globSync("src/sql/**").sort()) typer.update(readFileSync(file));
  const define = { typerHash: JSON.stringify(typer.digest("hex").slice(0, 16)) };
  const common = {
    outdir,
    define,
    bundle: true,
    platform: "node",
    target: "node20.19",
    external: ["agentflow", ...Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })],
    logLevel: "warning",
  };
  const commonJs = {
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    // createRequire takes a path as well as a URL.
    define: { ...define, "import.meta.dirname": "__dirname", "import.meta.url": "__filename" },
  };

  const entries = ["src/cli/all-commands.ts", "src/compiler.ts", ...globSync("src/**/*.worker.ts")];
  await build({
    ...common,
    entryPoints: entries.map((entry) => ({ in: entry, out: basename(entry, ".ts") })),
    format: "esm",
    splitting: true,
  });
  const { metafile } = await build({
    ...common,
    ...commonJs,
    metafile: true,
    entryPoints: ["src/cli/gen-only.ts"],
    external: common.external.filter((name) => !inlined.includes(name)),
    plugins: [withoutChildProcess],
    minifyWhitespace: true,
    lineLimit: 200,
  });
  writeFileSync(join(outdir, "gen-only.LICENSES.txt"), licencesOf(metafile));

  // As CommonJS, it spares `af gen` the start of Node's module loader.
  await build({ ...common, ...commonJs, entryPoints: ["src/cli/af.ts"], bundle: false, external: [] });
  chmodSync(join(outdir, "af.cjs"), 0o755);
}

/** The licence of each package that has code in a bundle. */
function licencesOf({ inputs }) {
  const folders = new Set(Object.keys(inputs).flatMap((input) => /^.*node_modules\/[^/]+/.exec(input) ?? []));
  const files = [...folders].flatMap((cwd) => globSync("license*", { cwd, absolute: true, caseSensitiveMatch: false }));
  return files.map((file) => `${basename(dirname(file))}\n\n${readFileSync(file, "utf8")}`).join("\n");
}
