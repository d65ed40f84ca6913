import type { ThreadStore } from "../thread/index.ts";
import { ThreadProbe } from "./thread-probe.ts";
import { recordChecks } from "./thread-record-checks.ts";
import { runChecks } from "./thread-run-checks.ts";

/**
 * The checks that every thread store should pass, for any test runner: `for (const { name, run } of ...) test(name, run)`.
 * `open` may give the same store each time, but no worker may be running on it.
 */
export function threadConformance(
  open: () => ThreadStore | Promise<ThreadStore>,
): { name: string; run: () => Promise<void> }[] {
  return Object.entries({ ...recordChecks, ...runChecks }).map(([name, check]) => ({
    name,
    async run() {
      const probe = new ThreadProbe(await open());
      await check(probe).finally(() => probe.cleanUp());
    },
  }));
}
