// The compiler as a library, for build tools and tests.
import type { EmbeddedPostgres } from "agentflow/sql";
import { compile as compileFolders, type Compilation } from "./project/compile.ts";
import { discover } from "./project/discover.ts";
import type { ProjectDatabaseOptions } from "./project/sql-database.ts";

export type { CheckedFile, Declaration } from "./analysis/model.ts";
export type { Field, Shape } from "./analysis/shape.ts";
export { hasErrors, type Diagnostic } from "./diagnostics/diagnostic.ts";
export { renderDiagnostic } from "./diagnostics/render.ts";
export type { Compilation } from "./project/compile.ts";
export { writeOutputs, type Output } from "./project/outputs.ts";
export { version } from "./project/package.ts";
export type { SyntaxFile } from "./syntax/ast.ts";
export { format } from "./syntax/format.ts";
export { parse } from "./syntax/parse.ts";
export { Source } from "./syntax/source.ts";

/** Compiles in memory what `af gen` would for the same paths. `writeOutputs` puts the result on disk. */
export async function compile(
  paths: readonly string[] = ["./..."],
  { cwd = process.cwd() } = {},
): Promise<Compilation> {
  return compileFolders(await discover(paths, cwd));
}

/** An embedded Postgres in memory, with the project's migrations and an optional seed file applied. */
export async function openProjectDatabase(options?: ProjectDatabaseOptions): Promise<EmbeddedPostgres> {
  return (await import("./project/sql-database.ts")).openProjectDatabase(options);
}
