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

  const entries = ["src/cli/af.ts", "src/compiler.ts", ...globSync("src/**/*.worker.ts")];
  await build({
    ...common,
    entryPoints: entries.map((entry) => ({ in: entry, out: basename(entry, ".ts") })),
    format: "esm",
    splitting: true,
  });
  const { metafile } = await build({
    ...common,
    metafile: true,
    entryPoints: ["src/cli/gen-only.ts"],
    external: common.external.filter((name) => !inlined.includes(name)),
    format: "cjs",
    plugins: [withoutChildProcess],
    outExtension: { ".js": ".cjs" },
    minifyWhitespace: true,
    lineLimit: 200,
    // createRequire takes a path as well as a URL.
    define: { ...define, "import.meta.dirname": "__dirname", "import.meta.url": "__filename" },
  });
  writeFileSync(join(outdir, "gen-only.LICENSES.txt"), licencesOf(metafile));
  chmodSync(join(outdir, "af.js"), 0o755);
}

/** The licence of each package that has code in a bundle. */
function licencesOf({ inputs }) {
  const folders = new Set(Object.keys(inputs).flatMap((input) => /^.*node_modules\/[^/]+/.exec(input) ?? []));
  const files = [...folders].flatMap((cwd) => globSync("license*", { cwd, absolute: true, caseSensitiveMatch: false }));
  return files.map((file) => `${basename(dirname(file))}\n\n${readFileSync(file, "utf8")}`).join("\n");
}
