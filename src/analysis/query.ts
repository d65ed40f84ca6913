// Queries with their types, whether they stand in a query file or under `.sql`.
import * as problems from "../diagnostics/catalogue/sql.ts";
import type { Diagnostic, Report } from "../diagnostics/diagnostic.ts";
import { queryKey, type QueryTyping, type SqlProblem, type TableSummary, type TypedQuery } from "../sql/model.ts";
import type { DeclaredQuery } from "../sql/query-file.ts";
import type { Source } from "../syntax/source.ts";
import { camelCase, isIdentifier, pascalCase } from "./names.ts";
import type { Int8Form } from "./sql-shape.ts";

/** A schema and the query files that run on it: agentflow.json's `sql`, or one entry of a sqlc config. */
export interface SqlPackage {
  name: string;
  int8: Int8Form;
  schema: Source[];
  schemaKey: string;
  queryFiles: QueryFile[];
  /** The folders that its `queries` setting leads to. */
  queryFolders: string[];
  /** By `queryKey`. A query is missing until it has been typed, and for as long as the schema has errors. */
  typings: Map<string, QueryTyping>;
  tables: TableSummary[];
  /** What is wrong with the schema. */
  diagnostics: Diagnostic[];
}

export interface QueryFile {
  source: Source;
  queries: DeclaredQuery[];
  /** From reading it. `checkQueryFile` adds those from typing. */
  diagnostics: Diagnostic[];
}

export interface Query extends DeclaredQuery {
  typed: TypedQuery;
  int8: Int8Form;
  /** What the module generated from `location.source` exports for it. */
  exports: { function: string; params?: string; row?: string };
}

export interface CheckedQueryFile {
  source: Source;
  queries: Query[];
  diagnostics: Diagnostic[];
  /** Whether every query is typed and nothing is wrong, so that it can be generated. */
  isComplete: boolean;
}

/** Words that cannot name a constant, or that generated code uses for its own. */
const reserved = new Set(
  `args arguments await break caller case catch class const continue db debugger default delete do else enum eval export
   exports extends false finally for function if implements import in instanceof interface let module new null options
   package private protected public require return static super switch this throw true try typeof undefined var void
   while with yield`.split(/\s+/),
);

/** A name such as `2fa` cannot start an identifier. */
export const asIdentifier = (name: string) => (isIdentifier(name) ? name : `_${name}`);

export function placeProblem({ start, end, ...wording }: SqlProblem, source: Source, offset = 0): Diagnostic {
  return { ...wording, location: source.at({ start: offset + start, end: offset + end }) };
}

export function checkQuery(declared: DeclaredQuery, sql: SqlPackage, report: Report, suffix = ""): Query | undefined {
  const typing = sql.typings.get(queryKey(declared));
  if (!typing) return undefined;
  if ("problem" in typing) return void report(placeProblem(typing.problem, declared.body.source, declared.body.start));
  const { typed } = typing;
  const [value, type] = [asIdentifier(camelCase(declared.name) + suffix), asIdentifier(pascalCase(declared.name))];
  const exports = {
    function: reserved.has(value) ? `${value}Query` : value,
    ...(typed.params.length > 0 && { params: `${type}Params` }),
    ...(/(?:one|many)$/.test(declared.command) && { row: `${type}Row` }),
  };
  return { ...declared, typed, int8: sql.int8, exports };
}

const checkedFiles = new WeakMap<QueryFile, CheckedQueryFile>();

export function checkQueryFile(file: QueryFile, sql: SqlPackage): CheckedQueryFile {
  const known = checkedFiles.get(file);
  if (known) return known;
  const diagnostics = [...file.diagnostics];
  const report: Report = (diagnostic) => diagnostics.push(diagnostic);
  const queries = file.queries.flatMap((declared) => checkQuery(declared, sql, report) ?? []);
  const taken = new Map<string, Query>();
  for (const query of queries) {
    const names = Object.values(query.exports);
    const first = names.map((name) => taken.get(name)).find(Boolean);
    if (first) report(problems.duplicateQuery(query.location, query.exports.function, first.location));
    for (const name of names) taken.set(name, first ?? query);
  }
  diagnostics.sort((a, b) => a.location.start - b.location.start);
  const isComplete = diagnostics.length === 0 && queries.length === file.queries.length;
  const checked = { source: file.source, queries, diagnostics, isComplete };
  // Typings that are still to come would change the answer.
  if (isComplete) checkedFiles.set(file, checked);
  return checked;
}
