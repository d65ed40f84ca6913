// The tests that compiled decoders are built from.

/** How many objects and lists deep a decoded value may be. */
export const maxNesting = 128;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isInt(value: unknown): value is number {
  return Number.isSafeInteger(value);
}

export function isFloat(value: unknown): value is number {
  return Number.isFinite(value);
}

export function countKeys(value: object): number {
  let count = 0;
  // Unlike Object.keys, this allocates nothing.
  for (const _ in value) count++;
  return count;
}

/** A string's length in code points, which is how JSON Schema counts. */
export function codePoints(text: string): number {
  let count = 0;
  for (let index = 0; index < text.length; index += text.codePointAt(index)! > 0xffff ? 2 : 1) count++;
  return count;
}

export function hasLength(text: string, min: number, max = Infinity): boolean {
  // A code point is one or two code units, so most strings need no counting.
  if (text.length <= max && text.length >= min * 2 - 1) return true;
  const length = codePoints(text);
  return length >= min && length <= max;
}
