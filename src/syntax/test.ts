// The lines of a `.test` section. Each directive may go on over the indented lines below it.
import type { Json } from "../../runtime/tool/json.ts";
import * as problems from "../diagnostics/catalogue/tests.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import type { Directive, Line, Section } from "./ast.ts";
import { limits } from "./limits.ts";
import { unescapeLine } from "./lines.ts";
import type { Source, Word } from "./source.ts";
import { restOf, trimmed, wordAt, wordsOf } from "./words.ts";

export interface Value extends Word {
  value: Json;
}

/** A section's directives, each with an argument that includes the lines that continue it. */
export function testDirectives({ lines, directives, source }: Section, report: Report): Directive[] {
  const accepted = new Set(directives);
  return lines.flatMap((line, index) => {
    if (line.kind !== "directive" || !accepted.has(line)) return [];
    let text = source.slice({ start: line.keyword.end, end: line.end });
    for (let next = index + 1; next < lines.length; next++) {
      const below = lines[next]!;
      if (!continues(below, source)) {
        const isLoose = below.kind === "text" && lines[next - 1]!.kind !== "blank" && takesText(line.name);
        if (isLoose) report(problems.looseText(source.at(below), line.name));
        break;
      }
      // A comment becomes spaces, so an offset in the argument is still an offset in the file.
      text += below.kind === "comment" ? " ".repeat(below.end - below.start + 1) : `\n${source.slice(below)}`;
    }
    return { ...line, argument: trimmed(wordAt(line.keyword.end, text)) };
  });
}

function continues(line: Line, source: Source): boolean {
  return line.kind === "text" ? /^[\s}\]]/.test(source.slice(line)) : line.kind === "blank" || line.kind === "comment";
}

function takesText(directive: string): boolean {
  return ["message", "input", "stub", "fail", "deny"].includes(directive);
}

/** An argument's first word, and the rest. */
export function splitFirst(argument: Word): [first: Word, rest: Word] {
  const first = wordAt(argument.start, /^\S*/.exec(argument.text)![0]);
  return [first, restOf(argument, first.end)];
}

/** Words, where a string or a regular expression counts as one whatever it holds. */
export function tokensOf(argument: Word): Word[] {
  return wordsOf(argument, /\/(?:[^/\\\n]|\\.)+\/\S*|(?:"(?:[^"\\\n]|\\.)*"?|[^\s"])+/g);
}

/** Text as written, less the indentation of its further lines. One JSON string stands for exactly what it holds. */
export function textOf({ text }: Word): string {
  const exact = text.startsWith('"') ? tryJson(text) : undefined;
  if (typeof exact === "string") return exact;
  const [first, ...rest] = text.split("\n").map((line) => unescapeLine(line).trimEnd());
  const margin = rest.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return [first, ...rest.map((line) => line.slice(margin))].join("\n").replace(/\n{3,}/g, "\n\n");
}

function tryJson(text: string): Json | SyntaxError {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    return error as SyntaxError;
  }
}

export function parseJsonValue(word: Word, source: Source, report: Report): Value | undefined {
  const value = tryJson(word.text);
  if (!(value instanceof SyntaxError) && isShallow(value, limits.nesting)) return { ...word, value };
  report(problems.badValue(source.at(word), ...explain(word.text, value)));
  return undefined;
}

function isShallow(value: Json, room: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return room > 0 && Object.values(value).every((part) => isShallow(part, room - 1));
}

function explain(text: string, parsed: Json | SyntaxError): [reason: string, meant?: string] {
  if (!(parsed instanceof SyntaxError)) return [`it nests more than ${limits.nesting} deep`];
  if (text === "") return ["it is missing"];
  if (text.startsWith("=")) return ["no `=` goes before it", text.slice(1).trim()];
  if (/^["[{]/.test(text)) return [parsed.message];
  return ["text goes in double quotes", JSON.stringify(text.replace(/^'(.*)'$/s, "$1"))];
}

/** JSON, or plain text where nothing suggests that JSON was meant. */
export function parseValue(word: Word, source: Source, report: Report): Value | undefined {
  const isText = /^[^"'[{=]/.test(word.text) && tryJson(word.text) instanceof SyntaxError;
  return isText ? { ...word, value: textOf(word) } : parseJsonValue(word, source, report);
}

/** Evens out the spaces between a directive's words, leaving text and strings as they are. */
export function formatTestArgument(name: string, argument: Word): string {
  const isNamed = ["input", "caller", "stub", "fail", "deny"].includes(name);
  const parts = name === "expect" ? tokensOf(argument) : isNamed ? splitFirst(argument) : [argument];
  return parts.flatMap(({ text }) => text || []).join(" ");
}
