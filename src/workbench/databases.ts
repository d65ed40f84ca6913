// The databases that SQL runs on: embedded ones, unless the user names a real one.
import { runSql, setLocal, transaction, type Database, type Db, type Transaction } from "agentflow/sql";
import { FatalError } from "agentflow/tool";
import type { JsonObject } from "../analysis/fit.ts";
import { openFolder } from "../project/discover.ts";
import { UserError } from "../project/errors.ts";
import { readIfPresent } from "../project/files.ts";
import { openProjectDatabase } from "../project/sql-database.ts";
import { lazyTyper, SqlLoader } from "../project/sql-loader.ts";
import { saveRows } from "./saved-rows.ts";

export interface DatabaseChoice {
  /** A folder of the project, which decides whose migrations apply. */
  folder: string;
  /** The absolute path of SQL to run after them. */
  seed?: string | undefined;
  /** A real database, which is neither migrated, seeded nor reset. */
  url?: string | undefined;
}

export interface Identity {
  role?: string | undefined;
  caller?: JsonObject | undefined;
}

interface Opened {
  db: Database;
  reset(): Promise<unknown>;
  close(): Promise<void>;
}

/** Starts each database when it is first needed, and keeps it until its migrations or its seed change. */
export class Databases {
  readonly #open = new Map<string, { version: string; opened: Promise<Opened> }>();
  readonly #used = new Set<Opened>();

  /**
   * A database on which each statement runs as `identity`. Failing to get that far is a `FatalError`,
   * since it is nothing that a model could put right.
   */
  as({ role, caller = {} }: Identity, choice: DatabaseChoice): Db {
    let opening: Promise<Opened> | undefined;
    const transact = async <Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> => {
      const opened = await (opening ??= this.#get(choice)).catch(fatal);
      this.#used.add(opened);
      return transaction(opened.db, async (tx) => {
        await setLocal(tx, { ...settingsFor(caller), ...(role !== undefined && { role }) }).catch(fatal);
        return work(tx);
      });
    };
    return { transact, runSql: (text, values) => transact((tx) => tx.runSql(text, values)) };
  }

  /** Puts each embedded database back as its seed left it. */
  async reset(): Promise<void> {
    for (const opened of this.#used) await opened.reset();
    this.#used.clear();
  }

  async close(): Promise<void> {
    for (const key of this.#open.keys()) await this.#close(key);
  }

  async #get(choice: DatabaseChoice): Promise<Opened> {
    const { key, version } = choice.url === undefined ? await identify(choice) : { key: choice.url, version: "" };
    const known = this.#open.get(key);
    if (known?.version === version) return known.opened;
    const opened = this.#close(key).then(() => (choice.url === undefined ? embedded(choice) : real(choice.url)));
    this.#open.set(key, { version, opened });
    return opened;
  }

  async #close(key: string): Promise<void> {
    const known = this.#open.get(key);
    this.#open.delete(key);
    const opened = await known?.opened.catch(() => undefined);
    if (!opened) return;
    this.#used.delete(opened);
    await opened.close();
  }
}

function fatal(cause: Error): never {
  throw new FatalError(`the database is not ready: ${cause.message}`, { cause });
}

/** Policies read a field as `app.<name>`, or from PostgREST's claims. A name with a dot is a setting of its own. */
function settingsFor(caller: JsonObject): Record<string, string> {
  const settings: Record<string, string> = { "request.jwt.claims": JSON.stringify(caller) };
  for (const [name, value] of Object.entries(caller)) {
    if (value === null || !/^[a-z_]\w*(?:\.[a-z_]\w*)*$/i.test(name)) continue;
    settings[name.includes(".") ? name : `app.${name}`] = typeof value === "string" ? value : JSON.stringify(value);
  }
  return settings;
}

async function identify({ folder, seed }: DatabaseChoice): Promise<{ key: string; version: string }> {
  const packages = await new SqlLoader(lazyTyper()).packagesFor(await openFolder(folder));
  return {
    key: JSON.stringify([packages.map(({ schema }) => schema[0]?.path), seed]),
    version: JSON.stringify([packages.map(({ schemaKey }) => schemaKey), seed && readIfPresent(seed)]),
  };
}

async function embedded({ folder, seed }: DatabaseChoice): Promise<Opened> {
  const db = await openProjectDatabase({ cwd: folder, seed });
  return { db, reset: await saveRows(db), close: () => db.close() };
}

async function real(connectionString: string): Promise<Opened> {
  const { default: pg } = await import("pg").catch(() => {
    throw new UserError('a real database needs the package "pg". Install it with: npm install pg');
  });
  const pool = new pg.Pool({ connectionString, connectionTimeoutMillis: 10_000 });
  // The pool replaces an idle connection that breaks.
  pool.on("error", () => {});
  await runSql(pool, "SELECT 1");
  return { db: pool, reset: async () => {}, close: () => pool.end() };
}
