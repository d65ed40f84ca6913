import { createHash } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ignoring, lockFile, type FileLock } from "./file-lock.ts";
import { isEmpty, type SessionStore } from "./store.ts";

/** Keeps each session in a JSON file in `folder`, which several processes may share. */
export function fileSessions(folder: string): SessionStore {
  const root = resolve(folder);
  const locks = new Map<string, FileLock>();

  function pathOf(id: string): string {
    // A hash suits every file system. Quoting first keeps apart ids that UTF-8 cannot, such as lone surrogates.
    return join(root, `${createHash("sha256").update(JSON.stringify(id)).digest("hex")}.json`);
  }

  return {
    async load(id) {
      const path = pathOf(id);
      const bytes = await readFile(path).catch(ignoring("ENOENT"));
      try {
        return bytes && JSON.parse(new TextDecoder().decode(bytes));
      } catch (cause) {
        throw new Error(`${path}, the file of session ${JSON.stringify(id)}, is not valid JSON`, { cause });
      }
    },

    async save(id, session) {
      const path = pathOf(id);
      if (isEmpty(session)) return rm(path, { force: true });
      const draft = `${path}.${crypto.randomUUID()}.tmp`;
      await mkdir(root, { recursive: true, mode: 0o700 });
      try {
        await writeFile(draft, JSON.stringify({ id, ...session }), { mode: 0o600, flush: true });
        await locks.get(id)?.renew();
        await rename(draft, path);
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },

    async lock(id, signal) {
      const lock = await lockFile(`${pathOf(id)}.lock`, signal);
      locks.set(id, lock);
      return () => {
        locks.delete(id);
        return lock.release();
      };
    },
  };
}
