import { outlivesErrors, stopsOnSuccess, type ModelLoop } from "../loops.ts";
import { isRetryHelper } from "../model-calls.ts";
import { closest, enclosingName, type Call } from "../nodes.ts";
import type { Match } from "../site.ts";
import type { Tree } from "../tree.ts";

/** A loop that makes the same call again after an error. */
export function isRetryLoop(loop: ModelLoop, tree: Tree): boolean {
  if (loop.items || !stopsOnSuccess(loop, tree)) return false;
  const seesErrors = outlivesErrors(loop, tree) || tree.mentions(loop.node, /^429$/);
  return seesErrors && tree.mentions(loop.node, /attempt|retr[yi]|tries|backoff|sleep|delay|^setTimeout$/i);
}

export function findRetryHelper(call: Call): Match | undefined {
  const helper = closest(call.callee, isRetryHelper);
  return helper && { kind: "retry", name: enclosingName(helper), spans: [helper] };
}
