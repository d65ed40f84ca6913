// Events for the entries of one folder. They come straight from the system, since libraries that compare listings
// miss a folder that is removed and made again at once.
import { lstatSync, readdirSync, watch, type Stats } from "node:fs";
import { join } from "node:path";

export interface Watcher {
  close(): void;
}

/** `name` is null when there is no telling what has changed. */
type EntryListener = (name: string | null, cameOrWent: boolean) => void;

const pollMs = 250;
/** Editors and bundlers draw on the same allowance, and may have used it up. */
const outOfWatchers = new Set<unknown>(["ENOSPC", "EMFILE"]);

export function watchEntries(folder: string, listener: EntryListener): Watcher {
  if (process.env["AF_WATCH_POLL"] === "1") return poll(folder, listener);
  try {
    return watch(folder, (event, name) => listener(name, event === "rename")).on("error", () => listener(null, true));
  } catch (error) {
    if (outOfWatchers.has((error as NodeJS.ErrnoException).code)) return poll(folder, listener);
    throw error;
  }
}

function poll(folder: string, listener: EntryListener): Watcher {
  let before = stampsIn(folder);
  const timer = setInterval(() => {
    try {
      const now = stampsIn(folder);
      const names = [...new Set([...before.keys(), ...now.keys()])];
      const changed = names.filter((name) => before.get(name) !== now.get(name));
      before = now;
      for (const name of changed) listener(name, true);
    } catch {
      listener(null, true);
    }
  }, pollMs);
  return { close: () => clearInterval(timer) };
}

/** A folder's times change with its entries, which are not this watcher's concern. */
function stampsIn(folder: string): Map<string, string> {
  return new Map(
    readdirSync(folder).map((name) => {
      const stats = lookAt(join(folder, name));
      return [name, stats?.isDirectory() ? `${stats.ino}` : `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`];
    }),
  );
}

/** A link is itself, even if it leads nowhere. */
export function lookAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
