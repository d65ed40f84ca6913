import { checkFile } from "../analysis/check.ts";
import type { Directory } from "../analysis/directory.ts";
import type { CheckedFile, Declaration } from "../analysis/model.ts";
import { checkQueryFile, type QueryFile, type SqlPackage } from "../analysis/query.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { Section } from "../syntax/ast.ts";
import type { Source } from "../syntax/source.ts";

/** A checked file among its siblings, as they are at one moment. Every feature is a function of this. */
export type View = AfView | QueryFileView;

interface Viewed {
  source: Source;
  diagnostics: Diagnostic[];
  directory: Directory;
}

export interface AfView extends Viewed {
  file: CheckedFile;
}

export interface QueryFileView extends Viewed {
  queryFile: QueryFile;
  sql: SqlPackage;
}

export function afViewOf(path: string, directory: Directory): AfView | undefined {
  const syntax = directory.files.find(({ source }) => source.path === path);
  const file = syntax && checkFile(syntax, directory);
  return file && { source: syntax.source, diagnostics: file.diagnostics, directory, file };
}

export function viewOf(path: string, directory: Directory): View | undefined {
  for (const sql of directory.environment.sql) {
    const queryFile = sql.queryFiles.find(({ source }) => source.path === path);
    if (queryFile) return { ...checkQueryFile(queryFile, sql), directory, queryFile, sql };
  }
  return afViewOf(path, directory);
}

export function declarationOf(section: Section, directory: Directory): Declaration | undefined {
  const { declarations } = checkFile(directory.fileOf(section.source), directory);
  return declarations.find((declaration) => declaration.section === section);
}

export function sectionAt({ file }: AfView, offset: number): Section | undefined {
  return file.syntax.sections.findLast(({ start }) => start <= offset);
}
