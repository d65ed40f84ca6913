import type { Location } from "../syntax/source.ts";

/** The one description of data: tool parameters, output fields, prompt inputs, route inputs and SQL rows. */
export type Shape =
  | StringShape
  | NumberShape
  | { kind: "bool" }
  /** Any JSON value. */
  | { kind: "any" }
  /** An object whose properties are not declared. */
  | { kind: "record" }
  | EnumShape
  | ArrayShape
  | ObjectShape
  | { kind: "nullable"; inner: Shape }
  | NamedShape
  | { kind: "union"; variants: NamedShape[] }
  /** A type that one of the user's `.ts` files exports. Only `tsc` knows what is in it. */
  | { kind: "imported"; name: string; path: string };

/** Inclusive limits on a number, or on the length of a string or list. */
export interface Bounds {
  min?: number | undefined;
  max?: number | undefined;
}

export type StringFormat = "email" | "uuid" | "uri" | "date" | "date-time";

export interface StringShape extends Bounds {
  kind: "string";
  format?: StringFormat | undefined;
  pattern?: string | undefined;
}

export interface NumberShape extends Bounds {
  kind: "int" | "float";
}

export interface EnumShape {
  kind: "enum";
  values: { value: string; description?: string | undefined }[];
}

export interface ArrayShape extends Bounds {
  kind: "array";
  item: Shape;
  /** Whether generated code only reads it, so that a caller may pass a readonly array. */
  readonly?: boolean;
}

export interface ObjectShape {
  kind: "object";
  fields: Field[];
}

/** A use of a `.type`. As a variant of a union it is `tagged`: its objects also carry `"type": "<name>"`. */
export interface NamedShape {
  kind: "named";
  type: NamedType;
  tagged?: boolean;
}

export interface Field {
  name: string;
  shape: Shape;
  optional: boolean;
  description?: string | undefined;
  /** What an optional field decodes to when it is left out. */
  default?: string | number | boolean | undefined;
  location?: Location | undefined;
}

/** A `.type` declaration. Its fields may lead back to itself. */
export interface NamedType {
  name: string;
  description: string;
  shape: ObjectShape;
  recursive: boolean;
  /** Whether it, or a type that it leads to, has an optional field. */
  leadsToOptional: boolean;
  location: Location;
}

export const unionTag = "type";

export function fieldsOf(shape: ObjectShape | NamedShape): Field[] {
  if (shape.kind === "object") return shape.fields;
  if (!shape.tagged) return shape.type.shape.fields;
  const tag: Field = { name: unionTag, shape: { kind: "enum", values: [{ value: shape.type.name }] }, optional: false };
  return [tag, ...shape.type.shape.fields];
}

/** The shapes directly inside a shape. */
export function partsOf(shape: Shape): Shape[] {
  switch (shape.kind) {
    case "array":
      return [shape.item];
    case "nullable":
      return [shape.inner];
    case "union":
      return shape.variants;
    case "object":
      return shape.fields.map((field) => field.shape);
    case "named":
      return [shape.type.shape];
    default:
      return [];
  }
}

/** `root` and every shape inside it, as far as the `.type` references. */
export function ownShapes(root: Shape): Shape[] {
  return root.kind === "named" ? [root] : [root, ...partsOf(root).flatMap(ownShapes)];
}

export function leadsToOptional(root: Shape): boolean {
  return ownShapes(root).some((shape) =>
    shape.kind === "object"
      ? shape.fields.some((field) => field.optional)
      : shape.kind === "named" && shape.type.leadsToOptional,
  );
}

/** `root` and every shape inside it, each once, following `.type` references. */
export function shapesWithin(root: Shape): Set<Shape> {
  const found = new Set([root]);
  for (const shape of found) for (const part of partsOf(shape)) found.add(part);
  return found;
}
