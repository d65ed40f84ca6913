import { dirname, relative, sep } from "node:path";
import { unimportable } from "../diagnostics/catalogue/files.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import type { Location } from "../syntax/source.ts";

/** Node reads a specifier as a URL and TypeScript as a path, so no spelling of these characters suits both. */
export function unimportableIn(specifier: string): string | undefined {
  return /[#?%\\\t\n\r]/.exec(specifier)?.[0];
}

/** Whether code generated from the file of `at` can import the file at `path`, or what is generated from it. */
export function checkImportable(path: string, at: Location, report: Report): boolean {
  // Most paths pass whole, which saves working out the relative one.
  if (!unimportableIn(path)) return true;
  const written = relative(dirname(at.source.path), path).replaceAll(sep, "/");
  const character = unimportableIn(written);
  if (character) report(unimportable(at, written, character));
  return !character;
}
