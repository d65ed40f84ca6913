/** The last place at or before `end`, and after `start`, where a cut leaves every character whole. */
export function cutPoint(text: string, start: number, end: number): number {
  if (end >= text.length) return text.length;
  const { index } = new Intl.Segmenter().segment(text.slice(start, end + 2)).containing(end - start)!;
  if (index > 0) return start + index;
  // One cluster fills the whole span, so settle for whole code points.
  const insidePair = text.codePointAt(end - 1)! > 0xffff;
  if (!insidePair) return end;
  return end - 1 > start ? end - 1 : end + 1;
}

/** Pieces of up to `size` characters, which end at a line break wherever they hold one. */
export function chunksOf(text: string, size: number): string[] {
  const chunks: string[] = [];
  for (let start = 0, end; start < text.length; start = end) {
    const lines = start + size < text.length ? text.slice(start, start + size).lastIndexOf("\n") + 1 : 0;
    end = lines > 0 ? start + lines : cutPoint(text, start, start + size);
    chunks.push(text.slice(start, end));
  }
  return chunks;
}
