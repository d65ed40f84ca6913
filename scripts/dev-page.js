// The page of `af dev`, bundled with its view library so that users install nothing for it.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

export async function buildDevPage(outdir) {
  await build({
    entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"].map((name) => `src/dev/page/${name}`),
    outdir,
    loader: { ".html": "copy", ".svg": "copy" },
    banner: { js: `/* Includes Preact.\n\n${readFileSync("node_modules/preact/LICENSE", "utf8")}*/` },
    bundle: true,
    minify: true,
    format: "esm",
    logLevel: "warning",
  });
}
