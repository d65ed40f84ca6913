import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Endpoint } from "agentflow/http";
import { packageRoot } from "../project/package.ts";

const types = {
  "index.html": "text/html",
  "main.js": "text/javascript",
  "main.css": "text/css",
  "icon.svg": "image/svg+xml",
};

/** The prebuilt page. No other file is ever served. */
export function assetEndpoints(): Endpoint[] {
  return Object.entries(types).map(([name, type]) => {
    const body = readFileSync(join(packageRoot, "dist/dev", name), "utf8");
    return {
      method: "GET",
      path: name === "index.html" ? "/" : `/${name}`,
      respond: async () => ({ status: 200, headers: { "content-type": `${type}; charset=utf-8` }, body }),
    };
  });
}
