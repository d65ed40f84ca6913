// A path changes when any step on the way to it does: a folder may be swapped, or a link pointed elsewhere.
import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { ancestorsOf } from "../project/files.ts";
import { lookAt, watchEntries, type Watcher } from "./entries.ts";

/** Reports a change to any of `steps`, or to what the links among them lead to. They need not exist. */
export function watchSteps(steps: string[], onChange: () => void): Watcher {
  let watchers = start();

  function start(): Watcher[] {
    const seen = new Set<string>();
    const started: Watcher[] = [];
    // Each step is watched before the next is looked at, so none can change unseen.
    function follow(step: string): void {
      if (seen.has(step)) return;
      seen.add(step);
      try {
        started.push(watchStep(step, restart));
        stepsBehind(step).forEach(follow);
      } catch {
        // Its folder is missing or closed to us, and an earlier step reports when that changes.
      }
    }
    steps.forEach(follow);
    return started;
  }

  function restart(): void {
    close();
    watchers = start();
    onChange();
  }

  function close(): void {
    for (const watcher of watchers) watcher.close();
  }

  return { close };
}

/** The steps to `path` that are not also on the way to `from`, outermost first. */
export function stepsTo(path: string, from: string): string[] {
  const shared = new Set(ancestorsOf(from));
  return ancestorsOf(path)
    .filter((step) => !shared.has(step))
    .reverse();
}

/** The steps to what a link points at. */
export function stepsBehind(path: string): string[] {
  if (!lookAt(path)?.isSymbolicLink()) return [];
  try {
    const folder = realpathSync(dirname(path));
    return stepsTo(resolve(folder, readlinkSync(path)), folder);
  } catch {
    // It has just gone, which is reported too.
    return [];
  }
}

function watchStep(step: string, onChange: () => void): Watcher {
  return watchEntries(dirname(step), (name, cameOrWent) => {
    // Windows reports a change to a folder whenever its entries change.
    if (name === null || (name === basename(step) && (cameOrWent || !lookAt(step)?.isDirectory()))) onChange();
  });
}
