// The one table of how Postgres's types appear in TypeScript and JSON.
import type { SqlField, SqlType } from "../sql/model.ts";
import type { Field, ObjectShape, Shape } from "./shape.ts";

export type Int8Form = "number" | "string";

interface Scalar {
  /** The export of `agentflow/sql` that reads and writes it. */
  codec: string;
  shape: Shape;
}

const string = { kind: "string" } as const;
const vector: Scalar = { codec: "vector", shape: { kind: "array", item: { kind: "float" } } };

const scalars = new Map<string, Scalar>([
  ["bool", { codec: "bool", shape: { kind: "bool" } }],
  ["int2", { codec: "int2", shape: { kind: "int" } }],
  ["int4", { codec: "int4", shape: { kind: "int" } }],
  ["int8", { codec: "int8", shape: { kind: "int" } }],
  ["float4", { codec: "float", shape: { kind: "float" } }],
  ["float8", { codec: "float", shape: { kind: "float" } }],
  ["numeric", { codec: "numeric", shape: string }],
  ["uuid", { codec: "uuid", shape: { ...string, format: "uuid" } }],
  ["date", { codec: "date", shape: { ...string, format: "date" } }],
  ["timestamp", { codec: "timestamp", shape: string }],
  ["timestamptz", { codec: "timestamptz", shape: { ...string, format: "date-time" } }],
  ["tstzrange", { codec: "tstzrange", shape: string }],
  ["tstzmultirange", { codec: "tstzrange", shape: string }],
  ["json", { codec: "json", shape: { kind: "any" } }],
  ["jsonb", { codec: "json", shape: { kind: "any" } }],
  ["bytea", { codec: "bytea", shape: string }],
  ["vector", vector],
  ["halfvec", vector],
]);

export function scalarOf(name: string, int8: Int8Form): Scalar {
  if (name === "int8" && int8 === "string") return { codec: "int8String", shape: { ...string, pattern: "^-?\\d+$" } };
  return scalars.get(name) ?? { codec: "text", shape: string };
}

const orNull = (shape: Shape, nullable: boolean): Shape => (nullable ? { kind: "nullable", inner: shape } : shape);

export function shapeOf(type: SqlType, int8: Int8Form): Shape {
  switch (type.kind) {
    case "scalar":
      return type.maxLength ? { ...string, max: type.maxLength } : scalarOf(type.name, int8).shape;
    case "enum":
      return type.values.length > 0 ? { kind: "enum", values: type.values.map((value) => ({ value })) } : string;
    case "array": {
      let shape = orNull(shapeOf(type.item, int8), type.nullableItems);
      for (let level = 0; level < type.dimensions; level++) shape = { kind: "array", item: shape };
      return shape;
    }
    default:
      return rowShape(type.fields, int8);
  }
}

export function rowShape(columns: SqlField[], int8: Int8Form): ObjectShape {
  const fields = columns.map(({ name, type, nullable }) => ({
    name,
    shape: orNull(shapeOf(type, int8), nullable),
    optional: false,
  }));
  return { kind: "object", fields };
}

/** A query function's arguments. A nullable one can also be left out. */
export function paramsShape(params: SqlField[], int8: Int8Form): ObjectShape {
  const fields = rowShape(params, int8).fields.map((field, index) => ({ ...field, optional: params[index]!.nullable }));
  return { kind: "object", fields };
}

/** For types whose shape is only "a string", what a model or a client has to put in it. */
const spellings = new Map([
  ["numeric", 'A decimal number, such as "19.99".'],
  ["timestamp", "A date and time, such as 2030-01-31T09:30:00."],
  ["time", "A time of day, such as 09:30:00."],
  ["interval", 'A length of time, such as "3 days".'],
  ["bytea", "Base64."],
]);

/** An argument as a tool's or route's input, where null and absent are the same. */
export function inputField({ name, type, nullable }: SqlField, int8: Int8Form): Field {
  const description = type.kind === "scalar" ? spellings.get(type.name) : undefined;
  return { name, shape: shapeOf(type, int8), optional: nullable, description };
}
