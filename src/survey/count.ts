// Turns candidates into sites, so that no site and no line is counted twice.
import { entry } from "../analysis/directory.ts";
import type { Candidate, Lines, Site } from "./site.ts";

/** The smaller of two overlapping sites keeps the lines they share, as a prompt does inside a loop. */
export function countSites(candidates: readonly Candidate[]): Site[] {
  const taken = new Map<string, Set<number>>();
  const sites: Site[] = [];
  for (const { kind, name, ranges } of distinct(candidates).sort((a, b) => sizeOf(a) - sizeOf(b))) {
    const lines = ranges.reduce(
      (sum, range) =>
        sum +
        take(
          range,
          entry(taken, range.file, () => new Set()),
        ),
      0,
    );
    sites.push({ kind, name, file: ranges[0]!.file, line: ranges[0]!.first, lines });
  }
  return sites.sort((a, b) => b.lines - a.lines || a.file.localeCompare(b.file, "en") || a.line - b.line);
}

/** Two calls can lead to one loop, and two uses to one schema. */
function distinct(candidates: readonly Candidate[]): Candidate[] {
  const keyOf = ({ kind, name, ranges }: Candidate) => JSON.stringify([kind, kind === "output" || name, ranges[0]]);
  return [...new Map(candidates.map((candidate) => [keyOf(candidate), candidate])).values()];
}

function sizeOf({ ranges }: Candidate): number {
  return ranges.reduce((sum, { first, last }) => sum + last - first + 1, 0);
}

/** Marks the lines as taken, and gives how many were free. */
function take({ first, last }: Lines, taken: Set<number>): number {
  const before = taken.size;
  for (let line = first; line <= last; line++) taken.add(line);
  return taken.size - before;
}
