// Reads a migration or a pg_dump as the statements that build the schema.
import * as problems from "../diagnostics/catalogue/sql.ts";
import type { Source, Span } from "../syntax/source.ts";
import { SqlMistake } from "./model.ts";
import { isWord, nextToken, type Token } from "./tokens.ts";

export interface Statement extends Span {
  text: string;
  /** Its first few tokens in lower case, such as `create extension if not exists`. */
  opening: string;
}

/** Where the way back begins, for goose, sql-migrate, dbmate and tern, and where it ends if it was written first. */
const toolMarkers = {
  down: /^--\s*(?:\+goose\s+down|\+migrate\s+down|migrate:down)\b|^---- create above \/ drop below ----/i,
  up: /^--\s*(?:\+goose\s+up|\+migrate\s+up|migrate:up)\b/i,
};
/** node-pg-migrate's could be anyone's comments, so they count only in a file that has its up marker. */
const wordMarkers = { down: /^--[ \t-]*down\s+migration/i, up: /^--[ \t-]*up\s+migration/i };

/** Tells whether what follows a comment of this script is in a down section. */
function sectionsOf(script: string): (comment: Token, isDown: boolean) => boolean {
  const hasWords = script.split("\n").some((line) => wordMarkers.up.test(line.trimStart()));
  const markers = hasWords ? [toolMarkers, wordMarkers] : [toolMarkers];
  return ({ text }, isDown) =>
    isDown ? !markers.some(({ up }) => up.test(text)) : markers.some(({ down }) => down.test(text));
}

const queryHeader = /^(?:--|\/\*)\s*name:\s*\w+\s+:\w+/;

/** How a token changes the nesting within which a semicolon ends nothing: rules' parentheses and BEGIN ATOMIC bodies. */
function nesting(token: Token, previous: Token | undefined, depth: number): number {
  if (token.text === "(" || (isWord(token, "atomic") && isWord(previous, "begin"))) return 1;
  // In `t.end` and `AS end`, a keyword is only a name.
  const isName = token.kind === "word" && (previous?.text === "." || isWord(previous, "as"));
  if (depth === 0 || isName) return 0;
  if (isWord(token, "case")) return 1;
  return token.text === ")" || isWord(token, "end") ? -1 : 0;
}

export function* statementsOf(source: Source): Generator<Statement> {
  const { text } = source;
  const isDownAfter = sectionsOf(text);
  let tokens: Token[] = [];
  let depth = 0;
  let isDown = false;
  let isQuery = false;
  let position = 0;

  function* finish(): Generator<Statement> {
    const [finished, wasQuery] = [tokens, isQuery];
    [tokens, depth, isQuery] = [[], 0, false];
    // sqlc lets one file hold both the schema and the queries.
    if (finished.length === 0 || (wasQuery && !/^(?:create|alter)$/i.test(finished[0]!.text))) return;
    const span = { start: finished[0]!.start, end: finished.at(-1)!.end };
    const opening = finished.slice(0, 6).map((token) => token.text.toLowerCase());
    const statement = { ...span, text: source.slice(span), opening: opening.join(" ") };
    if (opening[0] !== "copy" || !finished.some((token) => isWord(token, "stdin"))) return yield statement;

    const data = /\n([^]*?)(?:^\\\.[ \t]*$|$(?![^]))/my;
    data.lastIndex = text.indexOf("\n", position);
    const rows = data.exec(text)?.[1] ?? "";
    position = data.lastIndex || text.length;
    if (!isWord(finished.at(-1), "stdin")) throw new SqlMistake(problems.unreadableCopy(source.at(finished[0]!)));
    if (rows) yield { ...statement, text: copyAsInsert(text.slice(finished[0]!.end, finished.at(-2)!.start), rows) };
  }

  for (let token = nextToken(text, 0); token; token = nextToken(text, position)) {
    position = token.end;
    if (token.kind === "comment") {
      isDown = isDownAfter(token, isDown);
      if (isDown) yield* finish();
      isQuery ||= tokens.length === 0 && queryHeader.test(token.text);
    } else if (token.text === ";" && depth === 0) {
      yield* finish();
    } else if (!isDown && token.kind !== "meta") {
      depth += nesting(token, tokens.at(-1), depth);
      tokens.push(token);
    }
  }
  yield* finish();
}

/** A migration as it is applied. Run whole, it would undo itself. */
export function withoutDownSections(text: string): string {
  const isDownAfter = sectionsOf(text);
  let kept = "";
  let upStart = 0;
  let isDown = false;
  for (let token = nextToken(text, 0); token; token = nextToken(text, token.end)) {
    if (token.kind !== "comment" || isDownAfter(token, isDown) === isDown) continue;
    isDown = !isDown;
    if (isDown) kept += text.slice(upStart, token.start);
    else upStart = token.start;
  }
  return isDown ? kept : kept + text.slice(upStart);
}

/** PGlite waits for ever on `COPY ... FROM stdin`. COPY's escapes are those of an `E'...'` string, but for `\v`. */
function copyAsInsert(target: string, rows: string): string {
  const escape = (found: string) => (found === "\\v" ? "\v" : found === "'" ? "''" : found);
  const literal = (value: string) => (value === "\\N" ? "NULL" : `E'${value.replace(/\\.|'/g, escape)}'`);
  const tuples = rows
    .replace(/\n$/, "")
    .split("\n")
    .map((row) => `(${row.split("\t").map(literal).join()})`);
  return `INSERT INTO ${target} OVERRIDING SYSTEM VALUE VALUES ${tuples.join()}`;
}
