// Node pays for each file that it imports, so the runtime folders that every agent loads are bundled.
// The others ship module by module, so that bundlers can leave out the ones that need Node or a package.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

/** Keeps a runtime folder's imports of other folders as imports. */
const otherFolders = {
  name: "other-folders",
  setup({ onResolve }) {
    onResolve({ filter: /^\.\.\/[\w-]+\/index\.ts$/ }, ({ path }) => ({
      path: path.replace(/\.ts$/, ".js"),
      external: true,
      sideEffects: false,
    }));
  },
};

export async function bundleCoreFolders() {
  for (const folder of ["tool", "agent", "model", "anthropic", "openai", "gemini"]) {
    for (const unbundled of globSync(`dist/runtime/${folder}/*.js`)) rmSync(unbundled);
    await build({
      entryPoints: [`runtime/${folder}/index.ts`],
      outdir: `dist/runtime/${folder}`,
      bundle: true,
      format: "esm",
      target: "es2023",
      packages: "external",
      plugins: [otherFolders],
      logLevel: "warning",
    });
  }
}
