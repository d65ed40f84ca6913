import { isUuid, lostNumber } from "../tool/index.ts";

/** Turns Postgres's text for a type into a JSON-ready value and back. Both directions throw on what does not fit. */
export interface Codec {
  decode(text: string): unknown;
  encode(value: unknown): string;
  readonly nullable?: boolean;
}

export function nullable(codec: Codec): Codec {
  return { decode: codec.decode, encode: codec.encode, nullable: true };
}

export function refuse(problem: string): never {
  throw new RangeError(problem);
}

const unchanged = (text: string) => text;

export function checkedText(value: unknown): string {
  if (typeof value !== "string") refuse("expected a string");
  if (value.includes("\0")) refuse("must not contain a NUL character");
  return /\p{Surrogate}/u.test(value) ? refuse("must be valid Unicode") : value;
}

function textThat(isValid: (text: string) => boolean, wanted: string): Codec {
  return {
    decode: unchanged,
    encode: (value) => (typeof value === "string" && isValid(value) ? value : refuse(`expected ${wanted}`)),
  };
}

/** Strings, enums, and every type that has no better JSON form than its own text. */
export const text: Codec = { decode: unchanged, encode: checkedText };

export const uuid = textThat(isUuid, "a UUID");

/** An argument cannot be NaN or Infinity, which would pass a check such as `amount > 0` and then spoil every sum. */
export const numeric = textThat(
  (value) => /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(value),
  'a decimal number in a string, such as "19.99"',
);

export const bool: Codec = {
  decode: (text) => text === "t",
  encode: (value) => (typeof value === "boolean" ? String(value) : refuse("expected true or false")),
};

function integer(min: number, max: number): Codec {
  return {
    decode(text) {
      const value = Number(text);
      if (Number.isSafeInteger(value)) return value;
      return refuse(`${text} does not fit a JavaScript integer; for ids beyond 2^53, set "int8": "string"`);
    },
    encode(value) {
      const fits = Number.isInteger(value) && (value as number) >= min && (value as number) <= max;
      return fits ? String(value) : refuse(`expected an integer from ${min} to ${max}`);
    },
  };
}

export const int2 = integer(-(2 ** 15), 2 ** 15 - 1);
export const int4 = integer(-(2 ** 31), 2 ** 31 - 1);
export const int8 = integer(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);

export const int8String = textThat(
  (value) => /^-?\d{1,19}$/.test(value) && BigInt.asIntN(64, BigInt(value)) === BigInt(value),
  "a 64-bit integer in a string",
);

export const float: Codec = {
  decode(text) {
    const value = Number(text);
    return Number.isFinite(value) ? value : refuse(`${text} has no JSON form; cast the column to text`);
  },
  encode: (value) => (Number.isFinite(value) ? String(value) : refuse("expected a finite number")),
};

export const json: Codec = {
  decode(text) {
    // `json_agg` can put an `int8` id in JSON, and it must not come out as its neighbour.
    const lost = lostNumber(text);
    if (lost)
      refuse(`${lost} does not fit a JavaScript number; make it a string in the JSON, or cast the column to text`);
    return JSON.parse(text);
  },
  encode: (value) => JSON.stringify(value) ?? refuse("expected a JSON value"),
};

/** Base64. */
export const bytea: Codec = {
  decode(text) {
    if (!text.startsWith("\\x")) refuse("bytea_output must be hex");
    let bytes = "";
    for (let at = 2; at < text.length; at += 2) bytes += String.fromCharCode(parseInt(text.slice(at, at + 2), 16));
    return btoa(bytes);
  },
  encode(value) {
    const isBase64 = typeof value === "string" && value.length % 4 === 0 && /^[a-z\d+/]*={0,2}$/i.test(value);
    if (!isBase64) refuse("expected base64");
    let hex = "\\x";
    for (const byte of atob(value)) hex += byte.charCodeAt(0).toString(16).padStart(2, "0");
    return hex;
  },
};

/** pgvector's `vector` and `halfvec`, whose text is a JSON list. */
export const vector: Codec = {
  decode: json.decode,
  encode: (value) =>
    Array.isArray(value) && value.every(Number.isFinite) ? `[${value.join()}]` : refuse("expected a list of numbers"),
};
