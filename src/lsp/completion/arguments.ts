// Completion of what follows a directive.
import type { Directive } from "../../syntax/ast.ts";
import { plainTypes, stringFormats, typesWithArguments } from "../../syntax/type.ts";
import { kindsNamedBy } from "../occurrences.ts";
import { declaredTypes, ending, keywords, sectionChoice, sectionsOf, types } from "./choices.ts";
import type { Completion, Cursor } from "./choices.ts";

/** `written` is the argument up to the cursor. */
export function completeArgument(cursor: Cursor, directive: Directive, written: string): Completion | undefined {
  if (directive.name === "param" || directive.name === "field") return completeFieldType(cursor, written);
  const { view, section } = cursor;
  const named = sectionsOf(kindsNamedBy(section, directive), view.directory).filter((other) => other !== section);
  if (directive.name !== "tools") return { typed: written, choices: named.map(sectionChoice) };

  const typed = ending(written, /[^\s,]*$/);
  const listed = new Set(directive.argument.text.split(/[\s,]+/));
  const unlisted = named.filter(({ name }) => name.text === typed || !listed.has(name.text));
  return { typed, choices: [...unlisted.map(sectionChoice), ...keywords(typed === written ? ["none"] : [])] };
}

function completeFieldType({ view }: Cursor, written: string): Completion | undefined {
  const match = /^\S+\s+(?:\[[\d.]*\])*(?:(?<called>\w+)\([^)]*?)?(?<typed>[\p{L}\p{N}_-]*)$/u.exec(written);
  if (!match) return undefined;
  const { called, typed = "" } = match.groups!;
  if (called === "type" || called === "oneof") return { typed, choices: declaredTypes(view.directory) };
  if (called) return { typed, choices: keywords(called === "string" ? stringFormats.keys() : []) };
  const declared = declaredTypes(view.directory).map((choice) => ({ ...choice, label: `type(${choice.label})` }));
  return { typed, choices: [...types([...plainTypes, ...typesWithArguments]), ...declared] };
}
