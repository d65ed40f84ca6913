// What af keeps between runs. A cache that cannot be read or written costs only time, so neither is an error.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findUp, writeAtomically } from "./files.ts";

export function digestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

export function cacheFolderFor(folder: string): string {
  return join(findUp("node_modules", folder) ?? join(folder, "node_modules"), ".cache/agentflow");
}

export function readCached(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    return undefined;
  }
}

export function writeCached(path: string, value: unknown): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, JSON.stringify(value));
  } catch {}
}
