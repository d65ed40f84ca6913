import * as problems from "../diagnostics/catalogue/routes.ts";
import { directiveNamed, type Section } from "../syntax/ast.ts";
import type { Location, Source } from "../syntax/source.ts";
import { wordsOf } from "../syntax/words.ts";
import { addressOf, isSafe, showAddress, type Address } from "./address.ts";
import { countOf } from "./arguments.ts";
import { entry, type Directory } from "./directory.ts";
import type { Declaration, Route } from "./model.ts";
import { camelCase, isInherited, uniqueName } from "./names.ts";
import { linkQuery } from "./query-link.ts";
import { inlineQuery, namedQuery } from "./query-lookup.ts";
import { asIdentifier, type Query } from "./query.ts";
import { bindInputs } from "./route-inputs.ts";
import { checkResponse } from "./route-response.ts";
import { fileTypeName } from "./sql-tools.ts";

/** Undefined when the header has errors. */
export function checkRoute(section: Section, directory: Directory): Route | undefined {
  return directory.once(section, (): Route | undefined => {
    const { report } = directory;
    const address = addressOf(section, directory);
    if (!address) return undefined;

    const query = queryOf(section, directory);
    const pathNames = address.parameters.map(({ text }) => text);
    const link = linkQuery(section, query, directory, pathNames);
    checkPurpose(section, address, query, directory);
    return {
      kind: "route",
      section,
      name: showAddress(address),
      location: address.location,
      exports: {},
      description: section.description,
      address,
      link,
      isPublic: directiveNamed(section, "public") !== undefined,
      maxBytes: countOf(section, "maxbytes", report),
      ...(link ? bindInputs(address, link, report) : { args: [], inputs: { path: [], query: [], body: [] } }),
      ...checkResponse(section, address.method, query?.command, directory),
    };
  });
}

function queryOf(section: Section, directory: Directory): Query | undefined {
  const { source } = section;
  const name = wordsOf(section.name).at(-1)!;
  if (!directiveNamed(section, "sql")) return namedQuery(name, source, directory);
  if (!/^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(name.text))
    directory.report(problems.badQueryName(source.at(name), name.text));
  return inlineQuery(section, directory);
}

/** Reports what is written that the route's method or audience contradicts. */
function checkPurpose(
  section: Section,
  { method, location }: Address,
  query: Query | undefined,
  { report }: Directory,
): void {
  const [open, auth, maxBytes] = ["public", "auth", "maxbytes"].map((name) => {
    const directive = directiveNamed(section, name);
    return directive && section.source.at(directive.keyword);
  });
  if (open && auth) report(problems.publicWithAuth(open, auth));
  if (maxBytes && (isSafe(method) || method === "DELETE")) report(problems.noBody(maxBytes, method));
  if (query?.typed.writes && isSafe(method) && !open) report(problems.unsafeRead(location, method));
}

export interface Operation {
  route: Route;
  query: Query;
  /** Unique in the file: the query's name for its first route, and else the method and path. */
  name: string;
  /** The query's member of the queries interface. */
  queryMember: string;
}

/** What a file generates for its routes together. */
export interface FileRoutes {
  operations: Operation[];
  location: Location;
  exports: Record<"class" | "queries", string>;
}

export function checkFileRoutes(source: Source, declarations: Declaration[]): FileRoutes | undefined {
  const members = new Map<Location, string>();
  const [memberNames, operationNames] = [new Set<string>(), new Set<string>()];
  const operations: Operation[] = [];
  for (const route of declarations) {
    if (route.kind !== "route" || !route.link) continue;
    const { query } = route.link;
    const own = asIdentifier(camelCase(query.name));
    const wanted = isInherited(own) || own === "new" ? `${own}Query` : own;
    const name = uniqueName(members.has(query.location) ? camelCase(route.name) : wanted, operationNames);
    const queryMember = entry(members, query.location, () => uniqueName(wanted, memberNames));
    operations.push({ route, query, name, queryMember });
  }
  const prefix = fileTypeName(source);
  const exports = { class: `${prefix}Routes`, queries: `${prefix}Queries` };
  return operations[0] && { operations, location: operations[0].route.location, exports };
}
