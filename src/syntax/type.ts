// The types of `.param` and `.field` lines.
import * as problems from "../diagnostics/catalogue/fields.ts";
import { tooDeep } from "../diagnostics/catalogue/files.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Range, Scalar, TypeSyntax } from "./ast.ts";
import { limits } from "./limits.ts";
import type { Source, Word } from "./source.ts";
import { namesOf, parseLiteral, trimmed, wordAt, wordsOf } from "./words.ts";

export const scalars: ReadonlyMap<string, Scalar> = new Map([
  ["string", "string"],
  ["int", "int"],
  ["float", "float"],
  ["float32", "float"],
  ["float64", "float"],
  ["bool", "bool"],
]);

/** Types that stand alone, and those that need parentheses. */
export const plainTypes = [...scalars.keys(), "object", "any"];
export const typesWithArguments = ["enum", "type", "oneof"];

/** What `string(...)` takes, and JSON Schema's name for each. */
export const stringFormats: ReadonlyMap<string, string> = new Map([
  ["email", "email"],
  ["uuid", "uuid"],
  ["uri", "uri"],
  ["date", "date"],
  ["datetime", "date-time"],
]);

/** TypeScript's and JSON Schema's names for our types. */
export const foreignTypes: ReadonlyMap<string, string> = new Map([
  ["number", "float"],
  ["integer", "int"],
  ["boolean", "bool"],
]);

/** What someone who wrote `text` for one of the `known` types most likely meant. */
export function suggestType(text: string, known: Iterable<string>): string | undefined {
  const [, element, brackets] = /^([^[\]]+)((?:\[\])+)$/.exec(text) ?? [];
  if (/^\w+=./.test(text)) return text.replace("=", " = ");
  if (element) return brackets + (suggestType(element, known) ?? element);
  return foreignTypes.get(text.toLowerCase()) ?? closest(text, known);
}

const quoted = String.raw`"(?:[^"\\]|\\.)*"`;
const regularExpression = String.raw`/(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\])+/`;
const typeWord = new RegExp(
  String.raw`^(?:[^\s(]*?string\((?:${regularExpression}|[^)/])*\)|[^\s(]*\((?:${quoted}|[^)"])*\))?\S*`,
);
// These take an unclosed quote or pattern to the end, since trying again from each later one would be quadratic.
const listItem = /(?:"(?:[^"\\]|\\.)*"?|[^,])+/g;
const constraint = /(?:\/(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\]?)*\/?|[^,])+/g;
const enumEntry = new RegExp(String.raw`^(${quoted}|[^"'“”‘’|(]+?)(?::(?:\s+|(?="))(.+))?$`, "s");

/** The start of `text` up to the first space outside parentheses. */
export function typeWordOf(text: Word): Word {
  return wordAt(text.start, typeWord.exec(text.text)![0]);
}

export function parseType(word: Word, source: Source, report: Report, depth = 0): TypeSyntax | undefined {
  const { start, end, text } = word;
  const plain = scalars.get(text);
  if (plain && depth <= limits.nesting) return { kind: plain, start, end };
  const at = source.at(word);
  if (depth > limits.nesting) return void report(tooDeep(at, "lists", limits.nesting));

  const list = /^\[([^\]]*)\](?=.)/.exec(text);
  if (list) {
    const range = list[1] ? parseRange(wordAt(start + 1, list[1]), "length", source, report) : {};
    const item = parseType(wordAt(start + list[0].length, text.slice(list[0].length)), source, report, depth + 1);
    return item && { kind: "array", item, ...range, start, end };
  }

  const [, name = text, inner] = /^(\w+)\((.*)\)$/s.exec(text) ?? [];
  const scalar = scalars.get(name);
  if (inner === undefined) {
    if (name === "any" || name === "object") return { kind: name, start, end };
    if (/^\w+\(/.test(text) && !text.includes(")")) return void report(problems.unclosedType(at));
    return void report(problems.unknownType(at, text, suggestType(text, plainTypes)));
  }

  const argument = trimmed(wordAt(start + name.length + 1, inner));
  if (scalar === "string") return { kind: "string", ...parseStringConstraints(argument, source, report), start, end };
  if (scalar === "int" || scalar === "float")
    return { kind: scalar, ...parseRange(argument, scalar, source, report), start, end };
  if (name === "enum") return { kind: "enum", values: parseEnumValues(argument, source, report), start, end };
  const names = namesOf(argument);
  if (name === "type" && names.length === 1) return { kind: "named", name: names[0]!, start, end };
  if (name === "oneof" && names.length > 1) return { kind: "union", names, start, end };
  if (name === "type" || name === "oneof") return void report(problems.wrongTypeCount(at, name));
  const meant = suggestType(name, ["string", "int", "float", ...typesWithArguments]);
  return void report(problems.unknownType(at, text, meant && `${meant}(${inner})`));
}

function parseRange(word: Word, of: "int" | "float" | "length", source: Source, report: Report): Range {
  const ends = /^(-?\d+(?:\.\d+)?)?\s*\.\.\s*(-?\d+(?:\.\d+)?)?$/.exec(word.text)?.slice(1) ?? [];
  const [min, max] = ends.map((end) => (end === undefined ? undefined : Number(end)));
  const given = [min, max].filter((end) => end !== undefined);
  const fits = (end: number) =>
    of === "float" ? Number.isFinite(end) : Number.isSafeInteger(end) && (of === "int" || end >= 0);
  if (given.length > 0 && given.every(fits) && (min ?? -Infinity) <= (max ?? Infinity)) return { min, max };
  report(problems.badRange(source.at(word), word.text, of));
  return {};
}

function parseStringConstraints(list: Word, source: Source, report: Report) {
  const found: Range & { format?: string | undefined; pattern?: string } = {};
  const seen = new Set<string>();
  for (const word of wordsOf(list, constraint).map(trimmed)) {
    const { text } = word;
    const kind = /^\/.+\/$/s.test(text) ? "pattern" : /^[\d.-]/.test(text) ? "length" : "format";
    if (seen.has(kind)) report(problems.repeatedConstraint(source.at(word), kind));
    seen.add(kind);
    if (kind === "length") Object.assign(found, parseRange(word, "length", source, report));
    else if (kind === "pattern") Object.assign(found, parsePattern(word, source, report));
    else if (stringFormats.has(text)) found.format = stringFormats.get(text);
    else
      report(
        problems.unknownFormat(source.at(word), text, [...stringFormats.keys()], closest(text, stringFormats.keys())),
      );
  }
  return found;
}

function parsePattern(word: Word, source: Source, report: Report): { pattern?: string } {
  try {
    return { pattern: new RegExp(word.text.slice(1, -1), "u").source };
  } catch (error) {
    report(problems.badPattern(source.at(word), (error as Error).message.replace(/^.*: /, "")));
    return {};
  }
}

function parseEnumValues(
  list: Word,
  source: Source,
  report: Report,
): { value: string; description?: string | undefined }[] {
  const entries = wordsOf(list, listItem)
    .map(trimmed)
    .filter((entry) => entry.text);
  if (entries.length === 0) report(problems.emptyEnum(source.at(list)));
  const values = new Map<string, string | undefined>();
  for (const entry of entries) {
    const [, written = "", description] = enumEntry.exec(entry.text) ?? [];
    const value = unquote(written);
    // A lone bare value with spaces in it is a list that lost its commas.
    const lostCommas = entries.length === 1 && value === written && /\s/.test(written);
    if (!written || value === undefined || lostCommas) report(problems.badEnumValue(source.at(entry), entry.text));
    else if (values.has(value)) report(problems.repeatedValue(source.at(entry), value));
    else values.set(value, description && (unquote(description) ?? description));
  }
  return Array.from(values, ([value, description]) => ({ value, description }));
}

function unquote(text: string): string | undefined {
  return text.startsWith('"') ? (parseLiteral(wordAt(0, text))?.value as string | undefined) : text.trim();
}
