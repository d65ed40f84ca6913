import type { Span } from "../../syntax/source.ts";
import { loopsAround, outlivesErrors, type ModelLoop } from "../loops.ts";
import type { ModelCalls } from "../model-calls.ts";
import { inside, type Tree } from "../tree.ts";

const toolCall = /tool_?(?:calls?|uses?)|function_?calls?|^tool-calls?$/i;
const toolResult =
  /^(?:tool|tool_call_id|tool_use_id|ToolMessage|function_call_output|tool-result)$|(?:tool|function)_?(?:result|response|output)|^(?:execute|run|call|handle|invoke|dispatch)_?tool/i;
const userInput = /^(?:question|readline|stdin|inquirer)$/;

/** A loop that calls a model, reads its tool calls and sends their results back, itself or in the step that it calls. */
export function isToolLoop(loop: ModelLoop, tree: Tree, models: ModelCalls): boolean {
  if (loop.items) return false;
  if (handlesTools([loop.node], tree)) return true;
  const step = models.helperOf(loop.call);
  if (!step || tree.mentions(loop.node, userInput) || outlivesErrors(loop, tree)) return false;
  const innerLoops = inside(step, models.calls).flatMap((call) => loopsAround(call, tree));
  const hasOwnLoop = innerLoops.some(({ node }) => handlesTools([node], tree));
  return !hasOwnLoop && handlesTools([loop.node, step], tree);
}

function handlesTools(parts: readonly Span[], tree: Tree): boolean {
  return [toolCall, toolResult].every((pattern) => parts.some((part) => tree.mentions(part, pattern)));
}
