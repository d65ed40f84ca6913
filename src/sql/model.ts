// What typing takes and gives. All of it is plain data, so it can be cached and can cross to a worker thread.
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Span } from "../syntax/source.ts";

export const commands = [
  "one",
  "many",
  "exec",
  "execrows",
  "execresult",
  "copyfrom",
  "batchexec",
  "batchmany",
  "batchone",
] as const;

export type Command = (typeof commands)[number];

/** A domain is its base type. */
export type SqlType =
  /** `name` is Postgres's own, such as `int4`. */
  | { kind: "scalar"; name: string; maxLength?: number }
  | { kind: "enum"; name: string; values: string[] }
  | { kind: "array"; item: SqlType; nullableItems: boolean; dimensions: number; delimiter: string }
  | { kind: "composite"; name: string; fields: SqlField[] }
  /** The columns of `sqlc.embed(table)`. */
  | { kind: "embed"; fields: SqlField[] };

/** A parameter or a column. */
export interface SqlField {
  name: string;
  type: SqlType;
  nullable: boolean;
}

export interface QueryText {
  command: Command;
  /** As the user wrote it, with its comments and macros. */
  text: string;
}

/** Under one schema, queries with the same key have the same types. */
export function queryKey({ command, text }: QueryText): string {
  return `${command} ${text}`;
}

export interface TypedQuery {
  /** What Postgres runs: macros are `$n`, and `*` is spelled out. */
  text: string;
  /** In the order of `$1`, `$2` and so on. */
  params: SqlField[];
  columns: SqlField[];
  /** Whether it changes rows, other than through a function. */
  writes: boolean;
}

/** A diagnostic whose span is within the text that was typed. */
export type SqlProblem = Omit<Diagnostic, "location" | "related"> & Span;

export type QueryTyping = { typed: TypedQuery } | { problem: SqlProblem };

export interface SqlFile {
  path: string;
  text: string;
}

/** A table or view, for completion. Types are as Postgres prints them. */
export interface TableSummary {
  schema: string;
  name: string;
  columns: { name: string; type: string; nullable: boolean }[];
}

export interface TypingJob {
  /** Migrations, in order. */
  schema: SqlFile[];
  queries: QueryText[];
}

export type TypingResult =
  /** `queries` is in the job's order. */
  | { tables: TableSummary[]; queries: QueryTyping[] }
  /** A migration failed. `file` is its index in the job. */
  | { file: number; problem: SqlProblem };

export function toProblem({ code, severity, message, hint, fix, location }: Diagnostic): SqlProblem {
  return { code, severity, message, hint, fix, start: location.start, end: location.end };
}

/** Carries the first mistake out of a query or migration. */
export class SqlMistake extends Error {
  readonly diagnostic: Diagnostic;

  constructor(diagnostic: Diagnostic) {
    super(diagnostic.message);
    this.diagnostic = diagnostic;
  }
}
