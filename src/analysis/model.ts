// The checked model: what emitters, the language server and other tools read.
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { IncludeNode, Section, SyntaxFile } from "../syntax/ast.ts";
import type { Location } from "../syntax/source.ts";
import type { Address } from "./address.ts";
import type { QueryLink } from "./query-link.ts";
import type { RouteInputs } from "./route-inputs.ts";
import type { RouteResponse } from "./route-response.ts";
import type { FileRoutes } from "./route.ts";
import type { EnumShape, NamedType, ObjectShape } from "./shape.ts";
import type { FileSql } from "./sql-tools.ts";
import type { Test } from "./test-model.ts";
import type { Variable } from "./variables.ts";

export interface CheckedFile {
  syntax: SyntaxFile;
  declarations: Declaration[];
  tests: Test[];
  sql: FileSql;
  routes: FileRoutes | undefined;
  /** From parsing and analysis, in source order. */
  diagnostics: Diagnostic[];
}

export type Declaration = Prompt | Tool | Output | TypeDeclaration | Agent | Route;

interface Declared<Names extends string> {
  section: Section;
  /** As written. */
  name: string;
  location: Location;
  /** What the generated module exports for it. */
  exports: Record<Names, string>;
}

export interface Prompt extends Declared<"class" | "input"> {
  kind: "prompt";
  input: ObjectShape;
  /** The input as a tree, with every place that names each variable. */
  variables: Variable;
  includes: Map<IncludeNode, Prompt>;
  hasCacheBreakpoint: boolean;
}

/** An enum that the generated module exports as a union and a list of values. */
export interface ExportedEnum {
  shape: EnumShape;
  location: Location;
  exports: Record<"type" | "values", string>;
}

export interface Tool extends Declared<"definition" | "args"> {
  kind: "tool";
  description: string;
  shape: ObjectShape;
  enums: ExportedEnum[];
  maxBytes: number | undefined;
  needsApproval: boolean;
  /** Its query, if it is written in SQL. */
  link: QueryLink | undefined;
}

export interface Output extends Declared<"definition" | "type"> {
  kind: "output";
  description: string;
  shape: ObjectShape;
  enums: ExportedEnum[];
}

export interface TypeDeclaration extends Declared<"type"> {
  kind: "type";
  type: NamedType;
  enums: ExportedEnum[];
}

/** `key` names its implementation in the agent's `tools` option. */
export type AgentTool = { key: string } & (
  | { kind: "tool"; tool: Tool }
  | { kind: "subagent"; name: string; description: string }
  /** The agent's `messenger` runs it. */
  | { kind: "builtin" }
);

export interface Agent extends Declared<"class" | "options" | "tools"> {
  kind: "agent";
  description: string;
  system: Prompt | undefined;
  user: Prompt | undefined;
  tools: AgentTool[];
  output: Output | undefined;
  maxTurns: number | undefined;
  maxToolCalls: number | undefined;
  serve: (Address & { exports: Record<"class", string> }) | undefined;
}

/** Its `name` is its method and path. It exports nothing of its own: a file's routes are one class. */
export interface Route extends Declared<never>, RouteInputs, RouteResponse {
  kind: "route";
  description: string;
  address: Address;
  /** Undefined, and there are no `args`, when the query was not found or is not typed. */
  link: QueryLink | undefined;
  isPublic: boolean;
  maxBytes: number | undefined;
}
