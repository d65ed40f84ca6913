import { basename } from "node:path";

/** A range of a source's text, in UTF-16 code units. */
export interface Span {
  start: number;
  end: number;
}

/** A piece of a source, with its text. */
export interface Word extends Span {
  text: string;
}

export interface Location extends Span {
  source: Source;
}

/** Zero-based, in UTF-16 code units, as the language server protocol counts. */
export interface Position {
  line: number;
  character: number;
}

/** Text without its BOM and with `\n` line ends, which leaves every line and column where an editor has it. */
export function normalised(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

export class Source {
  readonly path: string;
  readonly text: string;
  #lineStarts: number[] | undefined;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = normalised(text);
  }

  /** The file's name, without its folder. */
  get name(): string {
    return basename(this.path);
  }

  at(span: Span): Location {
    return { source: this, start: span.start, end: span.end };
  }

  slice(span: Span): string {
    return this.text.slice(span.start, span.end);
  }

  position(offset: number): Position {
    const starts = this.#starts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low, character: offset - starts[low]! };
  }

  offset({ line, character }: Position): number {
    const { start, end } = this.line(line);
    return Math.min(start + character, end);
  }

  /** The span of a zero-based line, without its line break. */
  line(index: number): Span {
    const starts = this.#starts();
    return { start: starts[index] ?? this.text.length, end: (starts[index + 1] ?? this.text.length + 1) - 1 };
  }

  #starts(): number[] {
    return (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
  }
}
