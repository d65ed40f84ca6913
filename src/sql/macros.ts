// Finds sqlc's macros. They are not valid SQL (`@limit`), so this works on tokens and comes before parsing.
import * as problems from "../diagnostics/catalogue/sql.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Source, Span } from "../syntax/source.ts";
import { Rewritten, type Edit } from "./edits.ts";
import { SqlMistake } from "./model.ts";
import { isWord, nameOf, tokenize, type Token } from "./tokens.ts";

export interface ParamUse extends Span {
  /** The `n` of `$n`. */
  number: number;
  name?: string;
  isNarg?: boolean;
  /** Followed by `IS NULL` or `IS NOT NULL`, from which Postgres learns no type. */
  isNullTest: boolean;
}

export interface Embed extends Span {
  table: Token;
}

export interface Macros {
  source: Source;
  /** The statement, without the comments around it and its semicolon. */
  span: Span;
  params: ParamUse[];
  embeds: Embed[];
}

const operatorsEndingInAt = new Set(["@@", "@@@", "^@"]);
const macroNames = ["arg", "narg", "embed", "slice"];

function statementTokens(source: Source): Token[] {
  const tokens = tokenize(source.text).filter((token) => token.kind !== "comment");
  while (tokens.at(-1)?.text === ";") tokens.pop();
  if (tokens.length === 0) throw new SqlMistake(problems.emptyQuery(source.at({ start: 0, end: 0 })));
  const semicolon = tokens.findIndex((token) => token.text === ";");
  if (semicolon >= 0) throw new SqlMistake(problems.unnamedStatement(source.at(tokens[semicolon + 1]!)));
  return tokens;
}

const isName = (token: Token | undefined) => token?.kind === "word" || token?.kind === "quoted";

export function findMacros(source: Source): Macros {
  const tokens = statementTokens(source);
  const params: ParamUse[] = [];
  const embeds: Embed[] = [];

  function addParam(start: number, last: number, use: Partial<ParamUse>): void {
    const [is, second, third] = tokens.slice(last + 1, last + 4);
    const isNullTest = isWord(is, "is") && isWord(isWord(second, "not") ? third : second, "null");
    params.push({ start, end: tokens[last]!.end, number: 0, isNullTest, ...use });
  }

  function addCall(index: number): void {
    const [sqlc, , macro, open, argument, close] = tokens.slice(index, index + 6);
    const kind = macro!.text.toLowerCase();
    const takesName = isName(argument) || (kind !== "embed" && /^'.+'$/.test(argument?.text ?? ""));
    if (!macroNames.includes(kind) || open?.text !== "(" || !takesName || close?.text !== ")") {
      const at = source.at({ start: sqlc!.start, end: macro!.end });
      throw new SqlMistake(problems.badMacro(at, macro!.text, closest(kind, macroNames)));
    }
    const span = { start: sqlc!.start, end: close.end };
    if (kind === "slice") throw new SqlMistake(problems.sliceMacro(source.at(span), nameOf(argument!)));
    if (kind === "embed") embeds.push({ ...span, table: argument! });
    else addParam(span.start, index + 5, { name: nameOf(argument!), isNarg: kind === "narg" });
  }

  for (const [index, token] of tokens.entries()) {
    const next = tokens[index + 1];
    if (token.kind === "param") {
      addParam(token.start, index, { number: Number(token.text.slice(1)) });
    } else if (isWord(token, "sqlc") && next?.text === "." && tokens[index + 3]?.text === "(") {
      addCall(index);
    } else if (token.kind === "operator" && token.text.endsWith("@") && next?.start === token.end && isName(next)) {
      if (token.text === "<@") throw new SqlMistake(problems.ambiguousAt(source.at(token), next.text));
      if (!operatorsEndingInAt.has(token.text)) addParam(token.end - 1, index + 1, { name: nameOf(next) });
    }
  }

  numberParams(source, params);
  return { source, span: { start: tokens[0]!.start, end: tokens.at(-1)!.end }, params, embeds };
}

/** Gives each name the lowest number that is free. */
function numberParams(source: Source, params: ParamUse[]): void {
  const taken = new Set(params.filter((use) => use.name === undefined).map((use) => use.number));
  const numbers = new Map<string, number>();
  let free = 1;
  for (const use of params) {
    if (use.name === undefined) continue;
    while (taken.has(free)) free++;
    if (!numbers.has(use.name)) numbers.set(use.name, free);
    taken.add((use.number = numbers.get(use.name)!));
  }
  while (taken.has(free)) free++;
  const beyond = params.find((use) => use.number > free);
  if (beyond) throw new SqlMistake(problems.skippedParam(source.at(beyond), free));
}

/** The statement as plain SQL. `nullTested` writes each parameter that is tested for null. */
export function expandMacros({ source, span, params, embeds }: Macros, nullTested = (number: number) => `$${number}`) {
  const edits: Edit[] = [
    { start: 0, end: span.start, text: "" },
    ...params.map((use) => {
      // `LIMIT$1` would be one word.
      const gap = /[\w$]/.test(source.text[use.start - 1] ?? "") ? " " : "";
      return { ...use, text: gap + (use.isNullTest ? nullTested(use.number) : `$${use.number}`) };
    }),
    ...embeds.map((embed) => ({ ...embed, text: `${embed.table.text}.*` })),
    { start: span.end, end: source.text.length, text: "" },
  ];
  return new Rewritten(source.text, edits);
}
