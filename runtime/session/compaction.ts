import type { Hooks, Message, RunInfo } from "../agent/index.ts";
import { estimateTokens, type Compactor } from "../compact/index.ts";

/** A `beforeTurn` that compacts at the start of a run, if the conversation has reached `threshold` tokens. */
export function compactionHook(compact: Compactor, threshold: number | undefined): Hooks["beforeTurn"] {
  return async (messages, run) => {
    if (run.turn > 1) return messages;
    return threshold === undefined || (await tokensOf(messages, run)) >= threshold ? compact(messages, run) : messages;
  };
}

async function tokensOf(messages: Message[], { model, system, tools, context, signal }: RunInfo): Promise<number> {
  // Many gateways have no counting endpoint. Any worse fault will fail the model call that follows.
  const counted = await model.countTokens?.({ system, messages, tools, context, signal }).catch(() => undefined);
  return counted ?? estimateTokens(messages);
}
