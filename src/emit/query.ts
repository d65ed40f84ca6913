import type { QueryLink } from "../analysis/query-link.ts";
import type { CheckedQueryFile, Query } from "../analysis/query.ts";
import type { Field } from "../analysis/shape.ts";
import { paramsShape, rowShape, scalarOf, type Int8Form } from "../analysis/sql-shape.ts";
import { isIdentifier } from "../analysis/names.ts";
import type { Command, SqlField } from "../sql/model.ts";
import { comment, list, literal, paragraphs, propertyKey, quote, templateText, wrap, type Code } from "./code.ts";
import { Module, type EmitOptions } from "./module.ts";
import { exportedType } from "./typescript.ts";

/** The module for a query file that has no errors. */
export function emitQueryFile({ source, queries }: CheckedQueryFile, options: EmitOptions): string {
  const module = new Module(
    source,
    queries.flatMap(({ exports }) => Object.values(exports)),
    options,
  );
  return module.print(queries.map((query) => emitQuery(query, module)));
}

const runners: Record<Command, string> = {
  one: "one",
  many: "many",
  exec: "exec",
  execrows: "execRows",
  execresult: "execResult",
  copyfrom: "copyFrom",
  batchexec: "exec",
  batchmany: "many",
  batchone: "one",
};

export function emitQuery({ name, command, description, typed, int8, exports }: Query, module: Module): Code {
  const members = (key: string, fields: SqlField[]) =>
    fields.length > 0 ? wrap(`${key}: `, membersOf(fields, int8, module), ",") : [];
  const typeArguments = [exports.params ?? "{}", ...(exports.row ? [exports.row] : [])].join(", ");
  const runner: Code = [
    `/* @__PURE__ */ ${module.runtime("sql", runners[command])}<${typeArguments}>({`,
    [
      `name: ${quote(name)},`,
      `text: \`${templateText(typed.text)}\`,`,
      ...members("params", typed.params),
      ...members("columns", typed.columns),
    ],
    "})",
  ];
  const value = command.startsWith("batch")
    ? wrap(`/* @__PURE__ */ ${module.runtime("sql", "batch")}(`, runner, ")")
    : runner;
  return paragraphs([
    exports.params ? exportedType(exports.params, undefined, paramsShape(typed.params, int8), "input", module) : [],
    exports.row ? exportedType(exports.row, undefined, rowShape(typed.columns, int8), "output", module) : [],
    [...comment(description), ...wrap(`export const ${exports.function} = `, value, ";")],
  ]);
}

function membersOf(fields: SqlField[], int8: Int8Form, module: Module): Code {
  return list(
    "[",
    fields.map((field) => wrap(`[${quote(field.name)}, `, codecOf(field, int8, module), "]")),
    "]",
  );
}

function codecOf({ type, nullable }: Omit<SqlField, "name">, int8: Int8Form, module: Module): Code {
  const runtime = (name: string) => module.runtime("sql", name);
  if (type.kind === "embed")
    return wrap(`{ ${nullable ? "nullable: true, " : ""}embed: `, membersOf(type.fields, int8, module), " }");
  if (nullable) return wrap(`${runtime("nullable")}(`, codecOf({ type, nullable: false }, int8, module), ")");
  switch (type.kind) {
    case "scalar":
      return [runtime(scalarOf(type.name, int8).codec)];
    case "enum":
      return [runtime("text")];
    case "composite":
      return wrap(`${runtime("composite")}(`, membersOf(type.fields, int8, module), ")");
    case "array": {
      const { item, nullableItems, dimensions, delimiter } = type;
      const layout = dimensions > 1 || delimiter !== "," ? `, ${literal({ dimensions, delimiter }).join("")}` : "";
      return wrap(`${runtime("array")}(`, codecOf({ type: item, nullable: nullableItems }, int8, module), `${layout})`);
    }
  }
}

/** The local name of a query's function or of one of its types, wherever it was generated. */
export function queryExport(query: Query, part: keyof Query["exports"], module: Module): string {
  return module.generated(query.location.source, query.exports[part]!, part === "function" ? "value" : "type");
}

export function memberOf(object: string, name: string): string {
  return isIdentifier(name) ? `${object}.${name}` : `${object}[${quote(name)}]`;
}

/** The object of a query's arguments. Each is read by name, so no input can reach an argument of the caller's. */
export function argumentsOf({ bindings }: QueryLink, caller: string, input: (field: Field) => string): Code {
  const members = bindings.map(({ param, from, field }) => [
    `${propertyKey(param.name)}: ${from === "caller" ? memberOf(caller, field.name) : input(field)}`,
  ]);
  return list("{", members, "}", 50);
}
