import type { Literal } from "./ast.ts";
import type { Word } from "./source.ts";

export function wordAt(start: number, text: string): Word {
  return { text, start, end: start + text.length };
}

/** Each match of a global `pattern` in `whole`. By default, what stands between spaces. */
export function wordsOf(whole: Word, pattern = /\S+/g): Word[] {
  const words: Word[] = [];
  // matchAll would copy the pattern on every call.
  for (let match; (match = pattern.exec(whole.text));) {
    words.push(wordAt(whole.start + match.index, match[0]));
    if (match[0] === "") pattern.lastIndex++;
  }
  return words;
}

/** The names in a list such as `a, b`. */
export function namesOf(list: Word): Word[] {
  return wordsOf(list, /[^\s,]+/g);
}

export function trimmed(word: Word): Word {
  const text = word.text.trimStart();
  return wordAt(word.end - text.length, text.trimEnd());
}

/** What is left of `word` from a source offset on, trimmed. */
export function restOf(word: Word, offset: number): Word {
  return trimmed(wordAt(offset, word.text.slice(offset - word.start)));
}

/** A number, `true`, `false` or a double-quoted string, as JSON writes them. */
export function parseLiteral({ text, start, end }: Word): Literal | undefined {
  if (!/^["\d-]|^(?:true|false)$/.test(text)) return undefined;
  try {
    const value = JSON.parse(text.replaceAll("\t", "\\t")) as Literal["value"];
    return typeof value === "number" && !Number.isFinite(value) ? undefined : { value, start, end };
  } catch {
    return undefined;
  }
}
