// Node pays for each file that it imports, so the compiler and the runtime folders that every agent loads are bundled.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { writeConfigSchema } from "./config-schema.js";
import { buildDevPage } from "./dev-page.js";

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

process.chdir(join(import.meta.dirname, ".."));
rmSync("dist", { recursive: true, force: true });

const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
execFileSync(process.execPath, [join(typescript, "bin/tsc"), "-p", "tsconfig.build.json"], { stdio: "inherit" });
for (const unbundled of globSync("dist/src/**/*.js")) rmSync(unbundled);

// The other folders ship module by module, so that bundlers can leave out the ones that need Node or a package.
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

const entries = ["src/cli/af.ts", "src/compiler.ts", ...globSync("src/**/*.worker.ts")];
await build({
  entryPoints: entries.map((entry) => ({ in: entry, out: basename(entry, ".ts") })),
  outdir: "dist/lib",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  packages: "external",
  external: ["agentflow", "agentflow/*"],
  logLevel: "warning",
});
chmodSync("dist/lib/af.js", 0o755);
await writeConfigSchema("dist/agentflow.schema.json");
await buildDevPage("dist/dev");
