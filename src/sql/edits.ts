import type { Span } from "../syntax/source.ts";

export interface Edit extends Span {
  text: string;
}

/** A text after replacements, which can say where each of its characters came from. */
export class Rewritten {
  readonly text: string;
  readonly #edits: Edit[];

  constructor(original: string, edits: Edit[]) {
    this.#edits = edits.toSorted((a, b) => a.start - b.start);
    let [text, copied] = ["", 0];
    for (const edit of this.#edits) {
      text += original.slice(copied, edit.start) + edit.text;
      copied = edit.end;
    }
    this.text = text + original.slice(copied);
  }

  originalOffset(offset: number): number {
    let growth = 0;
    for (const { start, end, text } of this.#edits) {
      if (offset < start + growth) break;
      if (offset < start + growth + text.length) return start;
      growth += text.length - (end - start);
    }
    return offset - growth;
  }
}
