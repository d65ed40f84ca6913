// Not `node:assert`, which would keep this folder out of edge runtimes.
import { isObject } from "../tool/index.ts";

export function ok(condition: boolean, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

/** Equal as JSON, in any order of keys. */
export function equal(actual: unknown, expected: unknown): void {
  const [got, wanted] = [JSON.stringify(actual, sortKeys), JSON.stringify(expected, sortKeys)];
  ok(got === wanted, `expected ${wanted}, but got ${got}`);
}

function sortKeys(_: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
