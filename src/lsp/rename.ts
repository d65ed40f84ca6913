import { LSPErrorCodes, ResponseError, type Range, type WorkspaceEdit } from "vscode-languageserver";
import { checkFile } from "../analysis/check.ts";
import { Directory, entry } from "../analysis/directory.ts";
import { pascalCase } from "../analysis/names.ts";
import { runsQuery } from "../analysis/query-lookup.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { quote } from "../diagnostics/words.ts";
import { parse } from "../syntax/parse.ts";
import { Source, type Location, type Span } from "../syntax/source.ts";
import type { Meaning } from "./meaning.ts";
import { occurrenceAt, type Occurrence } from "./occurrences.ts";
import { rangeOf, uriOf } from "./positions.ts";
import { referencesTo } from "./references.ts";
import { afViewOf, sectionAt, type AfView } from "./view.ts";

/** Replacements, in the order of each file's text. */
type Edits = Map<Source, (Span & { newText: string })[]>;

function refusal(message: string): ResponseError {
  return new ResponseError(LSPErrorCodes.RequestFailed, message);
}

export function renameRangeAt(view: AfView, offset: number): Range | undefined {
  const occurrence = renamableAt(view, offset);
  return occurrence && rangeOf(occurrence.location);
}

function renamableAt(view: AfView, offset: number): Occurrence | undefined {
  const occurrence = occurrenceAt(view, offset);
  const meaning = occurrence?.meaning;
  if (meaning?.kind === "export") throw refusal(`Rename ${quote(meaning.name)} in its TypeScript file.`);
  if (meaning?.kind === "section" && !meaning.section.header) throw refusal("This prompt is named after its file.");
  const isInQuerySection = ({ source, start }: Location) =>
    runsQuery(sectionAt(afViewOf(source.path, view.directory)!, start)!);
  const isArgument = meaning?.kind === "field" && referencesTo(meaning, view.directory).some(isInQuerySection);
  if (isArgument || meaning?.kind === "query") throw refusal("This name comes from SQL, so change it by hand.");
  return occurrence;
}

export function rename(view: AfView, offset: number, newName: string): WorkspaceEdit | undefined {
  const occurrence = renamableAt(view, offset);
  if (!occurrence) return undefined;
  const edits: Edits = new Map();
  for (const location of referencesTo(occurrence.meaning, view.directory)) {
    const { source, start, end } = location;
    entry(edits, source, () => []).push({ start, end, newText: spelling(newName, location, occurrence.meaning) });
  }
  requireSameMeaning(edits, newName, view.directory);
  const changes = Array.from(edits, ([source, own]) => [
    uriOf(source),
    own.map((edit) => ({ range: rangeOf(source.at(edit)), newText: edit.newText })),
  ]);
  return { changes: Object.fromEntries(changes) };
}

/** `[]LineItem` may stand for `.type line_item`, and keeps its style. */
function spelling(newName: string, location: Location, meaning: Meaning): string {
  const written = location.source.slice(location);
  const isRestyled = meaning.kind === "section" && written !== meaning.section.name.text;
  return isRestyled && written === pascalCase(written) ? pascalCase(newName) : newName;
}

/** Tries the rename, so that the compiler judges the name: it must add no error, and merge with no other name. */
function requireSameMeaning(edits: Edits, newName: string, before: Directory): void {
  const files = before.files.map((file) => (edits.has(file.source) ? parse(edited(file.source, edits)) : file));
  const after = new Directory(files, before.environment, before);
  const [source, [first]] = [...edits][0]!;
  const renamed = occurrenceAt(afViewOf(source.path, after)!, first!.start);
  if (!renamed || renamed.location.source.slice(renamed.location) !== first!.newText)
    throw refusal(`${quote(newName)} is not a valid name here.`);

  const [errorsBefore, errorsAfter] = [errorsIn(before), errorsIn(after)];
  if (errorsAfter.length > errorsBefore.length) {
    const known = new Set(errorsBefore.map(({ message }) => message));
    const added = errorsAfter.find(({ message }) => !known.has(message)) ?? errorsAfter[0]!;
    throw refusal(`That name would cause an error: ${added.message}`);
  }
  if (referencesTo(renamed.meaning, after).length !== [...edits.values()].flat().length)
    throw refusal(`${quote(newName)} already means something else here.`);
}

function edited(source: Source, edits: Edits): Source {
  let [text, taken] = ["", 0];
  for (const { start, end, newText } of edits.get(source)!) {
    text += source.text.slice(taken, start) + newText;
    taken = end;
  }
  return new Source(source.path, text + source.text.slice(taken));
}

function errorsIn(directory: Directory): Diagnostic[] {
  const diagnostics = directory.files.flatMap((file) => checkFile(file, directory).diagnostics);
  return diagnostics.filter(({ severity }) => severity === "error");
}
