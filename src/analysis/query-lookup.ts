// Finds the query that a tool or route runs.
import { dirname, resolve } from "node:path";
import * as problems from "../diagnostics/catalogue/sql.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { Command } from "../sql/model.ts";
import { readCommand, type DeclaredQuery } from "../sql/query-file.ts";
import { directiveNamed, type Section } from "../syntax/ast.ts";
import type { Source, Word } from "../syntax/source.ts";
import { wordsOf } from "../syntax/words.ts";
import type { Directory } from "./directory.ts";
import { checkImportable } from "./importable.ts";
import { pascalCase } from "./names.ts";
import { checkQuery, checkQueryFile, type Query, type QueryFile, type SqlPackage } from "./query.ts";

export const servableCommands: readonly Command[] = ["one", "many", "exec", "execrows"];

export function runsQuery(section: Section): boolean {
  return section.kind === "route" || section.directives.some(({ name }) => name === "sql" || name === "sqlc");
}

/** The query under a section's `.sql`. It is named after its tool, or by the last word of its route. */
export function declaredInline(section: Section, report: Report): DeclaredQuery | undefined {
  const { source, sql, description } = section;
  const directive = directiveNamed(section, "sql");
  const name = wordsOf(section.name).at(-1);
  if (!directive || !name) return undefined;
  const command = readCommand(source.at(directive.argument), servableCommands, report);
  if (!sql?.text.trim()) return void report(problems.emptyQuery(source.at(directive)));
  const place = { location: source.at(name), body: source.at(sql) };
  return command && { name: pascalCase(name.text), command, text: sql.text, description, ...place };
}

/** The packages whose schema the `.sql` of a file may run on. More than one means that it is unclear. */
export function inlinePackages(source: Source, packages: readonly SqlPackage[]): SqlPackage[] {
  const near = packages.filter((sql) => sql.queryFolders.includes(dirname(source.path)));
  const candidates = near.length > 0 ? near : packages;
  return candidates.filter((sql) => candidates.find((other) => other.schemaKey === sql.schemaKey) === sql);
}

export function inlineQuery(section: Section, directory: Directory): Query | undefined {
  const directive = directiveNamed(section, "sql")!;
  return directory.once(directive, () => {
    const { report } = directory;
    const declared = declaredInline(section, report);
    const at = section.source.at(directive.keyword);
    const [sql, ...others] = inlinePackages(section.source, directory.environment.sql);
    if (!sql) return void report(problems.noSchema(at));
    if (others.length > 0)
      return void report(
        problems.ambiguousSchema(
          at,
          [sql, ...others].map(({ name }) => name),
        ),
      );
    return declared && checkQuery(declared, sql, report, "Query");
  });
}

interface Listed {
  declared: DeclaredQuery;
  file: QueryFile;
  sql: SqlPackage;
}

function listedQueries(directory: Directory): Listed[] {
  const { sql: packages } = directory.environment;
  return directory.once(packages, () =>
    packages.flatMap((sql) =>
      sql.queryFiles.flatMap((file) => file.queries.map((declared) => ({ declared, file, sql }))),
    ),
  );
}

function importQuery(source: Source, name: Word, from: Source, directory: Directory): void {
  directory.dependenciesOf(from).add(source);
  checkImportable(source.path, from.at(name), directory.report);
}

function use({ declared, file, sql }: Listed, name: Word, from: Source, directory: Directory): Query | undefined {
  if (!servableCommands.includes(declared.command)) {
    return void directory.report(problems.unservableCommand(from.at(name), declared.name, declared.command));
  }
  importQuery(file.source, name, from, directory);
  const { queries, isComplete } = checkQueryFile(file, sql);
  if (!isComplete) directory.heldBack.add(from);
  return queries.find((query) => query.location === declared.location);
}

/** `Query` or `pkg.Query`, in any query file, or else written under a route of the directory. */
export function namedQuery(name: Word, from: Source, directory: Directory): Query | undefined {
  const at = from.at(name);
  if (directory.environment.sql.length === 0) return void directory.report(problems.noSchema(at));
  const listed = listedQueries(directory);
  const qualified = ({ sql, declared }: Listed) => `${sql.name}.${declared.name}`;
  const isQualified = name.text.includes(".");
  const spell = isQualified ? qualified : ({ declared }: Listed) => declared.name;
  const [found, ...others] = listed.filter((query) => spell(query) === name.text);
  const rival = others.find(({ file }) => file.source.path !== found!.file.source.path);
  if (rival) {
    const choices = rival.sql === found!.sql ? [] : [found!, ...others].map(qualified);
    return void directory.report(problems.ambiguousQuery(at, name.text, choices, rival.declared.location));
  }
  if (found) return use(found, name, from, directory);

  const route = directory
    .all("route")
    .find((section) => section.sql && wordsOf(section.name).at(-1)?.text === name.text);
  if (route && route.source !== from) importQuery(route.source, name, from, directory);
  if (route) return inlineQuery(route, directory);
  return void directory.report(problems.unknownQuery(at, name.text, closest(name.text, listed.map(spell))));
}

/** `.sqlc Query`, `.sqlc file.sql` or `.sqlc file.sql Query`. */
export function linkedQuery(section: Section, argument: Word, directory: Directory): Query | undefined {
  const { source } = section;
  const [path] = wordsOf(argument, /^.*\.sql(?=\s|$)/gi);
  if (!path) return namedQuery(argument, source, directory);

  const wanted = resolve(dirname(source.path), path.text.replaceAll("\\", "/"));
  const inFile = listedQueries(directory).filter(({ file }) => file.source.path === wanted);
  const queries = inFile.filter(({ sql }) => sql === inFile[0]!.sql);
  if (queries.length === 0) return void directory.report(problems.unknownQueryFile(source.at(path), path.text));

  const names = queries.map(({ declared }) => declared.name);
  const [name] = wordsOf(argument, /(?<=\.sql\s+)\S(?!.*\.sql\b).*/gi);
  if (name) {
    const found = queries[names.indexOf(name.text)];
    if (!found) directory.report(problems.unknownQuery(source.at(name), name.text, closest(name.text, names)));
    return found && use(found, name, source, directory);
  }
  const own = pascalCase(section.name.text).toLowerCase();
  const found =
    queries.length === 1 ? queries[0] : queries[names.findIndex((other) => pascalCase(other).toLowerCase() === own)];
  if (!found) directory.report(problems.unclearQuery(source.at(path), path.text, names));
  return found && use(found, path, source, directory);
}
