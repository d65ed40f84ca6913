// Remembers what Postgres said, so that it is not started while the SQL is unchanged.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SqlPackage } from "../analysis/query.ts";
import type { QueryTyping, TableSummary } from "../sql/model.ts";
import { findUp, writeAtomically } from "./files.ts";
import { version } from "./package.ts";

interface Cache {
  key: string;
  tables: TableSummary[];
  typings: [string, QueryTyping][];
}

/** Typings of queries that have since been edited stay until there are this many more than are in use. */
const spareTypings = 500;

/** A hash of src/sql that the build fills in. It tells apart builds from git that share a version. */
declare const typerHash: string;

/** A release pins its Postgres. */
const keyOf = (sql: SqlPackage) => `${version} ${typerHash} ${sql.schemaKey}`;

export function cachePath(origin: string, index: number): string {
  const modules = findUp("node_modules", dirname(origin)) ?? join(dirname(origin), "node_modules");
  const name = createHash("sha256").update(`${index} ${origin}`).digest("hex").slice(0, 16);
  return join(modules, ".cache/agentflow", `sql-${name}.json`);
}

// A cache that cannot be read or written costs only time, so neither is an error.

export function readCache(path: string, sql: SqlPackage): void {
  try {
    const { key, tables, typings } = JSON.parse(readFileSync(path, "utf8")) as Cache;
    if (key === keyOf(sql)) Object.assign(sql, { tables, typings: new Map(typings) });
  } catch {}
}

export function writeCache(path: string, sql: SqlPackage, used: ReadonlySet<string>): void {
  const all = [...sql.typings];
  const spare = all.filter(([key]) => !used.has(key)).slice(-spareTypings);
  const cache: Cache = {
    key: keyOf(sql),
    tables: sql.tables,
    typings: [...spare, ...all.filter(([key]) => used.has(key))],
  };
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, JSON.stringify(cache));
  } catch {}
}
