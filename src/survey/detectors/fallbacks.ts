import type { Node } from "oxc-parser";
import { outlivesErrors, stopsOnSuccess, type ModelLoop } from "../loops.ts";
import { closest, enclosingName, isCall, nameOf, pathOf, propertiesOf, type Call } from "../nodes.ts";
import type { Match } from "../site.ts";
import { inside, type Tree } from "../tree.ts";

/** Parsers and chains have `withFallbacks` too. */
const modelWithFallbacks = /(?:model|llm|chat|openai|anthropic|gemini).*\.withFallbacks$/i;

/** A loop that tries each of several models until one answers. */
export function isFallbackLoop(loop: ModelLoop, tree: Tree): boolean {
  const choices = loop.items ?? (loop.node.type === "ForStatement" ? loop.node.test : undefined);
  const overModels = !!choices && tree.mentions(choices, /model|provider|fallback|llm|candidates|clients/i);
  return overModels && outlivesErrors(loop, tree) && stopsOnSuccess(loop, tree);
}

/** A call to another model where the failure of one is caught, and LangChain's `withFallbacks`. */
export function findFallbacks(tree: Tree, modelCalls: readonly Call[]): Match[] {
  const caught = modelCalls.flatMap((second) => {
    const isSecondTry = nameOf(second.callee) === enclosingName(second) && !tree.mentions(second, /fallback/i);
    const guarded = isSecondTry ? undefined : guardOf(second);
    const first = guarded && inside(guarded, modelCalls)[0];
    return first && targetOf(first, tree) !== targetOf(second, tree) ? [guarded] : [];
  });
  const declared = tree.all("CallExpression").filter((call) => modelWithFallbacks.test(pathOf(call)));
  const outermost = caught.filter((node) => !guardOf(node) || !caught.includes(guardOf(node)!));
  return [...outermost, ...declared].map((node) => ({ kind: "fallback", name: enclosingName(node), spans: [node] }));
}

/** The `try` statement or `.catch()` call in whose error handler the node is. */
function guardOf(node: Node): Node | undefined {
  const catches = (above: Node): above is Node =>
    above.type === "CatchClause" ||
    (isCall(above) && nameOf(above.callee) === "catch" && above.callee.end <= node.start);
  const handler = closest(node, catches);
  return handler?.type === "CatchClause" ? handler.parent : handler;
}

/** Which client and model a call goes to, as far as its text says. */
function targetOf(call: Call, tree: Tree): string {
  const model = propertiesOf(call.arguments[0]).get("model");
  const given = model ? [model] : call.arguments.filter((argument) => /model|provider/i.test(nameOf(argument)));
  return [pathOf(call), ...given.map((node) => tree.text(node))].join();
}
