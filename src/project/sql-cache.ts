// Remembers what Postgres said, so that it is not started while the SQL is unchanged.
import { dirname, join } from "node:path";
import type { SqlPackage } from "../analysis/query.ts";
import type { QueryTyping, TableSummary } from "../sql/model.ts";
import { cacheFolderFor, digestOf, readCached, writeCached } from "./cache.ts";
import { version } from "./package.ts";

interface Cache {
  key: string;
  tables: TableSummary[];
  typings: [string, QueryTyping][];
}

/** Typings of queries that have since been edited stay until there are this many more than are in use. */
const spareTypings = 500;

/** A hash of src/sql that the build fills in. It tells apart builds from git that share a version. */
declare const typerHash: string | undefined;
/** The examples run the compiler from its sources. */
const build = typeof typerHash === "undefined" ? "unbuilt" : typerHash;

/** A release pins its Postgres. */
const keyOf = (sql: SqlPackage) => `${version} ${build} ${sql.schemaKey}`;

export function cachePath(origin: string, index: number): string {
  return join(cacheFolderFor(dirname(origin)), `sql-${digestOf(index, origin)}.json`);
}

export function readCache(path: string, sql: SqlPackage): void {
  const cache = readCached(path) as Cache | undefined;
  if (cache?.key === keyOf(sql)) Object.assign(sql, { tables: cache.tables, typings: new Map(cache.typings) });
}

export function writeCache(path: string, sql: SqlPackage, used: ReadonlySet<string>): void {
  const all = [...sql.typings];
  const spare = all.filter(([key]) => !used.has(key)).slice(-spareTypings);
  const cache: Cache = {
    key: keyOf(sql),
    tables: sql.tables,
    typings: [...spare, ...all.filter(([key]) => used.has(key))],
  };
  writeCached(path, cache);
}
