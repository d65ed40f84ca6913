import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SectionKind } from "./directives.ts";
import type { Source, Span, Word } from "./source.ts";

export interface SyntaxFile {
  source: Source;
  sections: Section[];
  diagnostics: Diagnostic[];
}

/** The first section of every file is the text above any header. It is a prompt if it has any text. */
export interface Section extends Span {
  kind: SectionKind;
  source: Source;
  header: Directive | undefined;
  /** The header's argument, or the file's name for the text above any header. */
  name: Word;
  /** Every line below the header, so that the formatter loses nothing. */
  lines: Line[];
  /** The directives that belong here, in order. */
  directives: Directive[];
  /** The prose of any section but a prompt. */
  description: string;
  fields: FieldSyntax[];
  template: TemplateNode[];
  /** The text below `.sql`, with its offsets intact. */
  sql: Word | undefined;
}

export type Line = Directive | (Span & { kind: "text" | "blank" | "comment" | "sql" | "invalid" });

export interface Directive extends Span {
  kind: "directive";
  name: string;
  /** The name with its dot. */
  keyword: Span;
  /** The rest of the line, trimmed. */
  argument: Word;
}

export type Scalar = "string" | "int" | "float" | "bool";

export interface Literal extends Span {
  value: string | number | boolean;
}

export interface Range {
  min?: number | undefined;
  max?: number | undefined;
}

export type TypeSyntax = Span &
  (
    | ({ kind: "string"; format?: string | undefined; pattern?: string | undefined } & Range)
    | ({ kind: "int" | "float" } & Range)
    | { kind: "bool" | "any" | "object" }
    | { kind: "enum"; values: { value: string; description?: string | undefined }[] }
    | ({ kind: "array"; item: TypeSyntax } & Range)
    | { kind: "named"; name: Word }
    | { kind: "union"; names: Word[] }
  );

/** A `.param` or `.field` line. */
export interface FieldSyntax {
  directive: Directive;
  /** The whole dotted name. */
  name: Word;
  path: FieldStep[];
  optional: boolean;
  type: TypeSyntax | undefined;
  default: Literal | undefined;
  description: Word;
}

export interface FieldStep extends Word {
  /** How many `[]` follow the name. */
  lists: number;
}

export type TemplateNode = TextNode | VariableNode | ConditionNode | LoopNode | IncludeNode | CacheNode;

export interface TextNode {
  kind: "text";
  text: string;
}

/** A dotted variable name. */
export interface Path extends Word {
  steps: Word[];
}

export interface Annotation extends Span {
  scalar: Scalar;
}

export interface VariableNode extends Span {
  kind: "variable";
  path: Path;
  type: Annotation | undefined;
}

export const operators = ["eq", "ne", "gt", "gte", "lt", "lte"] as const;
export type Operator = (typeof operators)[number];

export interface Comparison {
  operator: Operator;
  operatorSpan: Span;
  operand: Literal | Path;
}

/** A block's own span is that of its opening tag. */
interface Block extends Span {
  path: Path;
  body: TemplateNode[];
  /** The path in the closing tag. */
  close?: Path;
}

export interface ConditionNode extends Block {
  kind: "condition";
  type: Annotation | undefined;
  comparison: Comparison | undefined;
  otherwise?: { tag: Span; body: TemplateNode[] };
}

/** `[][]Item` is a list of depth 2 whose element is the name `Item`. */
export interface ListType extends Span {
  depth: number;
  element: { kind: "scalar"; scalar: Scalar } | { kind: "declared" | "name"; name: Word };
}

export interface LoopNode extends Block {
  kind: "loop";
  /** Missing only in a tag that has an error. */
  type: ListType | undefined;
  alias: Word | undefined;
}

export interface IncludeNode {
  kind: "include";
  title: Word;
}

export interface CacheNode extends Span {
  kind: "cache";
}

export function directiveNamed(section: Section, name: string): Directive | undefined {
  return section.directives.find((directive) => directive.name === name);
}

export function directivesNamed(section: Section, name: string): Directive[] {
  return section.directives.filter((directive) => directive.name === name);
}
