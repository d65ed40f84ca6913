// Completion of what follows a directive.
import { CompletionItemKind } from "vscode-languageserver";
import { routeMethods, serveMethods } from "../../analysis/address.ts";
import { builtinTools } from "../../analysis/agent-tools.ts";
import type { Directory } from "../../analysis/directory.ts";
import { servableCommands } from "../../analysis/query-lookup.ts";
import type { Directive } from "../../syntax/ast.ts";
import { plainTypes, stringFormats, typesWithArguments } from "../../syntax/type.ts";
import { namesOf } from "../../syntax/words.ts";
import { typeText } from "../describe.ts";
import { kindsNamedBy } from "../occurrences.ts";
import { touches } from "../positions.ts";
import { linkOf, listedQueries } from "../queries.ts";
import { declarationOf } from "../view.ts";
import { declaredTypes, ending, keywords, sectionChoice, sectionsOf, types } from "./choices.ts";
import type { Choice, Completion, Cursor } from "./choices.ts";

/** `written` is the argument up to the cursor. */
export function completeArgument(cursor: Cursor, directive: Directive, written: string): Completion | undefined {
  const { directory } = cursor.view;
  const typed = ending(written, /[^\s,]*$/);
  const isFirst = typed === written;
  const named = sectionsOf(kindsNamedBy(cursor.section, directive), directory).filter(
    (other) => other !== cursor.section,
  );
  switch (directive.name) {
    case "param":
    case "field":
      return isFirst ? { typed, choices: queryArguments(cursor) } : completeFieldType(cursor, written);
    case "auth":
      return { typed, choices: unlisted(queryArguments(cursor), directive, cursor) };
    case "tools": {
      const tools = [...keywords(builtinTools), ...named.map(sectionChoice)];
      return { typed, choices: [...unlisted(tools, directive, cursor), ...keywords(isFirst ? ["none"] : [])] };
    }
    case "sql":
      return { typed, choices: keywords(isFirst ? servableCommands.map((command) => `:${command}`) : []) };
    case "sqlc":
      return { typed, choices: queries(directory) };
    case "route":
      if (isFirst) return { typed, choices: keywords(routeMethods) };
      return { typed, choices: written.split(/\s+/).length === 3 ? queries(directory) : [] };
    case "serve":
      return { typed, choices: keywords(isFirst ? serveMethods : []) };
    case "map":
    case "mapall":
      return { typed, choices: isFirst ? [] : typeReferences(directory) };
    default:
      return { typed: written, choices: named.map(sectionChoice) };
  }
}

/** Leaves out the names that are in the list already, but not the one under the cursor. */
function unlisted(choices: Choice[], { argument }: Directive, { offset }: Cursor): Choice[] {
  const others = namesOf(argument).filter((name) => !touches(name, offset));
  return choices.filter(({ label }) => !others.some(({ text }) => text === label));
}

function queries(directory: Directory): Choice[] {
  return listedQueries(directory)
    .filter(({ command }) => servableCommands.includes(command))
    .map(({ name, command, location, description }) => ({
      label: name,
      kind: CompletionItemKind.Function,
      detail: `:${command} in ${location.source.name}`,
      documentation: description,
    }));
}

function queryArguments({ view, section }: Cursor): Choice[] {
  const bindings = linkOf(declarationOf(section, view.directory))?.bindings ?? [];
  return bindings.map(({ param, field }) => ({
    label: param.name,
    kind: CompletionItemKind.Variable,
    detail: typeText(field.shape),
  }));
}

function completeFieldType({ view }: Cursor, written: string): Completion | undefined {
  const match = /^\S+\s+(?:\[[\d.]*\])*(?:(?<called>\w+)\([^)]*?)?(?<typed>[\p{L}\p{N}_-]*)$/u.exec(written);
  if (!match) return undefined;
  const { called, typed = "" } = match.groups!;
  if (called === "type" || called === "oneof") return { typed, choices: declaredTypes(view.directory) };
  if (called) return { typed, choices: keywords(called === "string" ? stringFormats.keys() : []) };
  return { typed, choices: [...types([...plainTypes, ...typesWithArguments]), ...typeReferences(view.directory)] };
}

function typeReferences(directory: Directory): Choice[] {
  return declaredTypes(directory).map((choice) => ({ ...choice, label: `type(${choice.label})` }));
}
