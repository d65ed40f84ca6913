import type { Tool } from "../analysis/model.ts";
import { camelCase } from "../analysis/names.ts";
import type { QueryLink } from "../analysis/query-link.ts";
import type { FileSql } from "../analysis/sql-tools.ts";
import { block, comment, literal, paragraphs, quote, wrap, type Code } from "./code.ts";
import type { Module } from "./module.ts";
import { argumentsOf, emitQuery, memberOf, queryExport } from "./query.ts";
import { exportedType } from "./typescript.ts";

export function emitFileSql(sql: FileSql, module: Module): Code {
  const { queries, caller } = sql;
  return paragraphs([
    ...queries.map((query) => emitQuery(query, module)),
    caller ? exportedType(caller.name, "What `.auth` reads from the caller.", caller.shape, "args", module) : [],
    emitSqlTools(sql, module),
  ]);
}

/** Its members are own properties, so that an instance can be spread beside other tools. */
function emitSqlTools({ tools, caller }: FileSql, module: Module): Code {
  if (!tools) return [];
  const hasAuth = tools.members.some(({ link }) => link.auth.length > 0);
  const typeParameters = hasAuth
    ? `Context = ${caller!.name}, Caller extends ${caller!.name} = ${caller!.name}`
    : "Context = unknown, Caller = undefined";
  const options = module.runtime("sql", hasAuth ? "AuthSqlToolsOptions" : "SqlToolsOptions", "type");
  const handler = module.runtime("sql", "SqlToolHandler", "type");
  const members = tools.members.flatMap(({ name, description, exports }) => [
    ...comment(description),
    `readonly ${camelCase(name)}: ${handler}<${exports.args}, Context>;`,
  ]);
  const constructor = block(
    `constructor(options: ${options}<Context, Caller>)`,
    tools.members.flatMap((tool) => assignment(tool, module)),
  );
  return block(`export class ${tools.name}<${typeParameters}>`, paragraphs([members, constructor]));
}

function assignment({ name, link }: Tool & { link: QueryLink }, module: Module): Code {
  const { query, auth, inputs, empty, bindings } = link;
  const parameters =
    auth.length > 0
      ? `db, ${inputs.fields.length > 0 ? "args" : "_args"}, caller`
      : bindings.length > 0
        ? "db, args"
        : "db";
  const call = `run: (${parameters}) => ${queryExport(query, "function", module)}(db`;
  const settings: Code = [
    `command: ${quote(query.command)},`,
    ...(auth.length > 0 ? wrap("auth: ", literal(auth.map((field) => field.name)), ",") : []),
    ...(empty ? [`empty: ${quote(empty.text)},`] : []),
    ...(bindings.length > 0
      ? wrap(
          `${call}, `,
          argumentsOf(link, "caller", (field) => memberOf("args", field.name)),
          "),",
        )
      : [`${call}),`]),
  ];
  return [`this.${camelCase(name)} = ${module.runtime("sql", "sqlTool")}(options, {`, settings, "});"];
}
