// Shape -> the straight-line test at the front of a decoder. It says only yes or no; the runtime explains a no.
import { pascalCase } from "../analysis/names.ts";
import { fieldsOf, type Bounds, type Field, type NamedShape, type Shape, type StringShape } from "../analysis/shape.ts";
import { block, quote, type Code } from "./code.ts";
import { differsByForm, inForm, type Form } from "./form.ts";
import type { Module } from "./module.ts";

export const formatTests = {
  email: "isEmail",
  uuid: "isUuid",
  uri: "isUri",
  date: "isDate",
  "date-time": "isDateTime",
};

interface Place {
  /** The expression under test. */
  value: string;
  /** What to call the test of an object that stands here. */
  name: string;
  /** How many objects and lists lie between the enclosing test's `value` and this one. */
  levels: number;
  /** Whether the enclosing test counts its depth, as those on a path to a recursive type must. */
  counts: boolean;
}

/** The name of a function `(value: unknown) => boolean` for an object with these fields. */
export function guardOf(typeName: string, fields: Field[], form: Form, module: Module): string {
  return new GuardWriter(form, module).objectGuard(`guard ${typeName}`, typeName, fields, false);
}

class GuardWriter {
  readonly #form: Form;
  readonly #module: Module;

  constructor(form: Form, module: Module) {
    this.#form = form;
    this.#module = module;
  }

  objectGuard(key: string, name: string, fields: Field[], counts: boolean): string {
    return this.#module.helper(key, `is${name}`, (local): Code => {
      const tests = [
        ...(counts ? [`depth < ${this.#check("maxNesting")}`] : []),
        `${this.#check("isObject")}(value)`,
        ...this.#fieldTests(
          key,
          name,
          fields.map((field) => inForm(field, this.#form)),
          counts,
        ),
      ];
      const lines = tests.map((test, index) => (index < tests.length - 1 ? `${test} &&` : test));
      return block(`function ${local}(value: unknown${counts ? ", depth: number" : ""}): boolean`, [
        "return (",
        lines,
        ");",
      ]);
    });
  }

  #check(name: string): string {
    return this.#module.runtime("tool", name);
  }

  /** Once every declared property has passed, counting the keys shows that there are no others. */
  #fieldTests(key: string, name: string, fields: Field[], counts: boolean): string[] {
    const tests: string[] = [];
    const optionalCounts: string[] = [];
    for (const field of fields) {
      const value = `value[${quote(field.name)}]`;
      const place = { value, name: name + pascalCase(field.name), levels: 1, counts };
      const all =
        field.shape.kind === "any" ? [`${value} != null`] : this.#tests(field.shape, place, `${key}.${field.name}`);
      // A missing default takes the runtime's path, which fills it in.
      if (!field.optional || field.default !== undefined) {
        tests.push(...all);
      } else {
        tests.push(`(${value} === undefined || ${conjunction(all)})`);
        optionalCounts.push(`(${value} === undefined ? 0 : 1)`);
      }
    }
    const required = fields.length - optionalCounts.length;
    const terms = required > 0 || optionalCounts.length === 0 ? [String(required), ...optionalCounts] : optionalCounts;
    return [...tests, `${this.#check("countKeys")}(value) === ${terms.join(terms.length > 3 ? " +\n      " : " + ")}`];
  }

  /** Tests that must all hold. */
  #tests(shape: Shape, place: Place, key: string): string[] {
    const { value, levels, counts } = place;
    const depth = counts ? `depth + ${levels}` : String(levels);
    switch (shape.kind) {
      case "string":
        return [`typeof ${value} === "string"`, ...this.#stringTests(shape, value)];
      case "int":
      case "float": {
        const test = `${this.#module.global("Number")}.${shape.kind === "int" ? "isSafeInteger" : "isFinite"}(${value})`;
        const bounds = boundTests(value, shape);
        // `tsc` learns nothing from the test itself.
        return bounds.length === 0 ? [test] : [`typeof ${value} === "number"`, test, ...bounds];
      }
      case "bool":
        return [`typeof ${value} === "boolean"`];
      case "any":
      case "imported":
        return [`${value} !== undefined`];
      case "record":
        return [`${this.#check("isObject")}(${value})`];
      case "enum":
        return [disjunction(shape.values.map((choice) => `${value} === ${quote(choice.value)}`))];
      case "nullable":
        return [`(${value} === null || ${conjunction(this.#tests(shape.inner, place, key))})`];
      case "union":
        return [disjunction(shape.variants.flatMap((variant) => this.#tests(variant, place, key)))];
      case "array": {
        const item = this.#tests(shape.item, { ...place, value: "item", levels: levels + 1 }, key).join(" && ");
        const every = `${value}.every((item: unknown) => ${item})`;
        return [`${this.#module.global("Array")}.isArray(${value})`, ...boundTests(`${value}.length`, shape), every];
      }
      case "object":
        return [`${this.objectGuard(key, place.name, shape.fields, counts)}(${value}${counts ? `, ${depth}` : ""})`];
      case "named":
        return [`${this.#namedGuard(shape)}(${value}${shape.type.recursive ? `, ${depth}` : ""})`];
    }
  }

  #namedGuard(shape: NamedShape): string {
    const { name, shape: body, recursive } = shape.type;
    const formName = differsByForm(body) ? `In${pascalCase(this.#form)}` : "";
    const title = `${pascalCase(name)}${shape.tagged ? "Variant" : ""}${formName}`;
    return this.objectGuard(`guard type(${name}) ${title}`, title, fieldsOf(shape), recursive);
  }

  #stringTests({ min, max, format, pattern }: StringShape, value: string): string[] {
    const tests: string[] = [];
    if (min !== undefined || max !== undefined)
      tests.push(`${this.#check("hasLength")}(${value}, ${min ?? 0}${max === undefined ? "" : `, ${max}`})`);
    if (format) tests.push(`${this.#check(formatTests[format])}(${value})`);
    if (pattern) {
      // Built from a string, since `tsc` refuses some valid regular expression literals.
      const write = (name: string) => [`const ${name} = new ${this.#module.global("RegExp")}(${quote(pattern)}, "u");`];
      tests.push(`${this.#module.helper(`pattern ${pattern}`, "pattern", write)}.test(${value})`);
    }
    return tests;
  }
}

function boundTests(value: string, { min, max }: Bounds): string[] {
  return [...(min === undefined ? [] : [`${value} >= ${min}`]), ...(max === undefined ? [] : [`${value} <= ${max}`])];
}

function conjunction(tests: string[]): string {
  return tests.length === 1 ? tests[0]! : `(${tests.join(" && ")})`;
}

function disjunction(tests: string[]): string {
  if (tests.length < 2) return tests[0] ?? "false";
  const line = tests.join(" || ");
  return `(${line.length > 90 ? tests.join(" ||\n      ") : line})`;
}
