// A file's syntax tree, walked once into lists that the detectors search by position.
import { visitorKeys, type Node, type Program } from "oxc-parser";
import { entry } from "../analysis/directory.ts";
import type { Source, Span } from "../syntax/source.ts";

export type NodeOf<Type extends Node["type"]> = Node & { type: Type };
type Child = Node | null | undefined;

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
    this.#visit(program, undefined, 0);
    for (const nodes of this.#byType.values()) nodes.sort((a, b) => a.start - b.start);
  }

  #visit(node: Child, parent: Node | undefined, depth: number): void {
    if (!node) return;
    if (parent) node.parent = parent;
    if (depth > maxDepth) {
      this.isTooDeep = true;
      return;
    }
    entry(this.#byType, node.type, () => []).push(node);
    for (const key of visitorKeys[node.type] ?? []) {
      const value = node[key as keyof Node] as unknown as Child | Child[];
      if (!Array.isArray(value)) this.#visit(value, node, depth + 1);
      else for (const child of value) this.#visit(child, node, depth + 1);
    }
  }

  /** The nodes of these types, each type in source order. */
  all<Type extends Node["type"]>(...types: Type[]): NodeOf<Type>[] {
    return joined(types.map((type) => this.#ofType(type)));
  }

  within<Type extends Node["type"]>(span: Span, ...types: Type[]): NodeOf<Type>[] {
    return joined(types.map((type) => inside(span, this.#ofType(type))));
  }

  #ofType<Type extends Node["type"]>(type: Type): NodeOf<Type>[] {
    return (this.#byType.get(type) ?? []) as NodeOf<Type>[];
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

/** Several times faster than `flat()`. */
function joined<Item>(lists: Item[][]): Item[] {
  return ([] as Item[]).concat(...lists);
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
