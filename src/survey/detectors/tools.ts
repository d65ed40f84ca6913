import type { Node } from "oxc-parser";
import type { Span } from "../../syntax/source.ts";
import {
  closest,
  enclosingName,
  isCall,
  isFunction,
  nameOf,
  ownName,
  pathOf,
  propertiesOf,
  stringOf,
  unwrap,
  userOf,
  type Call,
} from "../nodes.ts";
import { isSchema, referenceIn, schemaIn } from "../schemas.ts";
import type { Match } from "../site.ts";
import type { NodeOf, Tree } from "../tree.ts";

/** Only tools have these keys. Commands and API descriptions have the other schema keys too. */
const toolKeys = ["input_schema", "inputSchema", "parametersJsonSchema"];
const schemaKeys = [...toolKeys, "parameters", "schema", "input"];
const toolFactory = /(?:tool|zodFunction|zodResponsesFunction)$/i;

export function findTools(tree: Tree): Match[] {
  return [
    ...tree.all("ObjectExpression").flatMap((object) => fromObject(object, tree)),
    ...tree.all("CallExpression").flatMap(fromArguments),
    ...tree.all("ClassDeclaration", "ClassExpression").flatMap((node) => fromClass(node, tree)),
  ];
}

/** A provider's tool entry, or the options of `tool()`, `registerTool()` and their like. */
function fromObject(object: NodeOf<"ObjectExpression">, tree: Tree): Match[] {
  const properties = propertiesOf(object);
  const key = schemaKeys.find((name) => properties.has(name));
  if (!key) return [];
  const user = userOf(object);
  const factory = isCall(user) && toolFactory.test(pathOf(user)) ? user : undefined;
  if (factory ? isPositional(factory) : !properties.has("description")) return [];

  const schema = schemaIn(properties.get(key)!);
  const writtenName = stringOf(properties.get("name")) ?? stringOf(factory?.arguments[0]);
  const description = properties.get("description");
  const isCopied = description?.type === "MemberExpression" && nameOf(description) === "description";
  if (isMadeAtRunTime(properties, schema) || (isCopied && !writtenName)) return [];
  if (!isSchema(schema) && !writtenName && !stringOf(description)) return [];
  if (!factory && !isToolLike(object, key, schema, tree)) return [];

  const constant = properties.has("name") ? nameOf(properties.get("name")!) : "";
  const name = writtenName ?? (constant || ownName(factory ?? object) || enclosingName(object));
  const spans = without(object, [...properties.values()].filter(isFunction));
  return [{ kind: "tool", name, spans, schema: referenceIn(schema) }];
}

/** A converter or a wrapper passes on a name or a schema that it was given, which no declaration can do. */
function isMadeAtRunTime(properties: Map<string, Node>, schema: Node): boolean {
  const name = properties.get("name");
  const isComputed = name?.type === "TemplateLiteral" ? name.expressions.length > 0 : name && !nameOf(name);
  return isComputed || [name, schema].some((node) => node && isParameter(node));
}

function isParameter(node: Node): boolean {
  const [root] = referenceIn(node) ? pathOf(node).split(".") : [];
  return closest(node, isFunction)?.params.some((parameter) => nameOf(parameter) === root) ?? false;
}

function isToolLike(object: Node, key: string, schema: Node, tree: Tree): boolean {
  const properties = propertiesOf(object);
  const isCallable = properties.has("name") || properties.has("execute");
  if (toolKeys.includes(key)) return isCallable;
  if (key === "parameters") {
    return isCallable && (isSchema(schema) || referenceIn(schema) !== undefined || ownName(object) === "function");
  }
  const list = userOf(object);
  const names = [ownName(object), list ? ownName(list) : "", tree.file];
  return (
    properties.has("name") && !properties.has("in") && isSchema(schema) && names.some((name) => /tool/i.test(name))
  );
}

/** MCP's `server.tool(name, description, shape, handler)`. */
function isPositional(call: Call): boolean {
  return nameOf(call.callee) === "tool" && call.arguments.length > 2 && stringOf(call.arguments[0]) !== undefined;
}

function fromArguments(call: NodeOf<"CallExpression">): Match[] {
  if (!isPositional(call)) return [];
  const [first, ...rest] = call.arguments.map(unwrap);
  const name = stringOf(first)!;
  const shape = rest.slice(0, -1).find((argument) => stringOf(argument) === undefined);
  const schema = shape && referenceIn(schemaIn(shape));
  return [{ kind: "tool", name, spans: without(call, rest.filter(isFunction)), schema }];
}

/** LangChain's `class extends StructuredTool`, and any other tool class that writes its schema out. */
function fromClass(node: NodeOf<"ClassDeclaration" | "ClassExpression">, tree: Tree): Match[] {
  if (!node.superClass || !nameOf(node.superClass).endsWith("Tool")) return [];
  const name = node.id?.name ?? ownName(node);
  const fields = tree.within(node, "PropertyDefinition");
  const field = fields.find(({ key }) => schemaKeys.includes(nameOf(key)));
  if (field?.value) {
    const spans = fields.filter((other) => other === field || /^(?:name|description)$/.test(nameOf(other.key)));
    return [{ kind: "tool", name, spans, schema: referenceIn(schemaIn(field.value)) }];
  }
  const superCall = tree.within(node, "CallExpression").find(({ callee }) => callee.type === "Super");
  return superCall?.arguments.map(schemaIn).some(isSchema) ? [{ kind: "tool", name, spans: [superCall] }] : [];
}

/** A tool's implementation stays hand-written, so its lines are left out. */
function without(whole: Span, holes: readonly Span[]): Span[] {
  const starts = [whole.start, ...holes.map(({ end }) => end)];
  const ends = [...holes.map(({ start }) => start), whole.end];
  return starts.map((start, index) => ({ start, end: ends[index]! }));
}
