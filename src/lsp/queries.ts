// The names that tie a tool or route to its query.
import type { Directory } from "../analysis/directory.ts";
import type { Declaration } from "../analysis/model.ts";
import { argumentKey, type QueryLink } from "../analysis/query-link.ts";
import type { Field } from "../analysis/shape.ts";
import { findMacros } from "../sql/macros.ts";
import type { DeclaredQuery } from "../sql/query-file.ts";
import { directiveNamed, directivesNamed, type Section } from "../syntax/ast.ts";
import { Source, type Word } from "../syntax/source.ts";
import { namesOf, wordAt, wordsOf } from "../syntax/words.ts";

export function linkOf(declaration: Declaration | undefined): QueryLink | undefined {
  return declaration && "link" in declaration ? declaration.link : undefined;
}

export function listedQueries({ environment }: Directory): DeclaredQuery[] {
  return environment.sql.flatMap(({ queryFiles }) => queryFiles.flatMap(({ queries }) => queries));
}

/** Where a section names its query. */
export function queryMention(section: Section): Word | undefined {
  return section.kind === "route" ? wordsOf(section.name)[2] : directiveNamed(section, "sqlc")?.argument;
}

/** A query that is not typed has no link, but one with an error is the very one that its author wants to open. */
export function queryOf(declaration: Declaration, mention: Word, directory: Directory): DeclaredQuery | undefined {
  const wanted = /[^\s.]*$/.exec(mention.text)![0];
  return linkOf(declaration)?.query ?? listedQueries(directory).find(({ name }) => name === wanted);
}

export function pathParameters(section: Section): Word[] {
  return section.kind === "route" ? wordsOf(section.name, /(?<=\{)[\w-]+/g) : [];
}

/** Each name of a query's argument outside `.param`, with the field that supplies it. */
export function argumentMentions(section: Section, { bindings }: QueryLink): [Word, Field | undefined][] {
  const { sql } = section;
  const inAuth = directivesNamed(section, "auth").flatMap(({ argument }) => namesOf(argument));
  const uses = sql ? findMacros(new Source(section.source.path, sql.text)).params : [];
  const inQuery = uses.flatMap(({ name, end }) =>
    name ? wordAt(sql!.start + sql!.text.lastIndexOf(name, end - name.length), name) : [],
  );
  return [...inAuth, ...pathParameters(section), ...inQuery].map((name) => [
    name,
    bindings.find(({ param }) => argumentKey(param.name) === argumentKey(name.text))?.field,
  ]);
}
