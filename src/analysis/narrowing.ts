// `.param` on a query's argument: it may allow less than the query does, and never more.
import { unfitDefault } from "../diagnostics/catalogue/fields.ts";
import { paramDoesNotFit } from "../diagnostics/catalogue/sql.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { oneOf } from "../diagnostics/words.ts";
import type { Section } from "../syntax/ast.ts";
import { fits } from "./fit.ts";
import type { Field, Shape } from "./shape.ts";

export function narrowField(inferred: Field, declared: Field, section: Section, report: Report): Field {
  const { name } = declared;
  const at = declared.location!;
  const hasType =
    declared.shape.kind !== "string" || section.fields.some((field) => field.name.text === name && field.type);
  const shape = hasType ? narrow(inferred.shape, declared.shape) : inferred.shape;
  if (!shape) report(paramDoesNotFit(at, name, describe(inferred.shape)));
  else if (declared.default === undefined) {
    if (declared.optional && !inferred.optional)
      report(paramDoesNotFit(at, name, `given; write \`sqlc.narg(${name})\` or a default`));
  } else if ((!hasType || fits(declared.default, declared.shape)) && !fits(declared.default, shape)) {
    report(unfitDefault(at, name));
  }
  return {
    ...declared,
    shape: shape ?? inferred.shape,
    optional: declared.optional || inferred.optional,
    description: [declared.description, inferred.description].filter(Boolean).join(" ") || undefined,
  };
}

function narrow(wide: Shape, declared: Shape): Shape | undefined {
  switch (wide.kind) {
    case "any":
      return declared;
    case "nullable":
      return narrow(wide.inner, declared);
    case "float":
      return declared.kind === "int" || declared.kind === "float" ? declared : undefined;
    case "array": {
      const item = declared.kind === "array" ? narrow(wide.item, declared.item) : undefined;
      return item && ({ ...declared, item } as Shape);
    }
    case "enum":
    case "string":
      if (declared.kind === "enum")
        return declared.values.every(({ value }) => fits(value, wide)) ? declared : undefined;
      if (declared.kind !== "string" || wide.kind === "enum") return declared.kind === "string" ? wide : undefined;
      if (wide.format && declared.format && wide.format !== declared.format) return undefined;
      return {
        ...declared,
        format: declared.format ?? wide.format,
        pattern: declared.pattern ?? wide.pattern,
        max: wide.max === undefined ? declared.max : Math.min(wide.max, declared.max ?? Infinity),
      };
    case "object":
      return declared.kind === "record" ? wide : undefined;
    default:
      return declared.kind === wide.kind ? declared : undefined;
  }
}

function describe(shape: Shape): string {
  if (shape.kind === "enum") return `one of ${oneOf(shape.values.map(({ value }) => value))}`;
  return `of type \`${spell(shape)}\``;
}

function spell(shape: Shape): string {
  if (shape.kind === "array") return `[]${spell(shape.item)}`;
  if (shape.kind === "nullable") return spell(shape.inner);
  return shape.kind === "string" && shape.format ? `string(${shape.format})` : shape.kind;
}
