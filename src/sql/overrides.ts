import * as problems from "../diagnostics/catalogue/sql.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Source } from "../syntax/source.ts";
import { SqlMistake, type SqlField } from "./model.ts";
import { tokenize } from "./tokens.ts";

/** `-- not null: total, tags[]` or `-- nullable: @note`. */
export const overridePattern = /^--\s*(not ?null|nullable)\s*:/i;

export interface Override {
  /** As written, without `[]`. */
  name: string;
  forItems: boolean;
  nullable: boolean;
  start: number;
}

export function readOverrides(text: string): Override[] {
  return tokenize(text).flatMap((token) => {
    const heading = overridePattern.exec(token.text);
    if (!heading) return [];
    return Array.from(token.text.slice(heading[0].length).matchAll(/[^\s,]+/g), ({ 0: written, index }) => ({
      name: written.replace(/\[\]$/, ""),
      forItems: written.endsWith("[]"),
      nullable: heading[1]!.toLowerCase() === "nullable",
      start: token.start + heading[0].length + index,
    }));
  });
}

export function applyOverride({ forItems, nullable }: Override, field: SqlField): boolean {
  if (!forItems) field.nullable = nullable;
  else if (field.type.kind === "array") field.type = { ...field.type, nullableItems: nullable };
  else return false;
  return true;
}

export function overrideMistake(source: Source, { name, start }: Override, names: string[]): SqlMistake {
  const suggestion = names.includes(name) ? undefined : closest(name, names);
  return new SqlMistake(problems.unknownOverride(source.at({ start, end: start + name.length }), name, suggestion));
}
