// Cuts TypeScript into statements that can be compared however they are formatted.
import { parseSync } from "oxc-parser";

export interface Piece {
  /** Whole lines: a statement or member up to any block in it, the end of a block, or a comment. */
  text: string;
  /** Its syntax and comments, without its spacing, quotes, semicolons and optional parentheses. */
  key: string;
}

interface Node {
  type: string;
  start: number;
  end: number;
  [field: string]: unknown;
}

interface Token {
  at: number;
  text: string;
  startsPiece: boolean;
}

/** Formatters give each child of these a line of its own. */
const blocks = new Set([
  "Program",
  "BlockStatement",
  "StaticBlock",
  "ClassBody",
  "TSInterfaceBody",
  "TSModuleBlock",
  "SwitchStatement",
]);

/** Nothing, for text with a syntax error. */
export function piecesOf(text: string): Piece[] | undefined {
  const { program, comments, errors } = parseSync("copy.ts", text, { preserveParens: false });
  if (errors.length > 0) return undefined;
  const tokens = [
    ...program.body.flatMap((node) => tokensOf(node as unknown as Node, program as unknown as Node, "body", 0)),
    ...comments.map(({ start, end, value }) => ({
      at: start,
      text: value.replace(/\s+/g, " ").trim(),
      // One with code after it may be wrapped to the start of a line, or not.
      startsPiece: text[end] === "\n",
    })),
  ].sort((a, b) => a.at - b.at);

  const starts = [{ at: 0, keys: [] as string[] }];
  for (const token of tokens) {
    const cut = token.startsPiece ? cutBefore(text, token.at) : undefined;
    if (cut !== undefined && cut > starts.at(-1)!.at) starts.push({ at: cut, keys: [] });
    starts.at(-1)!.keys.push(token.text);
  }
  return starts.map(({ at, keys }, index) => {
    const lines = text.slice(at, starts[index + 1]?.at);
    return { text: lines.endsWith("\n") ? lines : `${lines}\n`, key: keys.join("\n") };
  });
}

/** Whether two texts differ in nothing but formatting. */
export function isSameCode(a: string, b: string): boolean {
  if (a === b) return true;
  const [first, second] = [a, b].map((text) => piecesOf(text)?.map(({ key }) => key));
  return first !== undefined && first.join("\n") === second?.join("\n");
}

/** One token for each node. Its depth and its field in the parent fix the shape of the tree. */
function tokensOf(node: Node, parent: Node, field: string, depth: number): Token[] {
  if (node.type === "EmptyStatement") return [];
  const token = (at: number, facts: unknown, startsPiece: boolean) => ({
    at,
    text: `${depth} ${field} ${JSON.stringify(facts)}`,
    startsPiece,
  });
  // A property's name may be quoted or not.
  if (field === "key" && !parent.computed && node.type !== "PrivateIdentifier") {
    return [token(node.start, node.name ?? node.value, false)];
  }

  const facts: Record<string, unknown> = {};
  const inner: Token[] = [];
  for (const [name, value] of Object.entries(node)) {
    if (name === "start" || name === "end" || name === "raw") continue;
    const children = [value].flat().filter(isNode);
    for (const child of children) inner.push(...tokensOf(child, node, name, depth + 1));
    if (!Array.isArray(value) && !isNode(value)) facts[name] = typeof value === "bigint" ? `${value}` : value;
    // The gaps in `[, second]`.
    if (Array.isArray(value) && value.includes(null)) facts[name] = value.map(isNode);
  }
  const isListed = blocks.has(parent.type) || (parent.type === "SwitchCase" && field === "consequent");
  const close = blocks.has(node.type) && inner.length > 0 ? [token(node.end - 1, "}", true)] : [];
  return [token(node.start, facts, isListed), ...inner, ...close];
}

function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && "type" in value;
}

/** Where the line that begins with this token starts, along with the blank lines above it. */
function cutBefore(text: string, at: number): number | undefined {
  // Code without semicolons puts one before a statement that begins with a bracket.
  let start = text[at - 1] === ";" ? at - 1 : at;
  while (start > 0 && /\s/.test(text[start - 1]!)) start--;
  const lineEnd = text.slice(start, at).indexOf("\n");
  return start > 0 && lineEnd >= 0 ? start + lineEnd + 1 : undefined;
}
