import { distance } from "fastest-levenshtein";

// These keep the work for one diagnostic bounded, however long the names and however many.
const maxLength = 200;
const maxCandidates = 1000;

/** The candidate that `word` most likely misspells. Longer words may be further off. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > maxLength) return undefined;
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(word.length / 3)) + 1;
  let tried = 0;
  for (const candidate of candidates) {
    if (++tried > maxCandidates) break;
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const found = typoDistance(wanted, candidate.toLowerCase());
    if (found < bestDistance) [best, bestDistance] = [candidate, found];
  }
  return best;
}

/** Edit distance in which two swapped letters count as one slip. */
export function typoDistance(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && a.length === b.length && [...a].sort().join("") === [...b].sort().join("") ? 1 : edits;
}

/** A hint that offers `suggestion` as the fix, or else gives general advice. */
export function didYouMean(suggestion: string | undefined, otherwise: string): { hint: string; fix?: string } {
  return suggestion === undefined ? { hint: otherwise } : { hint: `Did you mean \`${suggestion}\`?`, fix: suggestion };
}
