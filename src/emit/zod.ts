// Shape -> zod schemas that accept what the decoders accept.
import type { CheckedFile, Declaration } from "../analysis/model.ts";
import { camelCase, pascalCase } from "../analysis/names.ts";
import { fieldsOf, unionTag } from "../analysis/shape.ts";
import type { Bounds, Field, NamedShape, Shape, StringShape } from "../analysis/shape.ts";
import { block, comment, list, propertyKey, quote, wrap, type Code } from "./code.ts";
import { differsByForm, inForm, type Form } from "./form.ts";
import { formatTests } from "./guards.ts";
import { Module, type EmitOptions } from "./module.ts";
import { typeOf } from "./typescript.ts";

interface Exported {
  name: string;
  description: string;
  shape: Shape;
  form: Form;
}

function exportedFor(declaration: Declaration): Exported[] {
  if (declaration.kind === "type") {
    const { type, exports } = declaration;
    return [
      { name: `${exports.type}Schema`, description: type.description, shape: { kind: "named", type }, form: "input" },
    ];
  }
  if (declaration.kind !== "tool" && declaration.kind !== "output") return [];
  const { description, shape } = declaration;
  return declaration.kind === "tool"
    ? [{ name: `${declaration.exports.args}Schema`, description, shape, form: "args" }]
    : [{ name: `${declaration.exports.type}Schema`, description, shape, form: "output" }];
}

export function hasZod({ declarations }: CheckedFile): boolean {
  return declarations.flatMap(exportedFor).length > 0;
}

/** It holds its own copy of each shared type that it uses, so no two such modules import each other. */
export function emitZod({ syntax, declarations }: CheckedFile, options: EmitOptions): string {
  const exported = declarations.flatMap(exportedFor);
  const module = new Module(
    syntax.source,
    exported.map(({ name }) => name),
    options,
    "zod",
  );
  const writer = new ZodWriter(module);
  const schemas = exported.map(({ name, description, shape, form }) => [
    ...comment(description),
    ...wrap(`export const ${name} = `, writer.schemaOf(shape, form), ";"),
  ]);
  return module.print([...writer.definitions, ...schemas]);
}

class ZodWriter {
  /** Of shared types, each after those that it needs when it is evaluated. */
  readonly definitions: Code[] = [];
  readonly #module: Module;
  readonly #z: string;
  readonly #names = new Map<string, string>();

  constructor(module: Module) {
    this.#module = module;
    this.#z = module.import("zod", "z");
  }

  schemaOf(shape: Shape, form: Form): Code {
    const z = this.#z;
    switch (shape.kind) {
      case "string":
        return [this.#string(shape)];
      case "int":
        return [`${z}.int()${boundsOf(shape)}`];
      case "float":
        return [`${z}.number()${boundsOf(shape)}`];
      case "bool":
        return [`${z}.boolean()`];
      case "any":
      case "imported":
        return [`${z}.unknown()`];
      case "record":
        return [`${z}.looseObject({})`];
      case "enum":
        return list(
          `${z}.enum([`,
          shape.values.map(({ value }) => [quote(value)]),
          "])",
        );
      case "array":
        return wrap(`${z}.array(`, this.schemaOf(shape.item, form), `)${boundsOf(shape)}`);
      case "nullable":
        return wrap("", this.schemaOf(shape.inner, form), ".nullable()");
      case "object":
        return this.#object(shape.fields, form);
      case "named":
        return [this.#named(shape, form)];
      case "union": {
        const variants = shape.variants.map((variant) => this.#named(variant, form));
        return [`${z}.discriminatedUnion(${quote(unionTag)}, [${variants.join(", ")}])`];
      }
    }
  }

  #string(shape: StringShape): string {
    const { format, pattern } = shape;
    // zod's own formats draw their lines elsewhere.
    const base = format
      ? `${this.#z}.stringFormat(${quote(format)}, ${this.#module.runtime("tool", formatTests[format])})`
      : `${this.#z}.string()`;
    const matching = pattern ? `.regex(new ${this.#module.global("RegExp")}(${quote(pattern)}, "u"))` : "";
    return base + boundsOf(shape) + matching;
  }

  #object(fields: Field[], form: Form): Code {
    const members = fields.map((field) => {
      const described = field.description ? `.describe(${quote(field.description)})` : "";
      return wrap(`${propertyKey(field.name)}: `, this.#member(inForm(field, form), form), described);
    });
    return list(`${this.#z}.strictObject({`, members, "})");
  }

  #member({ shape, optional, default: value }: Field, form: Form): Code {
    const schema = this.schemaOf(shape, form);
    if (!optional)
      return shape.kind === "any" ? wrap("", schema, '.refine((value): boolean => value != null, "Required")') : schema;
    const keepsNull = shape.kind === "nullable" && shape.inner.kind !== "any";
    if (value === undefined) {
      return keepsNull || form === "input"
        ? wrap("", schema, ".optional()")
        : wrap(`${this.#optional()}(`, schema, ")");
    }
    const written = typeof value === "string" ? quote(value) : String(value);
    return keepsNull
      ? wrap("", schema, `.default(${written})`)
      : wrap(`${this.#defaulted()}(`, schema, `, ${written})`);
  }

  #named(shape: NamedShape, form: Form): string {
    const { name, shape: body, recursive, description } = shape.type;
    const wanted = `${camelCase(name)}${shape.tagged ? "Variant" : "Type"}${differsByForm(body) ? `In${pascalCase(form)}` : ""}`;
    const key = `${name} ${wanted}`;
    if (this.#names.has(key)) return this.#names.get(key)!;
    const local = this.#module.claim(wanted);
    this.#names.set(key, local);

    const z = this.#z;
    const object = wrap("", this.#object(fieldsOf(shape), form), description ? `.describe(${quote(description)})` : "");
    if (!recursive) this.definitions.push(wrap(`const ${local} = `, object, ";"));
    else {
      // tsc cannot infer the type of a value that refers to itself.
      const [type] = typeOf(shape, form, this.#module) as string[];
      const annotation = `${z}.ZodLazy<${z}.ZodType<${type}, ${type}> & ${z}.core.$ZodTypeDiscriminable>`;
      this.definitions.push(wrap(`const ${local}: ${annotation} = ${z}.lazy(() => `, object, " as never);"));
    }
    return local;
  }

  #optional(): string {
    const z = this.#z;
    return this.#module.helper("optional", "optional", (name) => [
      ...comment("Null counts as absent."),
      ...block(`function ${name}<Schema extends ${z}.ZodType>(schema: Schema): ${z}.ZodExactOptional<Schema>`, [
        "return schema.nullish().overwrite((value) => value ?? undefined) as never;",
      ]),
    ]);
  }

  #defaulted(): string {
    const z = this.#z;
    return this.#module.helper("defaulted", "defaulted", (name) => [
      ...comment("Null also takes the default."),
      ...block(
        `function ${name}<Schema extends ${z}.ZodType>(schema: Schema, fallback: ${z}.output<Schema>): ${z}.ZodDefault<Schema>`,
        ["return schema.nullable().overwrite((value) => value ?? fallback).default(fallback as never) as never;"],
      ),
    ]);
  }
}

function boundsOf({ min, max }: Bounds): string {
  return `${min === undefined ? "" : `.min(${min})`}${max === undefined ? "" : `.max(${max})`}`;
}
