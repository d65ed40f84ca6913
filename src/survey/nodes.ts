// Small questions about syntax nodes.
import type { Node } from "oxc-parser";
import type { NodeOf } from "./tree.ts";

export const functionTypes = ["FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression"] as const;

export type FunctionNode = NodeOf<(typeof functionTypes)[number]>;
export type Call = NodeOf<"CallExpression" | "NewExpression">;

export function isFunction(node: Node): node is FunctionNode {
  return (functionTypes as readonly string[]).includes(node.type);
}

export function isCall(node: Node | null | undefined): node is Call {
  return node?.type === "CallExpression" || node?.type === "NewExpression";
}

/** What is inside a node that only adds a type, an `await` or a `?.`. */
function wrappedBy(node: Node): Node | undefined {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "ChainExpression":
      return node.expression;
    case "AwaitExpression":
      return node.argument;
    case "SequenceExpression":
      return node.expressions.at(-1);
    default:
      return undefined;
  }
}

export function unwrap(node: Node): Node {
  const inner = wrappedBy(node);
  return inner ? unwrap(inner) : node;
}

/** The node that uses this one's value. */
export function userOf(node: Node): Node | undefined {
  const parent = node.parent ?? undefined;
  return parent && wrappedBy(parent) ? userOf(parent) : parent;
}

export function closest<Found extends Node>(node: Node, test: (node: Node) => node is Found): Found | undefined {
  let above = node.parent;
  while (above && !test(above)) above = above.parent;
  return above ?? undefined;
}

/** The text of a string, with `…` for each value in a template. */
export function stringOf(wrapped: Node | undefined): string | undefined {
  const node = wrapped && unwrap(wrapped);
  if (node?.type === "TemplateLiteral") return node.quasis.map(({ value }) => value.cooked ?? value.raw).join("…");
  return node?.type === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

/** The name of a variable, a key or a member. */
export function nameOf(wrapped: Node): string {
  const node = unwrap(wrapped);
  if (node.type === "Identifier" || node.type === "PrivateIdentifier") return node.name;
  return node.type === "MemberExpression" ? nameOf(node.property) : (stringOf(node) ?? "");
}

/** The names along a chain, without arguments: `db.select.from` for `db.select().from(todos)`. */
export function pathOf(chain: Node): string {
  const names: string[] = [];
  let node = unwrap(chain);
  while (node.type === "MemberExpression" || isCall(node)) {
    if (node.type === "MemberExpression") names.push(nameOf(node));
    node = unwrap(node.type === "MemberExpression" ? node.object : node.callee);
  }
  names.push(node.type === "ThisExpression" ? "this" : nameOf(node));
  return names.reverse().join(".");
}

/** The values of an object literal by key, and nothing for any other node. */
export function propertiesOf(wrapped: Node | undefined): Map<string, Node> {
  const node = wrapped && unwrap(wrapped);
  if (node?.type !== "ObjectExpression") return new Map();
  const properties = node.properties.filter((property) => property.type === "Property");
  return new Map(properties.map(({ key, value }) => [nameOf(key), unwrap(value)]));
}

/** The variable, key or method that a node is the value of. */
export function ownName(node: Node): string {
  if (node.type === "FunctionDeclaration" && node.id) return node.id.name;
  const user = userOf(node);
  switch (user?.type) {
    case "VariableDeclarator":
      return nameOf(user.id);
    case "Property":
    case "PropertyDefinition":
    case "MethodDefinition":
      return nameOf(user.key);
    case "AssignmentExpression":
    case "AssignmentPattern":
      return nameOf(user.left);
    default:
      return "";
  }
}

/** The nearest function around a node that has a name. */
export function enclosingFunction(node: Node): FunctionNode | undefined {
  return closest(node, (above): above is FunctionNode => isFunction(above) && ownName(above) !== "");
}

export function enclosingName(node: Node): string {
  const named = enclosingFunction(node);
  return named ? ownName(named) : "";
}
