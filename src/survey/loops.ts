// The loops around model calls, and how they treat a call that fails.
import type { Node } from "oxc-parser";
import { closest, enclosingName, isFunction, ownName, pathOf, type Call } from "./nodes.ts";
import type { Kind, Match } from "./site.ts";
import { contains, type NodeOf, type Tree } from "./tree.ts";

/** A loop statement, or a function that calls itself, around a model call. */
export interface ModelLoop {
  node: Node;
  call: Call;
  /** The list of a `for…of`, which does something new each time where other loops may try again. */
  items: Node | undefined;
}

/** Every loop around the call, innermost first. */
export function loopsAround(call: Call, tree: Tree): ModelLoop[] {
  const loops: ModelLoop[] = [];
  for (let node: Node | null | undefined = call.parent; node; node = node.parent) {
    if (node.type === "ForOfStatement" || node.type === "ForInStatement") {
      if (contains(node.body, call)) loops.push({ node, call, items: node.right });
    } else if (/^(?:For|While|DoWhile)Statement$/.test(node.type) || selfCalls(node, tree).length > 0) {
      loops.push({ node, call, items: undefined });
    }
  }
  return loops;
}

function selfCalls(node: Node, tree: Tree): Call[] {
  const name = isFunction(node) && ownName(node);
  return name
    ? tree.within(node, "CallExpression").filter((call) => [name, `this.${name}`].includes(pathOf(call)))
    : [];
}

export function loopMatch(kind: Kind, { node }: ModelLoop, tree: Tree): Match {
  if (!isFunction(node)) return { kind, name: enclosingName(node), spans: [node] };
  // Of a function that tries again by calling itself, only that part would go.
  const decision = (call: Call) => closest(call, (above) => above.type === "IfStatement") ?? call;
  return { kind, name: ownName(node), spans: kind === "tool-loop" ? [node] : selfCalls(node, tree).map(decision) };
}

/** The `catch` that an error from the call reaches first. */
export function catchOf(call: Call): NodeOf<"CatchClause"> | undefined {
  const guards = (node: Node): node is NodeOf<"TryStatement"> =>
    node.type === "TryStatement" && node.handler !== null && contains(node.block, call);
  return closest(call, guards)?.handler ?? undefined;
}

/** Whether the loop goes round again after its call throws. */
export function outlivesErrors({ node, call }: ModelLoop, tree: Tree): boolean {
  const handler = catchOf(call);
  if (!handler || !contains(node, handler)) return false;
  if (isFunction(node)) return selfCalls(node, tree).some((again) => contains(handler, again));
  const givesUp = handler.body.body.some(({ type }) => /^(?:Throw|Return|Break)Statement$/.test(type));
  return !givesUp || tree.within(handler, "ContinueStatement").length > 0;
}

/** Whether the loop can end early once its call has answered, as one that only works through a list does not. */
export function stopsOnSuccess({ node, call }: ModelLoop, tree: Tree): boolean {
  if (isFunction(node) || node.type === "WhileStatement" || node.type === "DoWhileStatement") return true;
  const handler = catchOf(call);
  return tree
    .within(node, "ReturnStatement", "BreakStatement")
    .some((exit) => exit.end >= call.end && !(handler && contains(handler, exit)));
}
