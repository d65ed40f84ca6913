// Node pays for each file that it imports, so the runtime folders that every agent loads are bundled.
// The others ship module by module, so that bundlers can leave out the ones that need Node or a package.
import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

/** Leaves the imports that match as imports, of the built files. */
const keepImports = (filter) => ({
  name: "keep-imports",
  setup({ onResolve }) {
    onResolve({ filter }, ({ path, kind }) =>
      kind === "entry-point" ? undefined : { path: path.replace(/\.ts$/, ".js"), external: true, sideEffects: false },
    );
  },
});

function buildModule(source, keptImports) {
  return build({
    entryPoints: [source],
    outdir: `dist/${dirname(source)}`,
    bundle: true,
    format: "esm",
    target: "es2023",
    packages: "external",
    plugins: [keepImports(keptImports)],
    logLevel: "warning",
  });
}

export async function bundleCoreFolders() {
  for (const folder of ["tool", "agent", "model", "anthropic", "openai", "gemini"]) {
    for (const unbundled of globSync(`dist/runtime/${folder}/*.js`)) rmSync(unbundled);
    await buildModule(`runtime/${folder}/index.ts`, /^\.\.\/[\w-]+\/index\.ts$/);
  }
}

/** tsc wraps a computed `import()`'s argument in a call, which hides the comments that tell bundlers to leave it. */
export function restoreBundlerHints() {
  return buildModule("runtime/sql/embedded.ts", /^\./);
}
