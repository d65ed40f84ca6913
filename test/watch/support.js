import { spawn } from "node:child_process";
import { expect, onTestFinished, vi } from "vitest";
import { afBinary } from "../support/project.js";

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** Runs `af gen --watch` in a project until the test ends. */
export function startWatching(project, ...args) {
  const child = spawn(process.execPath, [afBinary, "gen", "--watch", ...args], { cwd: project.root });
  onTestFinished(() => void child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  return {
    /** Makes changes while the watcher is stopped, so that it learns of them all at once. */
    misses(change) {
      child.kill("SIGSTOP");
      try {
        change();
      } finally {
        child.kill("SIGCONT");
      }
    },
    /** Waits until `text` is printed, and returns all that was printed since the last call. */
    async prints(text) {
      await eventually(() => expect(output).toContain(text));
      const printed = output;
      output = "";
      return printed;
    },
  };
}

export function holds(project, name, text) {
  return eventually(() => expect(project.read(name)).toContain(text));
}

export function isGone(project, name) {
  return eventually(() => expect(project.exists(name)).toBe(false));
}
