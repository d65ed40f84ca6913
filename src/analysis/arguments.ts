// Checks of the names and numbers that several kinds of section take.
import { toolNamePattern } from "../../runtime/tool/tool.ts";
import { badName } from "../diagnostics/catalogue/declarations.ts";
import { badCount } from "../diagnostics/catalogue/directives.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { directiveNamed, type Section } from "../syntax/ast.ts";
import { isIdentifier, pascalCase } from "./names.ts";

function isWireName(name: string): boolean {
  return toolNamePattern.test(name) && isIdentifier(pascalCase(name));
}

/** Checks a name that is sent to providers and also becomes part of TypeScript names. */
export function checkWireName({ kind, name, source }: Section, report: Report): void {
  if (isWireName(name.text)) return;
  const joined = name.text.replace(/[\s.]+/g, "_");
  report(badName(source.at(name), kind, name.text, isWireName(joined) ? joined : undefined));
}

/** The positive whole number that a directive such as `.maxturns` gives, if the section has it. */
export function countOf(section: Section, name: string, report: Report): number | undefined {
  const argument = directiveNamed(section, name)?.argument;
  if (!argument) return undefined;
  if (/^[1-9]\d{0,14}$/.test(argument.text)) return Number(argument.text);
  report(badCount(section.source.at(argument), name, argument.text));
  return undefined;
}
