// Postgres's own scanner cannot be used here: it stops at psql's commands and COPY data, fuses `@name` with the
// operator before it, and would have to be loaded even when every query is cached.
import type { Span } from "../syntax/source.ts";

const letter = String.raw`a-zA-Z_\x80-\uffff`;

/** An unclosed string or name runs to the end of the text, where Postgres will report it. */
const patterns = {
  space: /\s+/,
  comment: /--.*|\/\*/,
  string: new RegExp(String.raw`[eE]?'|\$(?:[${letter}][${letter}\d]*)?\$`),
  quoted: /"/,
  word: new RegExp(String.raw`[${letter}][${letter}\d$]*`),
  param: /\$\d+/,
  operator: /(?:(?!--|\/\*)[-+*/<>=~!@#%^&|`?])+/,
  /** A command to psql, such as `\restrict`. */
  meta: /\\.*/,
  other: /\d+|[^]/,
};

export interface Token extends Span {
  kind: keyof typeof patterns;
  text: string;
}

const kinds = Object.keys(patterns) as Token["kind"][];
const anyToken = new RegExp(
  kinds.map((kind) => `(${patterns[kind].source.replaceAll(".*", "[^\\n]*")})`).join("|"),
  "y",
);

function blockCommentEnd(text: string, from: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = from;
  for (let depth = 1; depth > 0;) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

function quotedEnd(text: string, from: number, opener: string): number {
  if (opener[0] === "$") {
    const closer = text.indexOf(opener, from);
    return closer < 0 ? text.length : closer + opener.length;
  }
  const quote = opener.at(-1);
  const hasEscapes = opener.length > 1;
  for (let at = from; at < text.length; at++) {
    if ((hasEscapes && text[at] === "\\") || (text[at] === quote && text[at + 1] === quote)) at++;
    else if (text[at] === quote) return at + 1;
  }
  return text.length;
}

/** The first token at or after `from` that is not white space. */
export function nextToken(text: string, from: number): Token | undefined {
  anyToken.lastIndex = from;
  const match = anyToken.exec(text);
  if (!match) return undefined;
  const kind = kinds[match.indexOf(match[0], 1) - 1]!;
  let end = anyToken.lastIndex;
  if (kind === "space") return nextToken(text, end);
  if (match[0] === "/*") end = blockCommentEnd(text, end);
  else if (kind === "string" || kind === "quoted") end = quotedEnd(text, end, match[0]);
  return { kind, text: text.slice(from, end), start: from, end };
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let token = nextToken(text, 0); token; token = nextToken(text, token.end)) tokens.push(token);
  return tokens;
}

export function isWord(token: Token | undefined, word: string): boolean {
  return token?.kind === "word" && token.text.toLowerCase() === word;
}

/** What a word, a quoted name or a plain string says. */
export function nameOf({ kind, text }: Token): string {
  return kind === "word" ? text : text.slice(1, -1).replaceAll(text[0]! + text[0], text[0]!);
}

export function commentText({ text }: Token): string {
  return text.slice(2, text[0] === "/" ? -2 : undefined).trim();
}

/** The token at `offset`, or the last one. Postgres reports only where a mistake starts. */
export function spanAt(text: string, offset: number): Span {
  return nextToken(text, offset) ?? tokenize(text).at(-1) ?? { start: 0, end: 0 };
}

/** Postgres counts an error's position in code points. */
export function offsetOfCodePoint(text: string, count: number): number {
  let offset = 0;
  for (let seen = 0; seen < count && offset < text.length; seen++) offset += text.codePointAt(offset)! > 0xffff ? 2 : 1;
  return offset;
}

export const quoteName = (name: string) => `"${name.replaceAll('"', '""')}"`;
