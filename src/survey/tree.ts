// A file's syntax tree, walked once into lists that the detectors search by position.
import { visitorKeys, type Node, type Program } from "oxc-parser";
import { entry } from "../analysis/directory.ts";
import type { Source, Span } from "../syntax/source.ts";

export type NodeOf<Type extends Node["type"]> = Node & { type: Type };

/** Detectors look up and down from a node, so their work grows with the square of the depth. */
const maxDepth = 500;

export class Tree {
  readonly source: Source;
  /** The file's path from the surveyed folder. */
  readonly file: string;
  isTooDeep = false;
  readonly #byType = new Map<string, Node[]>();

  constructor(source: Source, file: string, program: Program) {
    this.source = source;
    this.file = file;
    this.#visit(program, 0);
    for (const nodes of this.#byType.values()) nodes.sort((a, b) => a.start - b.start);
  }

  #visit(node: Node, depth: number): void {
    if (depth > maxDepth) {
      this.isTooDeep = true;
      return;
    }
    entry(this.#byType, node.type, () => []).push(node);
    for (const key of visitorKeys[node.type] ?? []) {
      const value = node[key as keyof Node] as unknown as Node | (Node | null)[] | null | undefined;
      if (!value) continue;
      for (const child of Array.isArray(value) ? value : [value]) {
        if (!child) continue;
        child.parent = node;
        this.#visit(child, depth + 1);
      }
    }
  }

  /** The nodes of these types, each type in source order. */
  all<Type extends Node["type"]>(...types: Type[]): NodeOf<Type>[] {
    return types.flatMap((type) => (this.#byType.get(type) ?? []) as NodeOf<Type>[]);
  }

  within<Type extends Node["type"]>(span: Span, ...types: Type[]): NodeOf<Type>[] {
    return types.flatMap((type) => inside(span, (this.#byType.get(type) ?? []) as NodeOf<Type>[]));
  }

  /** Whether a name or a one-word string in the span matches. Comments and prose do not count. */
  mentions(span: Span, pattern: RegExp): boolean {
    return this.within(span, "Identifier", "Literal").some((node) => {
      const word = node.type === "Identifier" ? node.name : String(node.value);
      return !word.includes(" ") && pattern.test(word);
    });
  }

  text(span: Span): string {
    return this.source.slice(span);
  }
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** The part of a list, sorted by start, that lies in the span. */
export function inside<Item extends Span>(span: Span, sorted: readonly Item[]): Item[] {
  const items = sorted.slice(firstFrom(span.start, sorted), firstFrom(span.end, sorted));
  return items.filter(({ end }) => end <= span.end);
}

function firstFrom(offset: number, sorted: readonly Span[]): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle]!.start < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
