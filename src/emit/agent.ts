import type { Agent, AgentTool, Prompt } from "../analysis/model.ts";
import { block, comment, list, paragraphs, quote, wrap, type Code } from "./code.ts";
import type { Module } from "./module.ts";

/** A tool that the user implements. */
type OwnTool = Exclude<AgentTool, { kind: "builtin" }>;

export function emitAgent(agent: Agent, module: Module): Code {
  const { exports } = agent;
  const tools = agent.tools.filter((tool) => tool.kind !== "builtin");
  const outputType = outputTypeOf(agent, module);
  const baseOptions = `${module.runtime("agent", "DeclaredAgentOptions", "type")}<Context, ${outputType}>`;
  const toolsMember = tools.length > 0 ? [`tools: ${exports.tools}<Context>;`] : [];
  const messengerMember =
    tools.length < agent.tools.length ? [`messenger: ${module.runtime("thread", "Messenger", "type")}<Context>;`] : [];
  const base = `${module.runtime("agent", "Agent")}<Context, ${inputTypeOf(agent, module)}, ${outputType}>`;
  const constructor = block(`constructor(options: ${exports.options}<Context>)`, [
    "super({",
    settingsOf(agent, module),
    "});",
  ]);
  return paragraphs([
    tools.length > 0
      ? block(
          `export interface ${exports.tools}<Context = undefined>`,
          tools.flatMap((tool) => memberFor(tool, module)),
        )
      : [],
    block(`export interface ${exports.options}<Context = undefined> extends ${baseOptions}`, [
      ...toolsMember,
      ...messengerMember,
    ]),
    [
      ...comment(agent.description),
      ...block(`export class ${exports.class}<Context = undefined> extends ${base}`, constructor),
    ],
  ]);
}

/** The type of the `input` that fills an agent's prompts. */
export function inputTypeOf({ system, user }: Agent, module: Module): string {
  const prompts = [system, user].filter(
    (prompt): prompt is Prompt => prompt !== undefined && prompt.input.fields.length > 0,
  );
  const names = new Set(prompts.map(({ section, exports }) => module.generated(section.source, exports.input, "type")));
  return [...names].join(" & ") || "undefined";
}

export function outputTypeOf({ output }: Agent, module: Module): string {
  return output ? module.generated(output.section.source, output.exports.type, "type") : "undefined";
}

function memberFor(used: OwnTool, module: Module): Code {
  const implementation = module.runtime("tool", "ToolImplementation", "type");
  if (used.kind === "subagent")
    return [...comment(used.description), `${used.key}: ${implementation}<{ task: string }, Context>;`];
  const { section, exports, description } = used.tool;
  return [
    ...comment(description),
    `${used.key}: ${implementation}<${module.generated(section.source, exports.args, "type")}, Context>;`,
  ];
}

function settingsOf(agent: Agent, module: Module): Code {
  const { name, description, system, user, output, maxTurns, maxToolCalls } = agent;
  const tools = [...agent.tools.map((tool) => [implementationOf(tool, module)]), ["...(options.extraTools ?? [])"]];
  const settings = [
    "...options",
    `name: ${quote(name)}`,
    description && `description: ${quote(description)}`,
    system && `system: ${rendererOf(system, system.hasCacheBreakpoint ? "toBlocks" : "toString", module)}`,
    user && `user: ${rendererOf(user, "toString", module)}`,
    output && `output: ${module.generated(output.section.source, output.exports.definition)}`,
    maxTurns && `maxTurns: options.maxTurns ?? ${maxTurns}`,
    maxToolCalls && `maxToolCalls: options.maxToolCalls ?? ${maxToolCalls}`,
  ];
  return [...settings.filter(Boolean).map((setting) => `${setting},`), ...wrap("tools: ", list("[", tools, "]"), ",")];
}

function rendererOf({ section, exports, input }: Prompt, method: string, module: Module): string {
  const className = module.generated(section.source, exports.class);
  return input.fields.length > 0
    ? `({ input }) => new ${className}(input).${method}()`
    : `() => new ${className}().${method}()`;
}

function implementationOf(used: AgentTool, module: Module): string {
  if (used.kind === "builtin") return `${module.runtime("thread", `${used.key}Tool`)}(options.messenger)`;
  const definition =
    used.kind === "tool"
      ? module.generated(used.tool.section.source, used.tool.exports.definition)
      : `${module.runtime("agent", "subagentDefinition")}(${quote(used.name)}, ${quote(used.description)})`;
  return `${module.runtime("tool", "implement")}(${definition}, options.tools.${used.key}, options.tools)`;
}
