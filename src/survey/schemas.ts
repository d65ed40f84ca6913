// Recognises schemas: JSON Schema, zod and its relatives, and the wrappers that SDKs put around them.
import type { Node } from "oxc-parser";
import { closest, isCall, isFunction, nameOf, ownName, pathOf, propertiesOf, unwrap } from "./nodes.ts";
import { contains, type NodeOf, type Tree } from "./tree.ts";

const builder = /(?:^|\.)(?:z\d*|zod\w*|v|Type|yup)\.\w/;
const wrapper =
  /\b(?:zodToJsonSchema|toJSONSchema|toJsonSchema|jsonSchema|zodSchema|valibotSchema|zodResponseFormat|zodTextFormat|(?:beta)?[zZ]odOutputFormat)$/;

/** The schema inside calls such as `zodToJsonSchema(x)`, and behind `x.shape`. */
export function schemaIn(wrapped: Node): Node {
  const node = unwrap(wrapped);
  if (node.type === "MemberExpression" && nameOf(node) === "shape") return unwrap(node.object);
  return isCall(node) && node.arguments[0] && wrapper.test(pathOf(node)) ? schemaIn(node.arguments[0]) : node;
}

/** Whether the schema is written out here. */
export function isSchema(node: Node): boolean {
  if (isCall(node)) return builder.test(pathOf(node)) || /schema\.(?:extend|pick|omit|merge)\b/i.test(pathOf(node));
  const properties = propertiesOf(node);
  const type = properties.get("type");
  if (type && /^(?:object|array)$/i.test(nameOf(type))) return properties.has("properties") || properties.has("items");
  // MCP takes the fields of a zod object without the object.
  return [...properties.values()].some((value) => isCall(value) && builder.test(pathOf(value)));
}

/** The name by which a schema that is written elsewhere is referred to. */
export function referenceIn(node: Node): Node | undefined {
  return node.type === "Identifier" || node.type === "MemberExpression" ? node : undefined;
}

export interface DeclaredSchema {
  name: string;
  node: Node;
}

/** The schemas that this file gives a name to. */
export function declaredSchemas(tree: Tree): DeclaredSchema[] {
  const values = [
    ...tree.all("VariableDeclarator").map(({ init }) => init),
    ...tree.all("AssignmentExpression").map(({ right }) => right),
  ];
  return values
    .filter((value) => value !== null)
    .filter((value) => isSchema(schemaIn(value)))
    .map((node) => ({ name: ownName(node), node }));
}

/** The declaration in this file that a name means: the last of those in scope. */
export function schemaFor(reference: Node, declared: readonly DeclaredSchema[]): Node | undefined {
  if (reference.type !== "Identifier") return undefined;
  const isInScope = (node: Node) => contains(closest(node, isFunction) ?? reference, reference);
  return declared.findLast(({ name, node }) => name === reference.name && isInScope(node))?.node;
}

/** The name that a schema has in the file it is imported from. A parameter or a field has none. */
export function importedName(reference: Node, tree: Tree): string | undefined {
  const [root] = pathOf(reference).split(".");
  const imported = tree.all("ImportSpecifier", "ImportNamespaceSpecifier").find(({ local }) => local.name === root);
  if (imported?.type === "ImportSpecifier") return nameOf(imported.imported);
  const isRequired = ({ id, init }: NodeOf<"VariableDeclarator">) =>
    isCall(init) &&
    nameOf(init.callee) === "require" &&
    tree.within(id, "Identifier").some(({ name }) => name === root);
  return imported || tree.all("VariableDeclarator").some(isRequired) ? nameOf(reference) : undefined;
}
