// Events for the entries of one folder. They come straight from the system, since libraries that compare listings
// miss a folder that is removed and made again at once.
import { readdirSync, statSync, watch } from "node:fs";
import { join } from "node:path";

export interface Watcher {
  close(): void;
}

/** `name` is null when there is no telling what has changed. */
type EntryListener = (name: string | null, cameOrWent: boolean) => void;

const pollMs = 250;

export function watchEntries(folder: string, listener: EntryListener): Watcher {
  if (process.env["AF_WATCH_POLL"] === "1") return poll(folder, listener);
  return watch(folder, (event, name) => listener(name, event === "rename")).on("error", () => listener(null, true));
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
      const stats = statSync(join(folder, name), { throwIfNoEntry: false });
      return [name, stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : `${stats?.ino}`];
    }),
  );
}
