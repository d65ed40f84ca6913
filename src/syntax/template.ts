// Builds a prompt's tree from its lines, pairing block tags with their closers.
import { tooDeep } from "../diagnostics/catalogue/files.ts";
import * as problems from "../diagnostics/catalogue/prompts.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import {
  directiveNamed,
  type ConditionNode,
  type Line,
  type LoopNode,
  type Section,
  type TemplateNode,
  type TextNode,
} from "./ast.ts";
import { limits } from "./limits.ts";
import type { Source, Span, Word } from "./source.ts";
import { parseCondition, parseLoop, parseVariable, pathOf } from "./tags.ts";
import { awaitsCloser, tokenize, type Token } from "./tokens.ts";
import { wordAt } from "./words.ts";

type Block = ConditionNode | LoopNode;
type Closer = Extract<Token, { kind: "closer" }>;

const blockTagKinds = new Set<Token["kind"]>(["condition", "loop", "else", "closer"]);

/** Whether a line adds to what the prompt renders. Blank lines do only between two that do. */
export function isContent(line: Line): boolean {
  return line.kind === "text" || (line.kind === "directive" && line.name === "include");
}

export function parseTemplate(section: Section, report: Report): TemplateNode[] {
  const { lines, source } = section;
  const builder = new TreeBuilder(source, report, directiveNamed(section, "trim") !== undefined);
  const [first, last] = [lines.findIndex(isContent), lines.findLastIndex(isContent)];
  for (const [index, line] of lines.entries()) {
    const lineBreak = index < last ? "\n" : "";
    if (line.kind === "text" || (line.kind === "blank" && index > first && index < last)) {
      builder.addLine(tokenize(wordAt(line.start, source.slice(line)), source, report), lineBreak);
    } else if (line.kind === "directive" && line.name === "include" && line.argument.text) {
      builder.add({ kind: "include", title: line.argument });
      builder.add({ kind: "text", text: lineBreak });
    } else if (line.kind === "directive" && line.name === "cache") {
      builder.add({ kind: "cache", ...line.keyword });
    }
  }
  return builder.finish();
}

class TreeBuilder {
  readonly #source: Source;
  readonly #report: Report;
  readonly #trim: boolean;
  readonly #root: TemplateNode[] = [];
  readonly #open: Block[] = [];
  /** For each name, the blocks and literal tags that wait for its closer. The latest one gets it. */
  readonly #waiting = new Map<string, (Block | Token)[]>();
  readonly #blockNames = new Set<string>();
  /** Closers that nothing waited for, and literal tags that took one from inside a block of their name. */
  readonly #leftovers: Closer[] = [];
  readonly #takenBy = new Map<string, Span>();
  /** Blocks that were ended by an outer closer, whose own closer may still come. */
  readonly #cutShort = new Set<string>();
  readonly #almostBlocks = new Map<string, Span>();
  #abandoned = false;

  constructor(source: Source, report: Report, trim: boolean) {
    this.#source = source;
    this.#report = report;
    this.#trim = trim;
  }

  add(node: TemplateNode): void {
    const block = this.#open.at(-1);
    const body = block?.kind === "condition" && block.otherwise ? block.otherwise.body : block?.body;
    (body ?? this.#root).push(node);
  }

  addLine(tokens: Token[], lineBreak: string): void {
    const texts: TextNode[] = [];
    let blockTags = 0;
    let variables = 0;
    for (const token of [...tokens, { kind: "text" as const, text: lineBreak }]) {
      if (this.#abandoned) return;
      const text = this.#take(token);
      if (text !== undefined) {
        texts.push({ kind: "text", text });
        this.add(texts.at(-1)!);
      } else if (token.kind === "variable") variables++;
      else if (blockTagKinds.has(token.kind)) blockTags++;
    }
    if (this.#trim && blockTags > 0 && variables === 0 && texts.every(({ text }) => text.trim() === "")) {
      for (const node of texts) node.text = "";
    }
  }

  finish(): TemplateNode[] {
    if (this.#abandoned) return [];
    const strays = this.#leftovers.filter((closer) => !this.#blockNames.has(closer.name.text));
    for (const closer of this.#leftovers) {
      if (this.#blockNames.has(closer.name.text))
        this.#report(problems.unmatchedClose(this.#source.at(closer), closer.name.text));
    }
    for (const block of this.#open) if (block.path.steps.length > 0) this.#reportUnclosed(block, strays);
    return joinText(this.#root);
  }

  /** Acts on a token, or returns the text that it stands for. */
  #take(token: Token): string | undefined {
    switch (token.kind) {
      case "text":
        return token.text;
      case "closer":
        return this.#close(token) ? undefined : this.#source.slice(token);
      case "variable":
        return void this.add(parseVariable(token, this.#source, this.#report));
      case "condition":
        return void this.#begin(parseCondition(token, this.#source, this.#report));
      case "loop":
        return void this.#begin(parseLoop(token, this.#source, this.#report));
      case "else":
        return void this.#otherwise(token);
      case "opener":
        if (awaitsCloser(token, this.#source)) this.#wait(token.name, token);
        return undefined;
      case "almost-block":
        return void this.#almostBlocks.set(token.name, token);
      case "almost-else":
        if (this.#open.at(-1)?.kind === "condition")
          this.#report(problems.almostElse(this.#source.at(token), this.#source.slice(token)));
        return undefined;
    }
  }

  #wait(name: Word, waiter: Block | Token): void {
    if (!this.#waiting.get(name.text)?.push(waiter)) this.#waiting.set(name.text, [waiter]);
  }

  #begin(block: Block): void {
    this.add(block);
    this.#open.push(block);
    this.#wait(block.path, block);
    this.#blockNames.add(block.path.text);
    this.#abandoned = this.#open.length > limits.nesting;
    if (this.#abandoned) this.#report(tooDeep(this.#source.at(block), "blocks", limits.nesting));
  }

  #otherwise(tag: Span): void {
    const block = this.#open.at(-1);
    const at = this.#source.at(tag);
    if (block?.kind !== "condition") this.#report(problems.misplacedElse(at, block !== undefined));
    else if (block.otherwise) this.#report(problems.secondElse(at, this.#source.at(block.otherwise.tag)));
    else block.otherwise = { tag, body: [] };
  }

  /** Whether the closer ends a block. */
  #close(closer: Closer): boolean {
    const name = closer.name.text;
    const waiters = this.#waiting.get(name) ?? [];
    const waiter = waiters.at(-1);
    if (waiter?.kind === "opener") {
      waiters.pop();
      if (!closer.escaped && waiters.length > 0) this.#takenBy.set(name, waiter);
      return false;
    }
    if (closer.escaped) return false;
    if (!waiter) {
      this.#leaveOver(closer);
      return false;
    }
    for (let block = this.#open.pop()!; ; block = this.#open.pop()!) {
      const queue = this.#waiting.get(block.path.text)!;
      queue.splice(queue.lastIndexOf(block), 1);
      if (block === waiter) {
        block.close = pathOf(closer.name);
        return true;
      }
      this.#cutShort.add(block.path.text);
      this.#report(problems.mismatchedClose(this.#source.at(closer), name, block.path.text, this.#source.at(block)));
    }
  }

  #leaveOver(closer: Closer): void {
    const name = closer.name.text;
    if (this.#cutShort.delete(name)) return;
    const almost = this.#almostBlocks.get(name);
    if (almost) this.#report(problems.almostBlock(this.#source.at(almost), name, this.#source.at(closer)));
    else this.#leftovers.push(closer);
    this.#almostBlocks.delete(name);
  }

  #reportUnclosed(block: Block, strays: Closer[]): void {
    const name = block.path.text;
    const later = strays.filter((closer) => closer.start > block.start);
    const nearName = closest(name, new Set(later.map((closer) => closer.name.text)));
    const near = later.find((closer) => closer.name.text === nearName);
    const taker = this.#takenBy.get(name);
    const clues = { misspelled: near && this.#source.at(near), takenBy: taker && this.#source.at(taker) };
    this.#report(problems.unclosedBlock(this.#source.at(block), name, clues));
  }
}

/** Merges neighbouring text and drops what is empty. */
function joinText(nodes: TemplateNode[]): TemplateNode[] {
  const joined: TemplateNode[] = [];
  for (const node of nodes) {
    const previous = joined.at(-1);
    if (node.kind === "text" && previous?.kind === "text") previous.text += node.text;
    else if (node.kind !== "text" || node.text) joined.push(node);
    if (node.kind === "condition" || node.kind === "loop") node.body = joinText(node.body);
    if (node.kind === "condition" && node.otherwise) node.otherwise.body = joinText(node.otherwise.body);
  }
  return joined;
}
