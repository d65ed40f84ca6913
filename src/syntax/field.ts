// `.param` and `.field` lines: name, then optional type, default and description.
import * as problems from "../diagnostics/catalogue/fields.ts";
import { tooDeep } from "../diagnostics/catalogue/files.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import type { Directive, FieldStep, FieldSyntax } from "./ast.ts";
import { limits } from "./limits.ts";
import type { Source, Word } from "./source.ts";
import { checkTypedDescription, checkUntypedDescription, looksLikeType } from "./type-slips.ts";
import { parseType, typeWordOf } from "./type.ts";
import { parseLiteral, restOf, wordAt } from "./words.ts";

const fieldStep = /^([\p{L}\p{M}\p{N}_$-]+)((?:\[\])*)$/u;

export function parseField(directive: Directive, source: Source, report: Report): FieldSyntax | undefined {
  const { argument } = directive;
  const written = wordAt(argument.start, /^\S*/.exec(argument.text)![0]);
  const name = withoutQuestionMark(written);
  const path = parseFieldPath(name, source, report);
  if (!path) return undefined;

  const description = restOf(argument, written.end);
  const field: FieldSyntax = {
    directive,
    name,
    path,
    optional: name.end < written.end,
    type: undefined,
    default: undefined,
    description,
  };

  const typeWord = typeWordOf(description);
  const typeText = withoutQuestionMark(typeWord);
  if (looksLikeType(typeText.text)) {
    field.type = parseType(typeText, source, report);
    field.optional ||= typeText.end < typeWord.end;
    field.description = restOf(argument, typeWord.end);
    checkTypedDescription(typeWord, field.description, source, report);
  } else {
    checkUntypedDescription(description, source, report);
  }
  parseDefault(field, source, report);
  return field;
}

function withoutQuestionMark(word: Word): Word {
  return word.text.endsWith("?") ? wordAt(word.start, word.text.slice(0, -1)) : word;
}

function parseFieldPath(name: Word, source: Source, report: Report): FieldStep[] | undefined {
  const path: FieldStep[] = [];
  let start = name.start;
  for (const written of name.text.split(".")) {
    const match = fieldStep.exec(written);
    if (!match) return void report(problems.badFieldName(source.at(name), name.text));
    const text = match[1]!;
    path.push({ text, start, end: start + text.length, lists: match[2]!.length / 2 });
    start += written.length + 1;
  }
  if (path.reduce((depth, step) => depth + 1 + step.lists, 0) <= limits.nesting) return path;
  report(tooDeep(source.at(name), "names", limits.nesting));
  return undefined;
}

function parseDefault(field: FieldSyntax, source: Source, report: Report): void {
  if (!field.description.text.startsWith("=")) return;
  const rest = restOf(field.description, field.description.start + 1);
  const value = wordAt(rest.start, /^(?:"(?:[^"\\]|\\.)*"|\S*)/.exec(rest.text)![0]);
  const isBareWord = /^\p{L}[\p{L}\p{N}_-]*$/u.test(value.text);
  field.default =
    parseLiteral(value) ?? (isBareWord ? { value: value.text, start: value.start, end: value.end } : undefined);
  if (!field.default) report(problems.unreadableDefault(source.at(value)));
  field.optional = true;
  field.description = restOf(rest, value.end);
}
