// Arrays and composite types, whose text holds the text of their members.
import { isObject } from "../tool/index.ts";
import { json, refuse, type Codec } from "./codec.ts";
import type { SqlText } from "./db.ts";

/** A name and a codec. Lists of them are in Postgres's order, which an object would not keep for a name like `2030`. */
export type Member = readonly [name: string, codec: Codec];

export function decodeValue(codec: Codec, text: SqlText): unknown {
  if (text !== null) return codec.decode(text);
  return codec.nullable ? null : refuse("found NULL, which its type does not allow");
}

export function encodeValue(codec: Codec, value: unknown): SqlText {
  if (value != null) return codec.encode(value);
  if (codec.nullable) return null;
  return value === null && codec === json ? "null" : refuse("is required");
}

const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** The text of the quoted member that opens at `start`, and where it ends. Composites double their quotes. */
function unquote(text: string, start: number): [member: string, end: number] {
  let member = "";
  let from = start + 1;
  for (let at = from; at < text.length; at++) {
    const isEscape = text[at] === "\\" || (text[at] === '"' && text[at + 1] === '"');
    if (!isEscape && text[at] !== '"') continue;
    member += text.slice(from, at);
    if (!isEscape) return [member, at + 1];
    from = ++at;
  }
  return refuse("found an unclosed quote");
}

/** The members between the outer brackets. A nested array is left as its text. */
function split(text: string, nullText: string, delimiter: string): SqlText[] {
  const members: SqlText[] = [];
  for (let at = 1; at < text.length; at++) {
    const start = at;
    if (text[at] === '"') {
      const [member, end] = unquote(text, at);
      members.push(member);
      at = end;
      continue;
    }
    for (let depth = 0; at < text.length - 1 && (depth > 0 || text[at] !== delimiter); at++) {
      if (text[at] === '"') at = unquote(text, at)[1] - 1;
      else if (nullText && text[at] === "{") depth++;
      else if (nullText && text[at] === "}") depth--;
    }
    const member = text.slice(start, at);
    members.push(member === nullText ? null : member);
  }
  return members;
}

export function array(item: Codec, { dimensions = 1, delimiter = "," } = {}): Codec {
  const isInnermost = dimensions === 1;
  const inner = isInnermost ? item : array(item, { dimensions: dimensions - 1, delimiter });
  return {
    decode(text) {
      // An array whose first index is not 1 starts with its bounds, as in `[0:1]={a,b}`.
      const braced = text[0] === "[" ? text.slice(text.indexOf("=") + 1) : text;
      if (braced === "{}") return [];
      if (braced[0] !== "{" || (braced[1] === "{") === isInnermost) refuse("found another number of dimensions");
      return split(braced, "NULL", delimiter).map((member) => decodeValue(inner, member));
    },
    encode(value) {
      if (!Array.isArray(value)) refuse("expected a list");
      const members = Array.from(value, (member) => {
        const text = encodeValue(inner, member);
        if (text === null) return "NULL";
        return isInnermost ? quote(text) : text;
      });
      return `{${members.join(delimiter)}}`;
    },
  };
}

export function composite(members: readonly Member[]): Codec {
  return {
    decode(text) {
      const texts = members.length === 0 ? [] : split(text, "", ",");
      if (texts.length !== members.length) refuse(`expected ${members.length} fields, found ${texts.length}`);
      return Object.fromEntries(members.map(([name, codec], index) => [name, decodeValue(codec, texts[index]!)]));
    },
    encode(value) {
      if (!isObject(value)) refuse("expected an object");
      const texts = members.map(([name, codec]) => encodeValue(codec, value[name]));
      return `(${texts.map((text) => (text === null ? "" : quote(text))).join()})`;
    },
  };
}
