// Runs the detectors that need only one file.
import { findFallbacks, isFallbackLoop } from "./detectors/fallbacks.ts";
import { findOutputs } from "./detectors/outputs.ts";
import { findPrompts } from "./detectors/prompts.ts";
import { findRetryHelper, isRetryLoop } from "./detectors/retries.ts";
import { isRetryUntilValid } from "./detectors/retry-until-valid.ts";
import { isToolLoop } from "./detectors/tool-loops.ts";
import { findTools } from "./detectors/tools.ts";
import { findUsageReads } from "./detectors/usage.ts";
import { loopMatch, loopsAround, type ModelLoop } from "./loops.ts";
import { findModelCalls, isGatewayFile, type ModelCalls } from "./model-calls.ts";
import type { Call } from "./nodes.ts";
import type { Kind, Match } from "./site.ts";
import type { Tree } from "./tree.ts";

const gatewayKinds: readonly Kind[] = ["retry", "fallback", "usage"];

export function detect(tree: Tree): Match[] {
  const isGateway = isGatewayFile(tree);
  const models = findModelCalls(tree, isGateway);
  const matches = [
    ...findTools(tree),
    ...findOutputs(tree),
    ...findPrompts(tree),
    ...models.calls.flatMap((call) => findLoops(call, tree, models)),
    ...models.calls.flatMap((call) => findRetryHelper(call) ?? []),
    ...findFallbacks(tree, models.calls),
    ...findUsageReads(tree),
  ];
  return matches.filter(({ kind }) => isGateway || !gatewayKinds.includes(kind));
}

/** Of the loops around a call, the innermost of each kind. An outer one, such as a chat's, only contains it. */
function findLoops(call: Call, tree: Tree, models: ModelCalls): Match[] {
  const found = new Map<Kind, Match>();
  for (const loop of loopsAround(call, tree)) {
    const kind = kindOfLoop(loop, tree, models);
    if (kind && !found.has(kind)) found.set(kind, loopMatch(kind, loop, tree));
  }
  return [...found.values()];
}

function kindOfLoop(loop: ModelLoop, tree: Tree, models: ModelCalls): Kind | undefined {
  if (isToolLoop(loop, tree, models)) return "tool-loop";
  if (isRetryUntilValid(loop, tree)) return "retry-until-valid";
  if (isFallbackLoop(loop, tree)) return "fallback";
  return isRetryLoop(loop, tree) ? "retry" : undefined;
}
