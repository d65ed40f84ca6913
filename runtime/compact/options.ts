/** Throws unless each of the counts is a whole number of at least `least`. */
export function checkCounts(owner: string, least: number, counts: Record<string, number>): void {
  for (const [name, count] of Object.entries(counts)) {
    if (Number.isInteger(count) && count >= least) continue;
    throw new RangeError(`${owner}: ${name} must be a whole number of ${least} or more, not ${count}`);
  }
}
