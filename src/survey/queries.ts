// Recognises database queries: SQL text, query builders and ORMs.
import type { Node } from "oxc-parser";
import { entry } from "../analysis/directory.ts";
import { isCall, nameOf, pathOf, propertiesOf, stringOf, unwrap, userOf } from "./nodes.ts";
import type { NodeOf, Tree } from "./tree.ts";

export type Effect = "read" | "write";

const sqlStart =
  /^\s*(?:--.*\n\s*)*(?:select\s|with\s+(?:recursive\s+)?\w+\s+as\b|insert\s|update\s+\S+\s|delete\s+from\s)/i;
const sqlWrite = /\b(?:insert\s+(?:or\s+\w+\s+)?into|delete\s+from|update\s+\S+\s+(?:\w+\s+)?set)\b/i;
const sqlRunner = /\b(?:query|execute|exec|prepare|raw|unsafe|run|get|all|first|one|oneOrNone|many|any|none|mutate)\b/;
const sqlTag = /\b(?:sql|\$queryRaw|\$executeRaw)$/;

const builders = [
  // Prisma
  /\b(?:\w*prisma\w*|db|tx)\.\w+\.(?:find(?:Many|First|Unique)\w*|count|aggregate|groupBy|(?:create|update|delete)(?:Many\w*)?|upsert)\b/i,
  // Drizzle
  /\.select(?:Distinct)?\.from\b|\.query\.\w+\.find(?:Many|First)\b|\.insert\.values\b|\.update\.set\b|\b(?:db|tx)\.delete\.where\b/,
  // Kysely
  /\.(?:selectFrom|insertInto|updateTable|deleteFrom)\b/,
  // Knex and Supabase
  /\b(?:knex|db|trx|from)\.(?:where\w*|select|insert|upsert)\b|\bfrom\.(?:update|delete)\b/,
];
const builderWrite = /\.(?:create|insert|update|upsert|delete|del\b)/;

/** What the SQL in each of a file's variables does, by where it is declared. */
export type SqlVariables = Map<string, { start: number; effect: Effect }[]>;

export function findSqlVariables(tree: Tree): SqlVariables {
  const variables: SqlVariables = new Map();
  for (const { id, init, start } of tree.all("VariableDeclarator")) {
    const effect = init && effectOfSql(init);
    if (effect) entry(variables, nameOf(id), () => []).push({ start, effect });
  }
  return variables;
}

/** Whether nothing more is called on this call's result, so that a chain is looked at once. */
export function endsChain(node: Node): boolean {
  const user = userOf(node);
  return !(user?.type === "MemberExpression" && unwrap(user.object) === node && isCalled(user));
}

function isCalled(node: Node): boolean {
  const user = userOf(node);
  return isCall(user) && unwrap(user.callee) === node;
}

/** What a chain of calls does to the database, if it is a query. */
export function effectOf(
  node: NodeOf<"CallExpression" | "TaggedTemplateExpression">,
  variables: SqlVariables,
): Effect | undefined {
  if (node.type === "TaggedTemplateExpression") {
    const isArgument = isCall(node.parent);
    return sqlTag.test(pathOf(node.tag)) && !isArgument ? effectOfSql(node) : undefined;
  }
  const path = pathOf(node);
  if (builders.some((builder) => builder.test(path))) return builderWrite.test(path) ? "write" : "read";
  if (!sqlRunner.test(path)) return undefined;
  for (const text of firstArguments(node)) {
    const declared = text.type === "Identifier" ? variables.get(text.name) : undefined;
    const effect = effectOfSql(text) ?? declared?.findLast(({ start }) => start < text.start)?.effect;
    if (effect) return effect;
  }
  return undefined;
}

/** The first argument of each call in a chain. */
function firstArguments(chain: Node): Node[] {
  const found: Node[] = [];
  let node = chain;
  while (isCall(node) || node.type === "MemberExpression") {
    if (isCall(node) && node.arguments[0]) found.push(textIn(node.arguments[0]));
    node = unwrap(isCall(node) ? node.callee : node.object);
  }
  return found;
}

/** Drivers take the SQL alone, or in an object beside its values. */
function textIn(node: Node): Node {
  const properties = propertiesOf(node);
  return properties.get("text") ?? properties.get("sql") ?? unwrap(node);
}

export function effectOfSql(value: Node): Effect | undefined {
  let node = textIn(value);
  while (node.type === "BinaryExpression") node = node.left;
  const sql = stringOf(node.type === "TaggedTemplateExpression" ? node.quasi : node) ?? "";
  if (!sqlStart.test(sql)) return undefined;
  return sqlWrite.test(sql) ? "write" : "read";
}
