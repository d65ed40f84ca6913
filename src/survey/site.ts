// What a survey looks for, and what its detectors hand back.
import type { Node } from "oxc-parser";
import type { Span } from "../syntax/source.ts";

/** Each kind of site, in the order of the report, with what takes its place. */
export const kinds = {
  tool: { label: "tool schemas", replacement: ".tool" },
  output: { label: "structured outputs", replacement: ".output" },
  "retry-until-valid": { label: "retry-until-valid loops", replacement: ".returns + check" },
  "single-query": { label: "single-query handlers", replacement: ".route" },
  "read-check-write": { label: "read-check-write handlers", replacement: ".route + .empty" },
  prompt: { label: "long prompts", replacement: ".title" },
  "tool-loop": { label: "tool-calling loops", replacement: ".agent" },
  retry: { label: "model retries", replacement: "retry()" },
  fallback: { label: "model fallbacks", replacement: "fallback()" },
  usage: { label: "token-usage reads", replacement: "meter()" },
} as const;

export type Kind = keyof typeof kinds;

/** A site as a detector sees it, inside one file. */
export interface Match {
  kind: Kind;
  name: string;
  /** The code that would be replaced. The site starts at the first span. */
  spans: Span[];
  /** The name of a schema that is declared elsewhere, and would be replaced too. */
  schema?: Node | undefined;
}

/** Lines of one file, counting from 1, with both ends included. */
export interface Lines {
  file: string;
  first: number;
  last: number;
}

/** A match that has outlived its file's tree. */
export interface Candidate extends Pick<Match, "kind" | "name"> {
  ranges: Lines[];
  importedSchema?: string | undefined;
}

export interface Site {
  kind: Kind;
  name: string;
  file: string;
  line: number;
  /** The lines that count for this site and no other. */
  lines: number;
}
