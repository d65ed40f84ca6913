import { showAddress } from "../analysis/address.ts";
import type { Agent } from "../analysis/model.ts";
import { inputTypeOf, outputTypeOf } from "./agent.ts";
import { block, comment, quote, type Code } from "./code.ts";
import type { Module } from "./module.ts";

export function emitServer(agent: Agent, module: Module): Code {
  const { serve, exports } = agent;
  if (!serve) return [];
  const typeArguments = `<Context, ${inputTypeOf(agent, module)}, ${outputTypeOf(agent, module)}>`;
  const constructor = block(`constructor(options: ${module.runtime("http", "ServeOptions", "type")}${typeArguments})`, [
    `super({ ...options, method: ${quote(serve.method)}, path: ${quote(serve.path)} });`,
  ]);
  const base = module.runtime("http", "AgentServer") + typeArguments;
  return [
    ...comment(`Serves \`${exports.class}\` at \`${showAddress(serve)}\`.`),
    ...block(`export class ${serve.exports.class}<Context = undefined> extends ${base}`, constructor),
  ];
}
