// Mistakes for which Postgres's own message names a symptom and not the cause.
import type { Span } from "../syntax/source.ts";
import { nextToken, tokenize } from "./tokens.ts";

export interface Slip extends Span {
  hint: string;
}

/** What a web page or a word processor puts in copied SQL. Postgres reads each as a letter of a name. */
const pasted = /(?! )[\p{Zs}\u200B\uFEFF‘’“”]/gu;

/** The first such character in a statement's code. */
export function pastedCharacterIn(text: string, within: Span): Slip | undefined {
  const statement = text.slice(within.start, within.end);
  let token = nextToken(statement, 0);
  for (const { 0: character, index } of statement.matchAll(pasted)) {
    while (token && token.end <= index) token = nextToken(statement, token.end);
    if (token && token.start <= index && ["string", "quoted", "comment"].includes(token.kind)) continue;
    const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    const hint = /\p{P}/u.test(character)
      ? "This is a curly quote. Put text in ' and names in \"."
      : `This is a non-breaking or other special space, U+${code}. Replace it with a plain one.`;
    return { start: within.start + index, end: within.start + index + 1, hint };
  }
  return undefined;
}

/** Another driver's `:name` or `?` at a syntax error. Postgres takes `?` for an operator, and stops just after it. */
export function foreignParameterAt(text: string, offset: number): Slip | undefined {
  const tokens = tokenize(text).filter((token) => token.kind !== "comment" && token.text !== ";");
  const before = tokens.findLast(({ start }) => start < offset);
  const [at, after] = tokens.filter(({ start }) => start >= offset);
  const hint = "Write an argument as `@name` or `$1`.";
  if (at?.text === ":" && after?.kind === "word") return { start: at.start, end: after.end, hint };
  const mark = [at, before].find((token) => token?.kind === "operator" && token.text.endsWith("?"));
  return mark && { start: mark.end - 1, end: mark.end, hint };
}
