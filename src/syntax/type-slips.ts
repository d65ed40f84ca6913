// A field's type is optional, so a mistyped one would pass as the start of its description. This tells the two apart.
import * as problems from "../diagnostics/catalogue/fields.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { typoDistance } from "../diagnostics/suggest.ts";
import type { Source, Word } from "./source.ts";
import { foreignTypes, plainTypes, stringFormats, typesWithArguments } from "./type.ts";
import { wordAt } from "./words.ts";

const typeNames = [...plainTypes, ...foreignTypes.keys()];

const namesFromElsewhere: ReadonlyMap<string, string> = new Map([
  ...foreignTypes,
  ...Array.from(stringFormats.keys(), (format) => [format, `string(${format})`] as const),
  ["url", "string(uri)"],
  ["str", "string"],
  ["int32", "int"],
  ["int64", "int"],
  ["uint", "int"],
  ["double", "float"],
  ["array", "[]string"],
  ["list", "[]string"],
]);

const everydayWords = new Set(["an", "and", "in", "into", "many", "hint", "tool", "book", "flat", "strong"]);

const anyType = [...typeNames, "enum"].join("|");
const neverProse = "int|integer|float|float32|float64|bool|boolean";

const typeForms = [
  new RegExp(`^(?:${anyType})$`),
  // `[]x`, `[3]x` and `x[]`
  /^\[(?:\]\S|[\d.-]+\][\w[])|^\w+(?:\(.*\))?(?:\[\])+$/,
  // Other languages' notations: `[int]`, `List<string>`, `int|null`, `int=5`, `?int`, `enum{a,b}` and `"a"|"b"`
  new RegExp(String.raw`[[\]<|](?:${anyType})(?:[\]>|,]|$)|^(?:${anyType})[[{<|=]|^[?*](?:${anyType})$|^enum:`, "i"),
  /^["']\w+["']\|/,
  // `(int)` and `int,`
  new RegExp(String.raw`^\(?(?:${neverProse})[),.:;]+$`),
];

const number = String.raw`-?\d+(?:\.\d+)?`;
const range = String.raw`${number}\.\.(?:${number})?|\.\.${number}`;
const constraint = String.raw`(?:${range}|${[...stringFormats.keys()].join("|")})(?=[,)])|/[^)]*/\)`;

/** The rest of a type, where a space has cut it off: `int (1..5)`, `int 1..5` and `int ?`. */
const detachedEnd = new RegExp(String.raw`^(?:\((?:${constraint})|(?:${range}|\?)(?=\s|$))`);
/** A type that a space has kept from being read as one: `[] int`, `? int`, `optional int` and `type (address)`. */
const detachedStart = new RegExp(
  String.raw`^(?:\?(?=\s|$)|\[\](?=\s|$)|(?:optional|required) +(?:${neverProse})(?= +\p{Lu}|$)|(?:type|oneof) +\([\w-]+(?:, *[\w-]+)*\))`,
  "u",
);

/** Whether `text` is meant as a type, rightly written or not. */
export function looksLikeType(text: string): boolean {
  if (typeForms.some((form) => form.test(text))) return true;
  const called = /^(\w+)\((?!s\))/.exec(text)?.[1]?.toLowerCase();
  return called !== undefined && [...typeNames, ...typesWithArguments].some((name) => typoDistance(called, name) <= 1);
}

/** Whether what follows a first word would read as a whole description without it. */
export function standsAlone(rest: string): boolean {
  return !/^\s*\p{Ll}/u.test(rest);
}

export function checkTypedDescription(type: Word, description: Word, source: Source, report: Report): void {
  if (type.text !== "enum") reportDetached(detachedEnd, description, source, report);
  if ((type.text === "any" || type.text === "object") && !standsAlone(description.text)) {
    report(problems.typeOrProse(source.at(type), type.text));
  }
}

export function checkUntypedDescription(description: Word, source: Source, report: Report): void {
  if (reportDetached(detachedStart, description, source, report)) return;
  const first = /^[a-z]\w*(?=[?:,]?(?:\s|$))/i.exec(description.text)?.[0];
  if (!first) return;
  const meant = typeMeantBy(first, description.text.slice(first.length).replace(/^[?:,]/, ""));
  if (meant) report(problems.misspelledType(source.at(wordAt(description.start, first)), first, meant));
}

function reportDetached(pattern: RegExp, description: Word, source: Source, report: Report): boolean {
  const piece = pattern.exec(description.text)?.[0];
  if (piece) report(problems.detachedType(source.at(wordAt(description.start, piece))));
  return piece !== undefined;
}

function typeMeantBy(word: string, rest: string): string | undefined {
  const lower = word.toLowerCase();
  if (word !== lower) {
    // "Any notes" and "Number of items" are prose; "Int How many" is not.
    if (/^(?:int|bool|float|integer|boolean)$/.test(lower)) return foreignTypes.get(lower) ?? lower;
    return typeNames.includes(lower) && /^\s*(?:$|\p{Lu}\P{Lu})/u.test(rest)
      ? (foreignTypes.get(lower) ?? lower)
      : undefined;
  }
  if (everydayWords.has(word)) return undefined;
  if (namesFromElsewhere.has(word)) return standsAlone(rest) ? namesFromElsewhere.get(word) : undefined;
  const near = typeNames.find((name) => typoDistance(word, name) <= 1);
  if (!near || (word.length < 5 && !standsAlone(rest)) || word === `${near}s`) return undefined;
  return foreignTypes.get(near) ?? near;
}
