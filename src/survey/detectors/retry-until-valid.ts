import { outlivesErrors, stopsOnSuccess, type ModelLoop } from "../loops.ts";
import { pathOf } from "../nodes.ts";
import type { Tree } from "../tree.ts";

const check = /\b(?:safeParse\w*|parse|parseAsync|(?:validate|isValid|verify|check|tryParse|parseJ|extractJ)\w*)$/i;

/** A loop that gives up when the call fails, but asks again until the answer passes a check. */
export function isRetryUntilValid(loop: ModelLoop, tree: Tree): boolean {
  if (loop.items || outlivesErrors(loop, tree) || !stopsOnSuccess(loop, tree)) return false;
  const laterCalls = tree.within(loop.node, "CallExpression").filter(({ end }) => end > loop.call.end);
  const checksAnswer = laterCalls.some((call) => check.test(pathOf(call)));
  return checksAnswer && tree.mentions(loop.node, /attempt|retr[yi]|tries|repair|valid|safeParse/i);
}
