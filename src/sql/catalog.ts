// What the migrations made, read from Postgres once so that the analysis of each query needs no round trips.
import type { EmbeddedPostgres } from "agentflow/sql";
import type { SqlType, TableSummary } from "./model.ts";

export interface CatalogColumn {
  name: string;
  number: number;
  type: number;
  printedType: string;
  dimensions: number;
  notNull: boolean;
}

export interface CatalogTable {
  oid: number;
  schema: string;
  name: string;
  /** Whether the search path finds it by its bare name. */
  isVisible: boolean;
  isCompositeType: boolean;
  /** A view's query. */
  definition: string | null;
  columns: CatalogColumn[];
}

interface CatalogType {
  oid: number;
  name: string;
  printed: string;
  category: string;
  base: number;
  item: number;
  table: number;
  delimiter: string;
  labels: string[] | null;
}

interface CatalogData {
  tables: CatalogTable[] | null;
  types: CatalogType[];
  userDefined: string[] | null;
  setReturning: string[];
  argumentNames: Record<string, string[]> | null;
  keywords: string[];
}

// A foreign table does not enforce NOT NULL, and a constraint that is NOT VALID or NO INHERIT does not hold for all rows.
const catalogQuery = `
  SELECT
    (SELECT json_agg(t ORDER BY schema, name) FROM (
      SELECT c.oid::int8, n.nspname AS schema, c.relname AS name, pg_table_is_visible(c.oid) AS "isVisible",
        c.relkind = 'c' AS "isCompositeType",
        CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END AS definition,
        (SELECT coalesce(json_agg(a ORDER BY number), '[]') FROM (
          SELECT attname AS name, attnum AS number, atttypid::int8 AS type, attndims AS dimensions,
            format_type(atttypid, atttypmod) AS "printedType",
            attnotnull AND c.relkind <> 'f' AND NOT EXISTS (
              SELECT FROM pg_constraint
              WHERE conrelid = c.oid AND contype = 'n' AND attnum = ANY (conkey) AND (NOT convalidated OR connoinherit)
            ) AS "notNull"
          FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) a) AS columns
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f', 'c') AND n.nspname NOT IN ('pg_catalog', 'information_schema')) t
    ) AS tables,
    (SELECT json_agg(t) FROM (
      SELECT oid::int8, typname AS name, format_type(oid, -1) AS printed, typcategory AS category,
        typbasetype::int8 AS base, typrelid::int8 AS table, typdelim AS delimiter,
        CASE WHEN typoutput = 'array_out'::regproc THEN typelem::int8 ELSE 0 END AS item,
        CASE WHEN typtype = 'e' THEN
          (SELECT coalesce(json_agg(enumlabel ORDER BY enumsortorder), '[]') FROM pg_enum WHERE enumtypid = pg_type.oid)
        END AS labels
      FROM pg_type) t
    ) AS types,
    (SELECT json_agg(name) FROM (
      SELECT oid, proname AS name FROM pg_proc UNION ALL SELECT oid, oprname FROM pg_operator
      UNION ALL SELECT oid, '::' FROM pg_cast WHERE castmethod = 'f') o
      WHERE oid >= 16384 AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
    ) AS "userDefined",
    (SELECT json_agg(proname) FROM pg_proc WHERE proretset) AS "setReturning",
    (SELECT json_object_agg(proname, proargnames) FROM pg_proc WHERE oid >= 16384 AND proargnames IS NOT NULL
    ) AS "argumentNames",
    (SELECT json_agg(word) FROM pg_get_keywords() WHERE catcode <> 'U') AS keywords`;

export async function readCatalog(db: EmbeddedPostgres): Promise<Catalog> {
  return new Catalog((await db.query<CatalogData>(catalogQuery)).rows[0]!);
}

export class Catalog {
  /** Names of the schema's own functions and operators, which may hide built-in ones. `::` stands for its casts. */
  readonly userDefined: Set<string>;
  readonly setReturning: Set<string>;
  /** For each function that is not built in. */
  readonly argumentNames: Map<string, string[]>;
  /** Words that need quotes to be names. */
  readonly keywords: Set<string>;
  readonly #tables = new Map<number, CatalogTable>();
  readonly #tablesByName = new Map<string, CatalogTable>();
  readonly #types: Map<number, CatalogType>;

  constructor(data: CatalogData) {
    this.userDefined = new Set(data.userDefined);
    this.setReturning = new Set(data.setReturning);
    this.argumentNames = new Map(Object.entries(data.argumentNames ?? {}));
    this.keywords = new Set(data.keywords);
    this.#types = new Map(data.types.map((type) => [type.oid, type]));
    for (const table of data.tables ?? []) {
      this.#tables.set(table.oid, table);
      this.#tablesByName.set(`${table.schema}\0${table.name}`, table);
      if (table.isVisible) this.#tablesByName.set(`\0${table.name}`, table);
    }
  }

  table(schema = "", name = ""): CatalogTable | undefined {
    return this.#tablesByName.get(`${schema}\0${name}`);
  }

  column(table: number, number: number): CatalogColumn | undefined {
    return this.#tables.get(table)?.columns.find((column) => column.number === number);
  }

  /** The type as a cast spells it. */
  printType(oid: number): string {
    return this.#types.get(oid)!.printed;
  }

  /** Booleans, numbers, strings, times and enums: built-in functions and casts never turn these into null. */
  isSimple(oid: number): boolean {
    const { category, name } = this.#types.get(oid)!;
    return "BDENST".includes(category) || ["uuid", "tsvector", "tsquery", "vector"].includes(name);
  }

  type(oid: number, dimensions = 1): SqlType {
    const { name, base, item, labels, table } = this.#types.get(oid)!;
    if (base) return this.type(base, dimensions);
    if (labels) return { kind: "enum", name, values: labels };
    if (item) {
      const { delimiter } = this.#types.get(item)!;
      return {
        kind: "array",
        item: this.type(item),
        nullableItems: false,
        dimensions: Math.max(dimensions, 1),
        delimiter,
      };
    }
    const fields = this.#tables.get(table)?.columns.map((column) => {
      return { name: column.name, type: this.type(column.type, column.dimensions), nullable: true };
    });
    return fields ? { kind: "composite", name, fields } : { kind: "scalar", name };
  }

  summary(): TableSummary[] {
    const tables = [...this.#tables.values()].filter((table) => !table.isCompositeType);
    return tables.map(({ schema, name, columns }) => ({
      schema,
      name,
      columns: columns.map((column) => ({ name: column.name, type: column.printedType, nullable: !column.notNull })),
    }));
  }
}
