// Shape -> TypeScript types.
import type { ExportedEnum } from "../analysis/model.ts";
import { pascalCase } from "../analysis/names.ts";
import { unionTag, type Field, type NamedShape, type ObjectShape, type Shape } from "../analysis/shape.ts";
import { block, comment, list, propertyKey, quote, wrap, type Code } from "./code.ts";
import { differsByForm, inForm, type Form } from "./form.ts";
import type { Module } from "./module.ts";

export function typeOf(shape: Shape, form: Form, module: Module): Code {
  switch (shape.kind) {
    case "string":
      return ["string"];
    case "int":
    case "float":
      return ["number"];
    case "bool":
      return ["boolean"];
    case "any":
      return ["unknown"];
    case "record":
      return ["{ [key: string]: unknown }"];
    case "enum":
      return [module.enums.get(shape) ?? (shape.values.map(({ value }) => quote(value)).join(" | ") || "never")];
    case "nullable":
      return shape.inner.kind === "any" ? ["unknown"] : wrap("", typeOf(shape.inner, form, module), " | null");
    case "array": {
      const item = typeOf(shape.item, form, module);
      const element = needsParentheses(shape.item, module) ? wrap("(", item, ")") : item;
      return wrap(shape.readonly ? "readonly " : "", element, "[]");
    }
    case "object":
      return shape.fields.length === 0 ? ["{ [key: string]: never }"] : ["{", membersOf(shape, form, module), "}"];
    case "named":
      return [
        shape.tagged
          ? `({ ${unionTag}: ${quote(shape.type.name)} } & ${nameOf(shape, form, module)})`
          : nameOf(shape, form, module),
      ];
    case "union":
      return [shape.variants.flatMap((variant) => typeOf(variant, form, module)).join(" | ")];
    case "imported":
      return [module.import(module.options.fileSpecifier(shape.path), shape.name, "type")];
  }
}

function needsParentheses(item: Shape, module: Module): boolean {
  if (item.kind === "array") return item.readonly ?? false;
  return item.kind === "nullable" || item.kind === "union" || (item.kind === "enum" && !module.enums.has(item));
}

/** A `.type` is exported in its widest form. Where another form is narrower, the module that needs it declares it. */
function nameOf({ type }: NamedShape, form: Form, module: Module): string {
  const name = pascalCase(type.name);
  if (form === "input" || !differsByForm(type.shape)) return module.generated(type.location.source, name, "type");
  const exact = `${name}In${pascalCase(form)}`;
  return module.helper(`type ${exact}`, exact, (local) => objectType(local, type.shape, form, module));
}

function membersOf({ fields }: ObjectShape, form: Form, module: Module): Code {
  return fields.flatMap((declared) => {
    const field = inForm(declared, form);
    const mayBeAbsent = field.optional && field.default === undefined;
    const type = typeOf(field.shape, form, module);
    const ending = mayBeAbsent && form === "input" && declared.shape.kind !== "any" ? " | undefined;" : ";";
    return [
      ...comment(documentationOf(field)),
      ...wrap(`${propertyKey(field.name)}${mayBeAbsent ? "?" : ""}: `, type, ending),
    ];
  });
}

function documentationOf({ description, default: value }: Field): string | undefined {
  return value === undefined ? description : `${description ?? ""} (default: ${JSON.stringify(value)})`.trimStart();
}

/** An alias and not an interface, so that its values fit where any JSON object is wanted. */
export function objectType(name: string, shape: ObjectShape, form: Form, module: Module): Code {
  return shape.fields.length === 0
    ? [`type ${name} = {};`]
    : block(`type ${name} =`, membersOf(shape, form, module), "};");
}

export function exportedType(
  name: string,
  description: string | undefined,
  shape: ObjectShape,
  form: Form,
  module: Module,
): Code {
  return [...comment(description), ...wrap("export ", objectType(name, shape, form, module))];
}

export function emitEnum({ shape, exports }: ExportedEnum): Code {
  const values = shape.values.map(({ value }) => [quote(value)]);
  return [
    ...wrap(`export const ${exports.values} = `, list("[", values, "]"), " as const;"),
    `export type ${exports.type} = (typeof ${exports.values})[number];`,
  ];
}
