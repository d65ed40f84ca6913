// As it ships, PGlite never flushes, so a power cut can take committed rows or the whole database.

/** The part of Emscripten's file system for Node that lacks `fsync`. */
interface NodeFiles {
  stream_ops: { fsync?(stream: { nfd: number }): number };
  /** Turns Node's errors into ones that Postgres sees. */
  tryFSOperation(operation: () => void): void;
}

/** PGlite's storage in a folder. */
export interface FolderStorage {
  init(...args: unknown[]): Promise<{ emscriptenOpts: { preRun: ((module: { NODEFS: NodeFiles }) => void)[] } }>;
}

/** PGlite's options under which a commit is on the disk before it returns. */
export function flushingOptions(storage: FolderStorage, defaultParams: string[]) {
  const init = storage.init.bind(storage);
  storage.init = async (...args) => {
    const prepared = await init(...args);
    prepared.emscriptenOpts.preRun.push(({ NODEFS: files }) => {
      files.stream_ops.fsync = ({ nfd }) => (files.tryFSOperation(() => flushOpen(nfd)), 0);
    });
    return prepared;
  };
  // Emscripten's `fdatasync`, which the log would use by default, does nothing.
  return { fs: storage, startParams: [...defaultParams, "-c", "fsync=on", "-c", "wal_sync_method=fsync"] };
}

/** Has `open` make the database if `folder` has none, or has one that was cut short while it was being made. */
export async function createOnce<Db>(folder: string, open: () => Promise<Db>): Promise<Db> {
  const fs = process.getBuiltinModule("node:fs");
  const { join } = process.getBuiltinModule("node:path");
  const [version, unfinished] = [join(folder, "PG_VERSION"), join(folder, "agentflow.unfinished")];
  if (fs.existsSync(version) && !fs.existsSync(unfinished)) return open();

  fs.writeFileSync(unfinished, "");
  flush(folder);
  // PGlite takes a folder with this file for a whole database.
  fs.rmSync(version, { force: true });
  const db = await open();
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (/^(?:base|global|pg_|PG_|postgresql)/.test(name)) flush(join(folder, name));
  }
  flush(folder);
  fs.rmSync(unfinished);
  flush(folder);
  return db;
}

function flush(path: string): void {
  const fs = process.getBuiltinModule("node:fs");
  // Windows flushes only what is open for writing.
  const descriptor = fs.openSync(path, fs.statSync(path).isDirectory() ? "r" : "r+");
  try {
    flushOpen(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function flushOpen(descriptor: number): void {
  const fs = process.getBuiltinModule("node:fs");
  // Windows cannot flush a folder.
  if (process.platform !== "win32" || !fs.fstatSync(descriptor).isDirectory()) fs.fsyncSync(descriptor);
}
