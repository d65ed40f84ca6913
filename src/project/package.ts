import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The folder that agentflow is installed in. The bundle's chunks lie as deep in it as this file does. */
export const packageRoot = join(import.meta.dirname, "../..");

export const { version } = JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")) as { version: string };
