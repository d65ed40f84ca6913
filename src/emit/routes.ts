import { pascalCase } from "../analysis/names.ts";
import type { FileRoutes, Operation } from "../analysis/route.ts";
import type { FileSql } from "../analysis/sql-tools.ts";
import { block, comment, list, literal, paragraphs, quote, wrap, type Code } from "./code.ts";
import { guardOf } from "./guards.ts";
import { jsonSchemaOf } from "./json-schema.ts";
import type { Module } from "./module.ts";
import { queryExport } from "./query.ts";
import { typeOf } from "./typescript.ts";

export function emitRoutes(routes: FileRoutes, caller: FileSql["caller"], module: Module): Code {
  return paragraphs([emitQueries(routes, module), emitClass(routes, caller, module)]);
}

function emitQueries({ operations, exports }: FileRoutes, module: Module): Code {
  const queries = new Map(operations.map(({ queryMember, query }) => [queryMember, query]));
  const members = [...queries].map(([name, query]) => {
    const params = query.exports.params ? `params: ${queryExport(query, "params", module)}` : "";
    const row = query.exports.row && queryExport(query, "row", module);
    const results: Record<string, string> = {
      one: `${row} | null`,
      many: `${row}[]`,
      exec: "void",
      execrows: "number",
    };
    return `${name}(${params}): ${module.global("Promise")}<${results[query.command]}>;`;
  });
  return [
    ...comment("The queries that the routes run, for a test to fake."),
    ...block(`export interface ${exports.queries}`, members),
  ];
}

function emitClass({ operations, exports }: FileRoutes, caller: FileSql["caller"], module: Module): Code {
  const routes = operations.map(({ route }) => route);
  const [isAnyPublic, isAllPublic] = [
    routes.some(({ isPublic }) => isPublic),
    routes.every(({ isPublic }) => isPublic),
  ];
  const readsCaller = routes.some(({ args }) => args.some(({ from }) => from === "caller"));
  const typeParameter = readsCaller ? `Caller extends ${caller!.name} = ${caller!.name}` : `Caller = unknown`;
  const typeArguments = `<${exports.queries}, Caller${isAnyPublic ? " | undefined" : ""}>`;
  const auth = `{ auth${isAllPublic ? "?" : ""}: ${module.runtime("http", "Auth", "type")}<Caller> }`;
  const options = `${module.runtime("http", "RoutesOptions", "type")}${typeArguments} & ${auth}`;

  const sql = ["classifyError", "hasFields", "withDatabase"].map((name) => {
    const local = module.runtime("sql", name);
    return local === name ? name : `${name}: ${local}`;
  });
  const definitions = module.helper("routes", "routeDefinitions", (name) => {
    const items = operations.map((operation) => definitionOf(operation, module));
    return block(`function ${name}()`, ["return [", items.flat(), "];"]);
  });
  return [
    ...comment(routes.map(({ name }) => `- \`${name}\``).join("\n")),
    ...block(
      `export class ${exports.class}<${typeParameter}> extends ${module.runtime("http", "Routes")}${typeArguments}`,
      block(`constructor(options: ${options})`, [`super(options, { ${sql.join(", ")} }, ${definitions}());`]),
    ),
  ];
}

function definitionOf({ route, query, name, queryMember }: Operation, module: Module): Code {
  const { address, args, map } = route;
  const types = [query.exports.params ? queryExport(query, "params", module) : "{}"];
  if (map) types.push(queryExport(query, "row", module));
  if (map?.result) types.push(...(typeOf(map.result, "input", module) as string[]));

  const sources = Object.fromEntries(args.map(({ param, from, field }) => [param.name, [from, field.name]]));
  const inputs = Object.entries(route.inputs).flatMap(([part, fields]): Code[] => {
    if (fields.length === 0) return [];
    const schema = wrap("schema: ", literal(jsonSchemaOf({ kind: "object", fields }, "args")), ",");
    const guard = guardOf(pascalCase(`${name} ${part}`), fields, "args", module);
    return [block(`${part}:`, [...schema, `guard: ${guard},`])];
  });
  const plain = (key: string, value: unknown) => (value === undefined ? [] : wrap(`${key}: `, literal(value), ","));
  const settings: Code = [
    `method: ${quote(address.method)},`,
    `path: ${quote(address.path)},`,
    ...plain("public", route.isPublic || undefined),
    `name: ${quote(queryMember)},`,
    `command: ${quote(query.command)},`,
    `run: ${queryExport(query, "function", module)},`,
    ...plain("args", args.length > 0 ? sources : undefined),
    ...(inputs.length > 0 ? wrap("inputs: ", list("{", inputs, "}"), ",") : []),
    ...plain("maxBytes", route.maxBytes),
    ...plain("status", route.status),
    ...plain("empty", route.empty),
    ...(map
      ? [`${map.isWhole ? "mapAll" : "map"}: ${module.import(module.options.fileSpecifier(map.path), map.name)},`]
      : []),
    ...plain("wrap", route.wrap),
    ...plain("cache", route.cache),
  ];
  return [...comment(route.description), `${module.runtime("http", "route")}<${types.join(", ")}>({`, settings, "}),"];
}
