import { withoutDownSections } from "../sql/script.ts";
import type { Source } from "../syntax/source.ts";
import { paragraphs, printCode, quote, templateText } from "./code.ts";
import { header } from "./header.ts";

/** The migrations as a module, since a compiled or bundled program has no SQL files beside it. */
export function emitMigrations(migrations: readonly Source[], version: string): string {
  const entries = migrations.flatMap(({ name, text }) => {
    return ["{", [`name: ${quote(name)},`, `sql: \`${templateText(withoutDownSections(text))}\`,`], "},"];
  });
  const list = ["export const migrations: readonly { name: string; sql: string }[] = [", entries, "];"];
  return printCode(paragraphs([header("the migrations", version), list]));
}
