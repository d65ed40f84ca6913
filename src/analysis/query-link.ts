// Decides where each argument of a query comes from: the caller, or the model's or client's input.
import { argumentKey } from "../../runtime/http/argument-key.ts";
import { inheritedName } from "../diagnostics/catalogue/fields.ts";
import * as problems from "../diagnostics/catalogue/sql.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { SqlField } from "../sql/model.ts";
import { directiveNamed, directivesNamed, type Section } from "../syntax/ast.ts";
import type { Location, Word } from "../syntax/source.ts";
import { namesOf } from "../syntax/words.ts";
import { entry, type Directory } from "./directory.ts";
import type { ExportedEnum } from "./model.ts";
import { isInherited } from "./names.ts";
import { narrowField } from "./narrowing.ts";
import type { Query } from "./query.ts";
import type { Field, ObjectShape } from "./shape.ts";
import { inputField, shapeOf } from "./sql-shape.ts";
import { checkOwnFields } from "./type.ts";

export interface ArgumentBinding {
  param: SqlField;
  from: "caller" | "input";
  /** One of the link's `auth` or `inputs`. */
  field: Field;
}

/** A tool or route joined to its query. */
export interface QueryLink {
  query: Query;
  /** Whether the query is written under this section, and so is generated with it. */
  isInline: boolean;
  /** In the order of the query's parameters. */
  bindings: ArgumentBinding[];
  /** The caller's fields, named as `.auth` spells them. */
  auth: Field[];
  /** Every other argument, as `.param` describes and narrows it. */
  inputs: ObjectShape;
  /** What `.param` declares of a route's path that the query does not take. */
  unbound: Field[];
  enums: ExportedEnum[];
  /** All that follows `.empty`. */
  empty: Word | undefined;
}

export { argumentKey };

function authNames(section: Section): Word[] {
  return directivesNamed(section, "auth").flatMap(({ argument }) => namesOf(argument));
}

const stemOf = (name: string) => argumentKey(name).replace(/\d+$/, "");

/** Where each name is first `.auth` in the directory. */
function authInDirectory(directory: Directory): Map<string, Location> {
  return directory.once(authInDirectory, () => {
    const places = new Map<string, Location>();
    for (const section of [...directory.all("tool"), ...directory.all("route")]) {
      for (const name of authNames(section)) entry(places, argumentKey(name.text), () => section.source.at(name));
    }
    return places;
  });
}

/**
 * `query` is undefined when it was not found or is not typed. The file is then held back, since whatever is wrong may
 * be reported in another file.
 */
export function linkQuery(
  section: Section,
  query: Query | undefined,
  directory: Directory,
  pathNames: string[] = [],
): QueryLink | undefined {
  const { source } = section;
  const { report } = directory;
  const declared = checkOwnFields(section, directory);
  if (!query) return void directory.heldBack.add(source);

  const { params } = query.typed;
  const here = source.at(section.name);
  const paramNames = params.map(({ name }) => name);
  const keys = new Set(paramNames.map(argumentKey));
  const named = <Item>(items: Item[], nameOf: (item: Item) => string, key: string) =>
    items.find((item) => argumentKey(nameOf(item)) === key);

  const auth = authNames(section);
  for (const name of auth) {
    if (!keys.has(argumentKey(name.text)))
      report(problems.unknownAuth(source.at(name), name.text, closest(name.text, paramNames)));
  }
  for (const { name, location } of declared.shape.fields) {
    const key = argumentKey(name);
    const first = named(declared.shape.fields, (field) => field.name, key)!;
    if (named(auth, (word) => word.text, key)) report(problems.authIsInput(location!, name));
    else if (!keys.has(key) && !named(pathNames, String, key))
      report(problems.unknownQueryParam(location!, name, closest(name, paramNames)));
    else if (first.name !== name) report(problems.conflictingSpellings(location!, first.name, name));
  }

  function callerField(param: SqlField, name: Word): Field {
    if (isInherited(name.text)) report(inheritedName(source.at(name), name.text));
    return { name: name.text, shape: shapeOf(param.type, query!.int8), optional: false, location: source.at(name) };
  }

  function openField(param: SqlField): Field {
    const twin = auth.find(({ text }) => stemOf(text) === stemOf(param.name));
    const elsewhere = authInDirectory(directory).get(argumentKey(param.name));
    if (twin) report(problems.openTwin(source.at(twin), param.name, twin.text));
    else if (elsewhere) report(problems.openElsewhere(here, param.name, elsewhere));

    const own = named(declared.shape.fields, (field) => field.name, argumentKey(param.name));
    const inferred = inputField(param, query!.int8);
    if (!own && isInherited(param.name)) report(inheritedName(here, param.name));
    return own ? narrowField(inferred, own, section, report) : inferred;
  }

  const byKey = new Map<string, ArgumentBinding>();
  const bindings = params.map((param) => {
    const key = argumentKey(param.name);
    const first = entry(byKey, key, (): ArgumentBinding => {
      const name = named(auth, (word) => word.text, key);
      return name
        ? { param, from: "caller", field: callerField(param, name) }
        : { param, from: "input", field: openField(param) };
    });
    if (JSON.stringify({ ...first.param, name: "" }) !== JSON.stringify({ ...param, name: "" })) {
      report(problems.conflictingSpellings(here, first.param.name, param.name));
    }
    return { ...first, param };
  });

  const empty = directiveNamed(section, "empty");
  if (empty && query.command !== "one" && query.command !== "execrows")
    report(problems.neverEmpty(source.at(empty.keyword), query.command));
  const fieldsFrom = (from: ArgumentBinding["from"]) =>
    [...byKey.values()].filter((binding) => binding.from === from).map(({ field }) => field);
  return {
    query,
    isInline: section.sql !== undefined,
    bindings,
    auth: fieldsFrom("caller"),
    inputs: { kind: "object", fields: fieldsFrom("input") },
    unbound: declared.shape.fields.filter(({ name }) => !keys.has(argumentKey(name))),
    enums: declared.enums,
    empty: empty?.argument,
  };
}
