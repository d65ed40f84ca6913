// A three-way merge of TypeScript in which formatting is not a change.
import { isDeepStrictEqual } from "node:util";
import { diff3Merge, diff3MergeRegions, LCS, type ILCSResult } from "node-diff3";
import { version } from "../project/package.ts";
import { piecesOf, type Piece } from "./pieces.ts";

export function hasConflictMarkers(text: string): boolean {
  return /^(?:<{7}|>{7})(?: |$)/m.test(text);
}

/** Applies to `yours` what changed between `base` and `theirs`. Changes that overlap get conflict markers. */
export function merge(yours: string, base: string, theirs: string): string {
  const [a, o, b] = [yours, base, theirs].map(piecesOf);
  return (a && o && b && mergePieces(a, o, b)) ?? mergeLines(yours, base, theirs);
}

function mergePieces(yours: Piece[], base: Piece[], theirs: Piece[]): string | undefined {
  const sources = { a: yours, o: formattedLike(yours, base), b: theirs };
  const merged = diff3MergeRegions(keysOf(yours), keysOf(base), keysOf(theirs)).flatMap((region) =>
    region.stable
      ? part(sources[region.buffer], region.bufferStart, region.bufferLength)
      : mergeRegion(
          part(yours, region.aStart, region.aLength),
          part(base, region.oStart, region.oLength),
          part(theirs, region.bStart, region.bLength),
        ),
  );
  const text = merged.map((item) => (typeof item === "string" ? item : item.text)).join("");
  const pieces = merged.filter((item) => typeof item !== "string");
  return hasConflictMarkers(text) || keepsItsMeaning(pieces, text) ? text : undefined;
}

/** A stretch that both sides changed. What cannot be settled piece by piece is merged by line, and comes as text. */
function mergeRegion(yours: Piece[], base: Piece[], theirs: Piece[]): (Piece | string)[] {
  if (isDeepStrictEqual(keysOf(yours), keysOf(theirs))) return yours;
  if (yours.length === base.length && theirs.length === base.length) {
    const chosen = base.map(({ key }, index) => {
      if (theirs[index]!.key === key) return yours[index];
      return yours[index]!.key === key ? theirs[index] : undefined;
    });
    if (chosen.every((piece) => piece !== undefined)) return chosen;
  }
  return [mergeLines(textOf(formattedLike(base, yours)), textOf(base), textOf(theirs))];
}

/** The pieces, each with the model's text if the model has it too. */
function formattedLike(model: Piece[], pieces: Piece[]): Piece[] {
  const result = [...pieces];
  for (let match: ILCSResult | null = LCS(keysOf(pieces), keysOf(model)); match?.chain; match = match.chain) {
    result[match.buffer1index] = model[match.buffer2index]!;
  }
  return result;
}

/** Where a style without semicolons meets one with them, two statements can run together. */
function keepsItsMeaning(pieces: Piece[], text: string): boolean {
  const found = new Set(keysOf(piecesOf(text) ?? []));
  return found.size > 0 && pieces.every(({ key }) => found.has(key));
}

function mergeLines(yours: string, base: string, theirs: string): string {
  return diff3Merge(linesOf(yours), linesOf(base), linesOf(theirs))
    .flatMap(({ ok, conflict }) =>
      conflict ? ["<<<<<<< your copy", ...conflict.a, "=======", ...conflict.b, `>>>>>>> af ${version}`] : ok,
    )
    .map((line) => `${line}\n`)
    .join("");
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

function part(pieces: Piece[], start: number, length: number): Piece[] {
  return pieces.slice(start, start + length);
}

function keysOf(pieces: Piece[]): string[] {
  return pieces.map(({ key }) => key);
}

function textOf(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join("");
}
