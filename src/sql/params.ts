import type { Node } from "libpg-query";
import type { Catalog } from "./catalog.ts";
import { uniquelyNamed } from "./columns.ts";
import type { Macros } from "./macros.ts";
import type { SqlField, SqlType } from "./model.ts";
import { paramRoles, type Role } from "./param-roles.ts";

/** A statement's parameters, given the type that Postgres found for each. */
export function paramFields(statement: Node, macros: Macros, types: number[], catalog: Catalog): SqlField[] {
  const roles = paramRoles(statement, catalog);
  const chosen: SqlField[] = [];
  const derived: SqlField[] = [];
  const fields = types.map((type, index) => {
    const uses = macros.params.filter((use) => use.number === index + 1);
    const own = roles.get(index + 1) ?? [];
    // Comparing with null finds nothing, so a nullable column makes a parameter nullable only by storing it.
    const isOnlyStored = own.filter(({ column }) => column && !column.notNull).length === uses.length;
    const field = {
      name: uses[0]!.name ?? own[0]?.name ?? `${types.length === 1 ? "dollar" : "column"}_${index + 1}`,
      type: paramType(type, own, uses.length, catalog),
      nullable: isOnlyStored || uses.some((use) => use.isNarg || use.isNullTest),
    };
    (uses[0]!.name === undefined ? derived : chosen).push(field);
    return field;
  });
  // Names that the user chose are never the ones that get numbered.
  const ordered = [...chosen, ...derived];
  const named = uniquelyNamed(ordered);
  return fields.map((field) => named[ordered.indexOf(field)]!);
}

function paramType(oid: number, roles: Role[], useCount: number, catalog: Catalog): SqlType {
  const stored = roles.find((role) => role.column)?.column;
  const type = catalog.type(oid, stored?.dimensions);
  if (type.kind !== "scalar") return type;
  // A limit stays a number in a project whose `int8` ids are strings.
  if (type.name === "int8" && roles.some((role) => role.isRowCount)) return { ...type, name: "int4" };
  const length = /^character(?: varying)?\((\d+)\)$/.exec(stored?.printedType ?? "")?.[1];
  return length && useCount === 1 && stored?.type === oid ? { ...type, maxLength: Number(length) } : type;
}
