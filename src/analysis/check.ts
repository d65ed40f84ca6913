import * as problems from "../diagnostics/catalogue/declarations.ts";
import { hasErrors } from "../diagnostics/diagnostic.ts";
import type { Section, SyntaxFile } from "../syntax/ast.ts";
import type { Location, Source } from "../syntax/source.ts";
import { checkAgent } from "./agent.ts";
import { declaringSections, type Directory } from "./directory.ts";
import type { CheckedFile, Declaration } from "./model.ts";
import { checkOutput } from "./output.ts";
import { checkPrompt } from "./prompt.ts";
import { checkFileRoutes, checkRoute } from "./route.ts";
import { checkFileSql } from "./sql-tools.ts";
import { checkTests } from "./test.ts";
import { checkTool } from "./tool.ts";
import { checkType } from "./type.ts";

/** Checks one file of a directory. The model is as complete as the errors allow. */
export function checkFile(syntax: SyntaxFile, directory: Directory): CheckedFile {
  return directory.once(syntax, () => {
    const declarations = declaringSections(syntax).flatMap((section) => checkSection(section, directory) ?? []);
    const unique = declarations.filter((declaration) => isUnique(declaration, directory));
    const sql = checkFileSql(syntax.source, unique, directory.report);
    const routes = checkFileRoutes(syntax.source, unique);
    reportNameClashes(fileExports({ declarations: unique, sql, routes }), directory);
    const tests = checkTests(syntax, directory);
    const diagnostics = [...syntax.diagnostics, ...directory.diagnosticsOf(syntax.source)];
    return {
      syntax,
      declarations,
      tests,
      sql,
      routes,
      diagnostics: diagnostics.sort((a, b) => a.location.start - b.location.start),
    };
  });
}

function checkSection(section: Section, directory: Directory): Declaration | undefined {
  switch (section.kind) {
    case "title":
      return checkPrompt(section, directory);
    case "tool":
      return checkTool(section, directory);
    case "output":
      return checkOutput(section, directory);
    case "type":
      return checkType(section, directory);
    case "agent":
      return checkAgent(section, directory);
    case "route":
      return checkRoute(section, directory);
    case "test":
      return undefined;
  }
}

function isUnique({ section, name, location }: Declaration, directory: Directory): boolean {
  // Routes are told apart by the requests that they match.
  if (section.kind === "route") return true;
  const namesakes = directory.named(section.kind, name);
  const first = namesakes.find(({ source }) => source === section.source)!;
  if (first === section && section.kind === "title") return true;
  const other = first === section ? namesakes.find(({ source }) => source !== section.source) : first;
  if (!other) return true;
  const at = other.source.at(other.name);
  directory.report(
    section.kind === "title"
      ? problems.duplicateTitle(location, name, at)
      : problems.duplicateDeclaration(location, section.kind, name, at),
  );
  return false;
}

/** Every name that the generated module exports for a declaration. */
export function exportsOf(declaration: Declaration): { name: string; location: Location }[] {
  const enums = "enums" in declaration ? declaration.enums : [];
  const server = declaration.kind === "agent" && declaration.serve ? [declaration.serve] : [];
  return [declaration, ...enums, ...server].flatMap(ownExports);
}

function ownExports({ exports, location }: { exports: Record<string, string>; location: Location }) {
  return Object.values(exports).map((name) => ({ name, location }));
}

/** Every name that a file's generated module exports. */
export function fileExports({ declarations, sql, routes }: Pick<CheckedFile, "declarations" | "sql" | "routes">) {
  return [...declarations.flatMap(exportsOf), ...sql.exports, ...(routes ? ownExports(routes) : [])];
}

function reportNameClashes(exports: ReturnType<typeof exportsOf>, directory: Directory): void {
  const taken = new Map<string, Location>();
  const reported = new Set<Location>();
  for (const { name, location } of exports) {
    const first = taken.get(name);
    if (!first) taken.set(name, location);
    else if (!reported.has(location)) {
      reported.add(location);
      directory.report(problems.nameClash(location, name, first));
    }
  }
}

/** The files that cannot be generated: those with errors, and those that name something in one. */
export function blockedSources(directory: Directory): Set<Source> {
  const blocked = new Set<Source>();
  const dependents = new Map(directory.files.map(({ source }) => [source, [] as Source[]]));
  for (const file of directory.files) {
    if (hasErrors(checkFile(file, directory).diagnostics) || directory.heldBack.has(file.source))
      blocked.add(file.source);
    for (const dependency of directory.dependenciesOf(file.source)) dependents.get(dependency)?.push(file.source);
  }
  for (const source of blocked) for (const dependent of dependents.get(source)!) blocked.add(dependent);
  return blocked;
}
