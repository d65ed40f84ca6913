import { CompletionItemKind } from "vscode-languageserver";
import { directiveNamed } from "../../syntax/ast.ts";
import { directivesIn, type DirectiveInfo } from "../../syntax/directives.ts";
import { touches } from "../positions.ts";
import type { Completion, Cursor } from "./choices.ts";

export function completeDirective({ section, offset }: Cursor, typed: string): Completion {
  const isInSql = (directiveNamed(section, "sql")?.end ?? Infinity) < offset;
  function isAllowed({ name, within, repeats }: DirectiveInfo): boolean {
    if (within.length === 0) return true;
    const earlier = directiveNamed(section, name);
    return !isInSql && (repeats || !earlier || touches(earlier, offset));
  }
  const choices = directivesIn(section.kind)
    .filter(isAllowed)
    .map(({ name, usage, summary }) => ({
      label: `.${name}`,
      kind: CompletionItemKind.Keyword,
      detail: usage,
      documentation: summary,
    }));
  return { typed, choices };
}
