// Helpers for libpg-query's tree, in which each node is an object with one key that names its kind.
import type { FuncCall, Node } from "libpg-query";

export function namesOf(nodes: Node[] | undefined): string[] {
  return (nodes ?? []).map((node) => ("String" in node ? (node.String.sval ?? "") : "*"));
}

export function itemsOf(node: Node | undefined): Node[] {
  if (!node) return [];
  return "List" in node ? (node.List.items ?? []) : [node];
}

export function targetsOf(nodes: Node[] | undefined) {
  return (nodes ?? []).flatMap((node) => ("ResTarget" in node ? [node.ResTarget] : []));
}

export const functionName = (call: FuncCall) => namesOf(call.funcname).at(-1)!;

/** Every node in `root`, parents first. `enter` can keep the walk out of a node. */
export function nodesIn(root: unknown, enter: (node: Node) => boolean = () => true): Node[] {
  const found: Node[] = [];
  function visit(value: unknown): void {
    if (typeof value !== "object" || value === null) return;
    const isNode = /^[A-Z]/.test(Object.keys(value)[0] ?? "");
    if (isNode) found.push(value as Node);
    if (!isNode || enter(value as Node)) Object.values(value).forEach(visit);
  }
  visit(root);
  return found;
}

/** The tree counts positions in UTF-8 bytes. */
export function offsetOfByte(text: string, location = 0): number {
  return Buffer.from(text).toString("utf8", 0, location).length;
}
