import { join } from "node:path";
import { Directory } from "../analysis/directory.ts";
import type { SqlPackage } from "../analysis/query.ts";
import type { SyntaxFile } from "../syntax/ast.ts";
import { parse } from "../syntax/parse.ts";
import { isAfFile, type Folder } from "./discover.ts";
import { readSource } from "./files.ts";
import { exportFinder } from "./typescript-exports.ts";

export function parseFile(path: string): SyntaxFile {
  return parseText(readSource(path));
}

/** Parses what was read, unless it could not be taken as text. */
export function parseText({ source, problem }: ReturnType<typeof readSource>): SyntaxFile {
  return problem ? { source, sections: [], diagnostics: [problem] } : parse(source);
}

export function afPathsIn(folder: Folder): string[] {
  return folder.fileNames.filter(isAfFile).map((name) => join(folder.path, name));
}

/** A folder ready for analysis. An editor or a watcher passes the files that it has already parsed. */
export function loadDirectory(
  folder: Folder,
  files = afPathsIn(folder).map(parseFile),
  sql: readonly SqlPackage[] = [],
): Directory {
  return new Directory(files, { exportersOf: exportFinder(folder), sql });
}
