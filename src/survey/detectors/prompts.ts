import type { Node } from "oxc-parser";
import { enclosingName, isCall, nameOf, ownName, pathOf, propertiesOf, stringOf, userOf } from "../nodes.ts";
import type { Match } from "../site.ts";
import { contains, type Tree } from "../tree.ts";

const minimumLength = 200;
const promptName = /prompt|instruction|^system(?:_?message)?$|persona$/i;
const promptCall = /(?:PromptTemplate\.from\w+|\b(?:System|Human)Message)$/;
const addressesModel = /^\W*(?:You are|You're) (?:an?|the|[A-Z…])|\bYour (?:task|job|role|goal) is\b/m;

export function findPrompts(tree: Tree): Match[] {
  const strings = tree.all("Literal", "TemplateLiteral").filter((node) => node.end - node.start > 20);
  const seen = new Set<Node>();
  const wholes = strings.flatMap((node) => wholeText(node, seen) ?? []);
  const matches: Match[] = [];
  for (const node of wholes.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const previous = matches.at(-1)?.spans[0];
    if (node.end - node.start < minimumLength || (previous && contains(previous, node))) continue;
    const text = tree
      .within(node, "Literal", "TemplateLiteral")
      .map((part) => stringOf(part) ?? "")
      .join("\n");
    const name = nameFor(node);
    if (text.length < minimumLength || !isProse(text) || /description$/i.test(name)) continue;
    if (promptName.test(name) || isSentToModel(node) || addressesModel.test(text)) {
      matches.push({ kind: "prompt", name: name || enclosingName(node), spans: [node] });
    }
  }
  return matches;
}

/** The whole expression that a string is a piece of, unless an earlier piece has led to it. */
function wholeText(piece: Node, seen: Set<Node>): Node | undefined {
  let node = piece;
  for (let outer = joinedInto(node); outer; outer = joinedInto(node)) {
    if (seen.has(outer)) return undefined;
    seen.add(outer);
    node = outer;
  }
  return node;
}

/** One step out through `+`, a tag, `[…].join()`, `.trim()` or `dedent()`. */
function joinedInto(node: Node): Node | undefined {
  const user = userOf(node);
  if (user?.type === "BinaryExpression" || user?.type === "TaggedTemplateExpression") return user;
  if (isCall(user) && /^(?:dedent|stripIndents?)$/.test(nameOf(user.callee))) return user;
  const member = user?.type === "ArrayExpression" ? userOf(user) : user;
  const isMethod = member?.type === "MemberExpression" && /^(?:join|trim\w*|filter)$/.test(nameOf(member));
  return isMethod ? userOf(member) : undefined;
}

/** What the text is assigned to, or the function that returns it. */
function nameFor(node: Node): string {
  const user = userOf(node);
  if (user?.type === "ConditionalExpression" || user?.type === "LogicalExpression") return nameFor(user);
  const isReturned = user?.type === "ReturnStatement" || user?.type === "ArrowFunctionExpression";
  return isReturned ? enclosingName(node) : ownName(node);
}

function isSentToModel(node: Node): boolean {
  const user = userOf(node);
  if (isCall(user)) return promptCall.test(pathOf(user));
  if (user?.type === "ArrayExpression") return /^(?:system|human)$/.test(stringOf(user.elements[0] ?? undefined) ?? "");
  const role = user?.type === "Property" ? propertiesOf(userOf(user)).get("role") : undefined;
  return /^(?:system|developer|user)$/.test(stringOf(role) ?? "");
}

/** Mostly words, as code, markup and encoded data are not. */
function isProse(text: string): boolean {
  const pieces = text.split(/\s+/);
  const words = pieces.filter((piece) => /^\p{L}+[.,:;!?]?$|\p{Lo}{4}/u.test(piece));
  return words.length > pieces.length * 0.4 && words.join("").length > 80;
}
