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

/** Whether `text` is meant as a type, rightly written or not. */
export function looksLikeType(text: string): boolean {
  if (
    typeNames.includes(text) ||
    text === "enum" ||
    /^\[(?:[\d.-]*\.\.[\d.-]*)?\]\S|^\w+(?:\(.*\))?(?:\[\])+$/.test(text)
  )
    return true;
  const called = /^(\w+)\((?!s\))/.exec(text)?.[1]?.toLowerCase();
  return called !== undefined && [...typeNames, ...typesWithArguments].some((name) => typoDistance(called, name) <= 1);
}

/** Whether what follows a first word would read as a whole description without it. */
export function standsAlone(rest: string): boolean {
  return !/^\s*\p{Ll}/u.test(rest);
}

export function warnIfProse(type: Word, description: Word, source: Source, report: Report): void {
  if ((type.text === "any" || type.text === "object") && !standsAlone(description.text)) {
    report(problems.typeOrProse(source.at(type), type.text));
  }
}

export function checkUntypedDescription(description: Word, source: Source, report: Report): void {
  const first = /^[a-z]\w*(?=[?:,]?(?:\s|$))/i.exec(description.text)?.[0];
  if (!first) return;
  const meant = typeMeantBy(first, description.text.slice(first.length).replace(/^[?:,]/, ""));
  if (meant) report(problems.misspelledType(source.at(wordAt(description.start, first)), first, meant));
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
