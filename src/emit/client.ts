// A file's routes and served agents as `fetch` clients. They import only types from the server's side.
import { showAddress } from "../analysis/address.ts";
import type { Agent, CheckedFile } from "../analysis/model.ts";
import { isPlainText } from "../analysis/route-inputs.ts";
import type { Operation } from "../analysis/route.ts";
import type { Field } from "../analysis/shape.ts";
import { fileTypeName } from "../analysis/sql-tools.ts";
import { pascalCase } from "../analysis/names.ts";
import { outputTypeOf } from "./agent.ts";
import { block, comment, list, literal, paragraphs, propertyKey, quote, wrap, type Code } from "./code.ts";
import { Module, type EmitOptions } from "./module.ts";
import { memberOf, queryExport } from "./query.ts";
import { exportedType, typeOf } from "./typescript.ts";

type Served = Agent & { serve: NonNullable<Agent["serve"]> };

function servedAgents({ declarations }: CheckedFile): Served[] {
  return declarations.filter((found): found is Served => found.kind === "agent" && found.serve !== undefined);
}

export function hasClient(file: CheckedFile): boolean {
  return file.routes !== undefined || servedAgents(file).length > 0;
}

export function emitClient(file: CheckedFile, options: EmitOptions): string {
  const { source } = file.syntax;
  const module = new Module(source, [], options, "client");
  // Exports take their names before any import does.
  const agents = servedAgents(file).map((agent) => ({ agent, name: module.claim(`${agent.exports.class}Client`) }));
  const operations = (file.routes?.operations ?? []).map((operation) => ({
    ...operation,
    inputType: module.claim(`${pascalCase(operation.name)}Input`.replace(/^(?=\d)/, "_")),
  }));
  const routes =
    operations.length > 0 ? emitRoutesClient(module.claim(`${fileTypeName(source)}Client`), operations, module) : [];
  return module.print([routes, ...agents.map(({ agent, name }) => emitAgentClient(name, agent, module))]);
}

type Method = Operation & { inputType: string };

const inputsOf = ({ route: { inputs } }: Operation): Field[] => [...inputs.path, ...inputs.query, ...inputs.body];

function emitRoutesClient(name: string, methods: Method[], module: Module): Code {
  const inputTypes = methods
    .filter((method) => inputsOf(method).length > 0)
    .map((method) =>
      exportedType(method.inputType, undefined, { kind: "object", fields: inputsOf(method) }, "input", module),
    );
  const connection = module.runtime("client", "Connection");
  const members = [
    [`readonly #connection: ${connection};`],
    block(`constructor(options?: ${module.runtime("client", "ClientOptions", "type")})`, [
      `this.#connection = new ${connection}(options);`,
    ]),
    ...methods.map((method) => emitMethod(method, module)),
  ];
  return paragraphs([...inputTypes, block(`export class ${name}`, paragraphs(members))]);
}

function emitMethod(method: Method, module: Module): Code {
  const { route, name, inputType } = method;
  const { address, inputs } = route;
  const fields = inputsOf(method);
  const input = `input: ${inputType}${fields.every((field) => field.optional) ? " = {}" : ""}`;
  const parameters = [
    ...(fields.length > 0 ? [input] : []),
    `options?: ${module.runtime("client", "CallOptions", "type")}`,
  ];
  const result = resultOf(method, module);

  const read = (field: Field) => memberOf("input", field.name);
  const part = (key: string, own: Field[], valueOf = read): Code[] => {
    const members = own.map((field) => [`${propertyKey(field.name)}: ${valueOf(field)}`]);
    return own.length > 0 ? [wrap(`${key}: `, list("{", members, "}"))] : [];
  };
  const call = [
    [`method: ${quote(address.method)}`],
    [`path: ${quote(address.path)}`],
    ...part("params", inputs.path),
    ...part("query", inputs.query, (field) => queryValueOf(field, read(field), module)),
    ...part("body", inputs.body),
  ];
  return [
    ...comment([route.description, `\`${route.name}\``].filter(Boolean).join("\n\n")),
    ...block(
      `${propertyKey(name)}(${parameters.join(", ")}): ${module.global("Promise")}<${result ?? "void"}>`,
      wrap(`return this.#connection.${result ? "json" : "empty"}(`, list("{", call, "}"), ", options);"),
    ),
  ];
}

/** What is not plain text goes in a URL as JSON, and a list by repeating its name. */
function queryValueOf({ shape, optional }: Field, value: string, module: Module): string {
  if (isPlainText(shape) || (shape.kind === "array" && isPlainText(shape.item))) return value;
  const stringify = `${module.global("JSON")}.stringify`;
  if (shape.kind === "array") return `${value}${optional ? "?" : ""}.map((item) => ${stringify}(item))`;
  return `${stringify}(${value}${optional ? " ?? undefined" : ""})`;
}

/** The type of a success's body, if it has one. */
function resultOf({ route, query }: Operation, module: Module): string | undefined {
  const { map, status, address } = route;
  if (status === 204 || address.method === "HEAD" || (query.command !== "one" && query.command !== "many"))
    return undefined;
  const item = map ? mappedType(map, module) : queryExport(query, "row", module);
  const value = query.command === "many" && !map?.isWhole ? `${item}[]` : item;
  return route.wrap === undefined ? value : `{ ${propertyKey(route.wrap)}: ${value} }`;
}

function mappedType({ result, path, name }: NonNullable<Operation["route"]["map"]>, module: Module): string {
  if (result) return typeOf(result, "input", module)[0] as string;
  const mapper = module.import(module.options.fileSpecifier(path), name, "type");
  const returned = `${module.global("Awaited")}<${module.global("ReturnType")}<typeof ${mapper}>>`;
  return `${module.runtime("client", "Serialized", "type")}<${returned}>`;
}

function emitAgentClient(name: string, agent: Served, module: Module): Code {
  const { method, path, parameters } = agent.serve;
  const names = parameters.map(({ text }) => quote(text)).join(" | ") || "never";
  const base = `${module.runtime("client", "AgentClient")}<${outputTypeOf(agent, module)}, ${names}>`;
  const constructor = block(
    `constructor(options?: ${module.runtime("client", "ClientOptions", "type")})`,
    wrap("super(", literal({ method, path }), ", options);"),
  );
  return [
    ...comment(`Calls \`${showAddress(agent.serve)}\`.`),
    ...block(`export class ${name} extends ${base}`, constructor),
  ];
}
