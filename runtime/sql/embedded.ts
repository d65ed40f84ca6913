import { createOnce, flushingOptions } from "./durable.ts";
import { lockFolder } from "./lock.ts";

export interface EmbeddedOptions {
  /** The folder that keeps the data. Without one, the database lives in memory. */
  dataDir?: string | undefined;
  /** The extensions that `CREATE EXTENSION` may name, such as `pgcrypto` or `vector`. */
  extensions?: readonly string[] | undefined;
}

/** A PGlite instance. These are the members that most programs use. */
export interface EmbeddedPostgres {
  query<Row = Record<string, unknown>>(text: string, values?: unknown[]): Promise<{ rows: Row[] }>;
  /** Runs several statements. */
  exec(text: string): Promise<unknown>;
  listen(channel: string, listener: (payload: string) => void): Promise<() => Promise<void>>;
  close(): Promise<void>;
}

/** Bundlers cannot follow this import, so PGlite's WebAssembly stays out of their output. */
const load = (name: string) => import(/* webpackIgnore: true */ /* @vite-ignore */ name);

/** PGlite's bundle for an extension, or undefined if there is none. */
export async function loadExtension(name: string): Promise<unknown> {
  const exported = name.replaceAll("-", "_");
  const from = name === "vector" ? "@electric-sql/pglite-pgvector" : `@electric-sql/pglite/contrib/${exported}`;
  if (!/^\w+$/.test(exported)) return undefined;
  return load(from).then(
    (bundle) => bundle[exported],
    () => undefined,
  );
}

/** Starts Postgres inside this process. Only one process at a time can have a `dataDir` open. */
export async function embeddedPostgres({ dataDir, extensions = [] }: EmbeddedOptions = {}): Promise<EmbeddedPostgres> {
  const { PGlite } = await load("@electric-sql/pglite").catch((cause) => {
    throw new Error("embeddedPostgres needs PGlite: npm install @electric-sql/pglite", { cause });
  });
  const bundles: Record<string, unknown> = {};
  for (const name of extensions) {
    bundles[name] = await loadExtension(name);
    if (!bundles[name]) throw new Error(`embedded Postgres has no extension "${name}"`);
  }
  if (dataDir === undefined) return PGlite.create({ extensions: bundles });

  const release = lockFolder(dataDir);
  try {
    const { NodeFS } = await load("@electric-sql/pglite/nodefs");
    const options = { ...flushingOptions(new NodeFS(dataDir), PGlite.defaultStartParams), extensions: bundles };
    const db = await createOnce<EmbeddedPostgres>(dataDir, () => PGlite.create(options));
    const close = db.close.bind(db);
    db.close = () => close().finally(release);
    return db;
  } catch (error) {
    release();
    throw error;
  }
}
