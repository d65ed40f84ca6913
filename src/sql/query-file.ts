import * as problems from "../diagnostics/catalogue/sql.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Location, Source } from "../syntax/source.ts";
import { commands, type Command, type QueryText } from "./model.ts";
import { overridePattern } from "./overrides.ts";
import { commentText, tokenize, type Token } from "./tokens.ts";

/** A query in a query file or under `.sql`. */
export interface DeclaredQuery extends QueryText {
  name: string;
  description: string;
  /** Where its name is. */
  location: Location;
  /** Where `text` is. */
  body: Location;
}

/** Reads a word such as `:one`. */
export function readCommand(at: Location, known: readonly Command[], report: Report): Command | undefined {
  const word = at.source.slice(at);
  const spellings = known.map((command) => `:${command}`);
  const command = known[spellings.indexOf(word.toLowerCase())];
  if (word === ":execlastid") report(problems.noLastId(at));
  else if (!command) report(problems.unknownCommand(at, word, known, closest(word, spellings)));
  return command;
}

const headerPattern = /^(?:--|\/\*)\s*name\s*:\s*([\p{L}_][\p{L}\p{N}_]*)\s*(:\S*?)\s*(?:\*\/)?$/diu;

/** Inside a statement, `-- name: the user's name` is an ordinary comment. */
function isHeader(token: Token, isInsideStatement: boolean): boolean {
  if (token.kind !== "comment") return false;
  return isInsideStatement ? headerPattern.test(token.text) : /^name\s*:/i.test(commentText(token));
}

function describe(tokens: Token[]): string {
  const firstCode = tokens.findIndex((token) => token.kind !== "comment");
  const comments = tokens.slice(0, firstCode).filter((token) => !overridePattern.test(token.text));
  return comments.map(commentText).join("\n").trim();
}

/** Splits a file of queries in sqlc's format at its `-- name:` headers. */
export function readQueryFile(source: Source, report: Report): DeclaredQuery[] {
  const preamble: Token[] = [];
  const parts: { header: Token; tokens: Token[] }[] = [];
  let isInsideStatement = false;
  for (const token of tokenize(source.text)) {
    if (isHeader(token, isInsideStatement)) parts.push({ header: token, tokens: [] });
    else (parts.at(-1)?.tokens ?? preamble).push(token);
    if (token.kind !== "comment") isInsideStatement = token.text !== ";";
  }

  // sqlc lets one file hold both the schema and the queries, so only a statement that looks like a query is a mistake.
  const stray = preamble.find((token) => token.kind !== "comment");
  if (stray && /^(?:select|insert|update|delete|with|merge)$/i.test(stray.text)) {
    report(problems.unnamedStatement(source.at(stray)));
  }

  return parts.flatMap(({ header, tokens }) => {
    const match = headerPattern.exec(header.text);
    if (!match) {
      report(problems.badQueryHeader(source.at(header)));
      return [];
    }
    const [location, commandAt] = match
      .indices!.slice(1)
      .map((span) => source.at({ start: header.start + span![0], end: header.start + span![1] }));
    const command = readCommand(commandAt!, commands, report);
    const isEmpty = tokens.every((token) => token.kind === "comment");
    if (isEmpty) report(problems.emptyQuery(location!));
    if (!command || isEmpty) return [];
    const last = tokens.findLast((token) => token.kind !== "comment" || overridePattern.test(token.text))!;
    const body = source.at({ start: tokens[0]!.start, end: last.end });
    return {
      name: match[1]!,
      command,
      text: source.slice(body),
      description: describe(tokens),
      location: location!,
      body,
    };
  });
}
