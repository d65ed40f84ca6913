// The analysis is sound and not complete: whatever it does not understand may be null.
import type { Node, SelectStmt } from "libpg-query";
import { namesOf } from "../ast.ts";
import type { Catalog } from "../catalog.ts";

/** What is known of an expression. */
export interface Value {
  nullable: boolean;
  /** Known to be a string, number, time or the like. JSON, ranges and shapes have operations that give null. */
  isSimple: boolean;
  /** An array that the query builds from values that may be null. */
  nullableItems?: boolean;
  /** How deep an array is, where that is known. Postgres has one type for every depth. */
  dimensions?: number | undefined;
}

export const unknown: Value = { nullable: true, isSimple: false };
export const present: Value = { nullable: false, isSimple: true };

/** A value that may be any of `values`, or that is computed from them. */
export function anyOf(values: Value[]): Value {
  return {
    nullable: values.some((value) => value.nullable),
    isSimple: values.every((value) => value.isSimple),
    nullableItems: values.some((value) => value.nullableItems),
  };
}

/** The value of one of `values`, unchanged. */
export function oneOf(values: Value[]): Value {
  return { ...anyOf(values), dimensions: values.find((value) => value.dimensions)?.dimensions };
}

/** An array of `items`, which may be arrays themselves. */
export function arrayOf(items: Value[]): Value {
  const { nullable, nullableItems = false, dimensions = 0 } = oneOf(items);
  return { nullable: false, isSimple: false, nullableItems: nullable || nullableItems, dimensions: dimensions + 1 };
}

export interface Column extends Value {
  /** Undefined when it is not known what Postgres calls it. */
  name: string | undefined;
  /** Stands for any number of columns, as those of an unknown function do. */
  isGap?: boolean;
}

export const gap: Column = { ...unknown, name: undefined, isGap: true };

export const hasGap = (columns: Column[]) => columns.some((column) => column.isGap);

/** A column of one item of a FROM list. Joins and conditions change its `nullable` as they are read. */
export interface Binding extends Column {
  /** The name of its item, if it has one. */
  qualifier: string | undefined;
  /** The columns that cannot be null when this one is not, since no outer join has then blanked their row. */
  implies: Binding[];
}

export interface Relation {
  name: string | undefined;
  schema?: string | undefined;
  columns: Binding[];
}

/** What a FROM list, or a part of one, brings into scope. */
export interface Sources {
  relations: Relation[];
  /** What bare names and `*` see. */
  columns: Binding[];
}

export const noSources: Sources = { relations: [], columns: [] };

export function concat(left: Sources, right: Sources): Sources {
  return { relations: [...left.relations, ...right.relations], columns: [...left.columns, ...right.columns] };
}

export function bindingsOf({ relations, columns }: Sources): Set<Binding> {
  return new Set([...columns, ...relations.flatMap((relation) => relation.columns)]);
}

/** What is the same throughout a statement. */
export interface Context {
  catalog: Catalog;
  /** By `$n` less one. */
  params: Value[];
  /** What each `*` stood for, by its location. */
  stars: Map<number, Binding[]>;
  /** The columns of a nested statement. */
  columnsOf(statement: Node, scope: Scope): Column[];
  /** What a nested SELECT reads from. */
  sourcesOf(select: SelectStmt, scope: Scope): Sources;
}

export interface Scope extends Sources {
  context: Context;
  parent?: Scope | undefined;
  ctes: ReadonlyMap<string, Column[]>;
  /** Whether every group has a row, so that an aggregate has something to work on. */
  hasGroups?: boolean;
  /** Columns that an enclosing CASE or FILTER has tested. */
  tested?: ReadonlySet<Binding>;
}

export function nested(parent: Scope, sources = noSources): Scope {
  return { ...sources, context: parent.context, ctes: parent.ctes, parent };
}

/** `path` is `[table]` or `[schema, table]`. */
export function findRelation(scope: Scope | undefined, path: string[]): Relation | undefined {
  if (!scope) return undefined;
  const [name, schema] = path.toReversed();
  const found = scope.relations.filter((relation) => relation.name === name && (!schema || relation.schema === schema));
  if (found.length > 0) return found.length === 1 ? found[0] : undefined;
  return scope.relations.some((relation) => relation.name === undefined) ? undefined : findRelation(scope.parent, path);
}

export function findColumn(scope: Scope | undefined, node: Node | undefined): Binding | undefined {
  if (!scope || !node || !("ColumnRef" in node)) return undefined;
  const path = namesOf(node.ColumnRef.fields);
  const name = path.pop();
  if (path.length > 0) return findRelation(scope, path)?.columns.find((column) => column.name === name);
  const found = scope.columns.find((column) => column.name === name);
  // A column whose name is not known may be the one that is meant.
  return found || scope.columns.some((column) => column.name === undefined) ? found : findColumn(scope.parent, node);
}
