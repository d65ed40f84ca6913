// Tools that are one query, and what a file generates for all of its queries together.
import { inheritedName } from "../diagnostics/catalogue/fields.ts";
import * as problems from "../diagnostics/catalogue/sql.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { directiveNamed, type Section } from "../syntax/ast.ts";
import { stemOf } from "../syntax/parse.ts";
import type { Location, Source } from "../syntax/source.ts";
import { entry, type Directory } from "./directory.ts";
import type { Declaration, Tool } from "./model.ts";
import { camelCase, isInherited, pascalCase } from "./names.ts";
import { linkQuery, type QueryLink } from "./query-link.ts";
import { inlineQuery, linkedQuery } from "./query-lookup.ts";
import { asIdentifier, type Query } from "./query.ts";
import type { Field, ObjectShape } from "./shape.ts";
import { checkOwnFields } from "./type.ts";

/** A tool's parameters: those that it declares, or else those that its query leaves open. */
export function checkToolInputs(section: Section, directory: Directory): Pick<Tool, "shape" | "enums" | "link"> {
  const { source, name } = section;
  const [sql, sqlc] = [directiveNamed(section, "sql"), directiveNamed(section, "sqlc")];
  if (!sql && !sqlc) {
    for (const stray of section.directives.filter(
      (directive) => directive.name === "auth" || directive.name === "empty",
    )) {
      directory.report(problems.needsQuery(source.at(stray.keyword), stray.name));
    }
    return { ...checkOwnFields(section, directory), link: undefined };
  }
  if (sql && sqlc) directory.report(problems.twoQueries(source.at(sqlc.keyword)));
  if (isInherited(camelCase(name.text))) directory.report(inheritedName(source.at(name), name.text));
  const query = sql ? inlineQuery(section, directory) : linkedQuery(section, sqlc!.argument, directory);
  const link = linkQuery(section, query, directory);
  return { shape: link?.inputs ?? { kind: "object", fields: [] }, enums: link?.enums ?? [], link };
}

export interface FileSql {
  /** Those written under `.sql`. */
  queries: Query[];
  /** Every field that an `.auth` of the file reads. */
  caller: { name: string; shape: ObjectShape } | undefined;
  tools: { name: string; members: (Tool & { link: QueryLink })[] } | undefined;
  exports: { name: string; location: Location }[];
}

/** `Todos` for `todos.af`. */
export const fileTypeName = (source: Source) => asIdentifier(pascalCase(stemOf(source.path)));

export function checkFileSql(source: Source, declarations: Declaration[], report: Report): FileSql {
  const links = declarations.flatMap((declaration) => ("link" in declaration && declaration.link) || []);
  const queries = links.filter((link) => link.isInline).map((link) => link.query);
  const exports = queries.flatMap(({ exports, location }) =>
    Object.values(exports).map((name) => ({ name, location })),
  );
  const claim = (suffix: string, location: Location) => {
    exports.push({ name: fileTypeName(source) + suffix, location });
    return exports.at(-1)!.name;
  };

  const fields = callerFields(links, report);
  const members = declarations.flatMap((tool) =>
    tool.kind === "tool" && tool.link ? { ...tool, link: tool.link } : [],
  );
  return {
    queries,
    caller: fields[0] && { name: claim("Caller", fields[0].location!), shape: { kind: "object", fields } },
    tools: members[0] && { name: claim("SqlTools", members[0].location), members },
    exports,
  };
}

function callerFields(links: QueryLink[], report: Report): Field[] {
  // Formats and lengths do not show in TypeScript.
  const typeOf = ({ shape }: Field) =>
    JSON.stringify(shape, ["kind", "item", "inner", "values", "value", "fields", "name", "shape"]);
  const fields = new Map<string, Field>();
  for (const field of links.flatMap((link) => link.auth)) {
    const first = entry(fields, field.name, () => field);
    if (typeOf(first) !== typeOf(field)) report(problems.conflictingAuth(field.location!, field.name, first.location!));
  }
  return [...fields.values()];
}
