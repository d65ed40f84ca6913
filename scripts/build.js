import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { buildCompiler } from "./compiler.js";
import { writeConfigSchema } from "./config-schema.js";
import { buildDevPage } from "./dev-page.js";
import { bundleCoreFolders, restoreBundlerHints } from "./runtime.js";

process.chdir(join(import.meta.dirname, ".."));
rmSync("dist", { recursive: true, force: true });

const typescript = dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
execFileSync(process.execPath, [join(typescript, "bin/tsc"), "-p", "tsconfig.build.json"], { stdio: "inherit" });
for (const unbundled of globSync("dist/src/**/*.js")) rmSync(unbundled);

await bundleCoreFolders();
await restoreBundlerHints();
await buildCompiler("dist/lib");
await writeConfigSchema("dist/agentflow.schema.json");
await buildDevPage("dist/dev");
