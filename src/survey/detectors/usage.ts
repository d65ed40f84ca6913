import type { Node } from "oxc-parser";
import { entry } from "../../analysis/directory.ts";
import { closest, enclosingName, isFunction, nameOf, pathOf, userOf } from "../nodes.ts";
import type { Match } from "../site.ts";
import type { Tree } from "../tree.ts";

const tokenCount = /^(?:prompt|completion|input|output|total|candidates)_?token(?:s|Count)$/i;

/** Reads of the token counts in a response. All those of one function are one site. */
export function findUsageReads(tree: Tree): Match[] {
  const members = tree.all("MemberExpression").filter((node) => tokenCount.test(nameOf(node)) && isRead(node));
  const destructured = tree
    .all("VariableDeclarator")
    .filter(({ id, init }) => id.type === "ObjectPattern" && init && isUsage(init) && tree.mentions(id, tokenCount));

  const byFunction = new Map<Node | undefined, Node[]>();
  for (const read of [...members.filter(({ object }) => isUsage(object)), ...destructured]) {
    entry(byFunction, closest(read, isFunction), () => []).push(read);
  }
  return [...byFunction.values()].map((spans) => ({ kind: "usage", name: enclosingName(spans[0]!), spans }));
}

function isUsage(node: Node): boolean {
  return /usage/i.test(pathOf(node));
}

function isRead(node: Node): boolean {
  const user = userOf(node);
  return user?.type !== "AssignmentExpression" || user.left !== node;
}
