// The runtime ships module by module, so bundlers can shake it. The compiler is bundled, so `af` starts quickly.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { writeConfigSchema } from "./config-schema.js";
import { buildDevPage } from "./dev-page.js";

process.chdir(join(import.meta.dirname, ".."));
rmSync("dist", { recursive: true, force: true });

const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
execFileSync(process.execPath, [join(typescript, "bin/tsc"), "-p", "tsconfig.build.json"], { stdio: "inherit" });
for (const unbundled of globSync("dist/src/**/*.js")) rmSync(unbundled);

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
