import { checkFile } from "../analysis/check.ts";
import type { Directory } from "../analysis/directory.ts";
import type { CheckedFile, Declaration } from "../analysis/model.ts";
import type { Section } from "../syntax/ast.ts";
import type { Source } from "../syntax/source.ts";

/** A checked file among its siblings, as they are at one moment. Every feature is a function of this. */
export interface View {
  source: Source;
  file: CheckedFile;
  directory: Directory;
}

export function viewOf(path: string, directory: Directory): View | undefined {
  const syntax = directory.files.find(({ source }) => source.path === path);
  return syntax && { source: syntax.source, file: checkFile(syntax, directory), directory };
}

export function declarationOf(section: Section, directory: Directory): Declaration | undefined {
  const { declarations } = checkFile(directory.fileOf(section.source), directory);
  return declarations.find((declaration) => declaration.section === section);
}

export function sectionAt({ file }: View, offset: number): Section | undefined {
  return file.syntax.sections.findLast(({ start }) => start <= offset);
}
