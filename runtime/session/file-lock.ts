// A lock is a folder holding one file, named for its holder. A folder can be renamed into place only while no holder
// is there, and a dead holder's file is removed by name, so two processes can never both take over.
import { mkdir, readdir, rename, rm, rmdir, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const pollMs = 25;
const renewMs = 2000;
const staleMs = 15_000;

export interface FileLock {
  /** Shows that the holder is alive. Throws if it stalled for so long that the lock was taken over. */
  renew(): Promise<void>;
  release(): Promise<void>;
}

/** A rejection handler that lets errors with these codes pass. */
export function ignoring(...codes: string[]): (error: NodeJS.ErrnoException) => undefined {
  return (error) => {
    if (!codes.includes(error.code ?? "")) throw error;
  };
}

export async function lockFile(path: string, signal: AbortSignal | undefined): Promise<FileLock> {
  const holder = crypto.randomUUID();
  while (!((await isFree(path)) && (await claim(path, holder)))) await sleep(pollMs, undefined, { signal });

  async function renew(): Promise<void> {
    const now = new Date();
    await utimes(join(path, holder), now, now).catch((cause) => {
      throw new Error(`lost the lock ${path}: another process may have taken the session over`, { cause });
    });
  }
  // A lost lock is reported by the next save.
  const timer = setInterval(() => renew().catch(() => {}), renewMs).unref();

  async function release(): Promise<void> {
    clearInterval(timer);
    await vacate(path, holder);
  }
  return { renew, release };
}

async function isFree(path: string): Promise<boolean> {
  const [holder] = (await readdir(path).catch(ignoring("ENOENT"))) ?? [];
  if (holder === undefined) return true;
  const seen = await stat(join(path, holder)).catch(ignoring("ENOENT"));
  if (seen && Date.now() - seen.mtimeMs < staleMs) return false;
  await vacate(path, holder);
  return true;
}

async function claim(path: string, holder: string): Promise<boolean> {
  const draft = `${path}.${holder}`;
  await mkdir(draft, { recursive: true, mode: 0o700 });
  try {
    await writeFile(join(draft, holder), "");
    // Windows does not rename over a folder, even an empty one.
    await removeIfEmpty(path);
    await rename(draft, path);
    return true;
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    ignoring("ENOTEMPTY", "EEXIST", ...(process.platform === "win32" ? ["EPERM"] : []))(error as Error);
    return false;
  }
}

async function vacate(path: string, holder: string): Promise<void> {
  await rm(join(path, holder), { force: true });
  await removeIfEmpty(path);
}

function removeIfEmpty(path: string): Promise<void> {
  return rmdir(path).catch(ignoring("ENOENT", "ENOTEMPTY", "EEXIST"));
}
