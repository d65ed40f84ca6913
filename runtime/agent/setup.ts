import type { AnyTool } from "../tool/index.ts";
import { answerFormat, schemaInstruction, type AnswerFormat } from "./answer.ts";
import { AgentError } from "./errors.ts";
import { combineHooks, type Hooks } from "./hooks.ts";
import type { Capabilities } from "./model.ts";
import type { AgentOptions } from "./options.ts";
import type { SystemPart } from "./system.ts";

export type AnyAgentOptions = AgentOptions<unknown, unknown, unknown>;

/** An agent's options, checked and with defaults filled in. No run changes it. */
export interface Setup {
  readonly options: AnyAgentOptions;
  readonly name: string;
  readonly hooks: Hooks;
  readonly capabilities: Capabilities;
  readonly system: readonly SystemPart[];
  readonly tools: readonly AnyTool[];
  readonly toolsByName: ReadonlyMap<string, AnyTool>;
  readonly answer: AnswerFormat | undefined;
  readonly maxTurns: number;
  readonly maxToolCalls: number;
  readonly concurrency: number;
}

/** Tools and lists of tools as one list. A tool replaces an earlier one of the same name, in its place. */
export function toolSet<Context = unknown>(
  ...tools: (AnyTool<Context> | readonly AnyTool<Context>[])[]
): AnyTool<Context>[] {
  return [...new Map(tools.flat().map((tool) => [tool.name, tool])).values()];
}

export function createSetup(options: AnyAgentOptions): Setup {
  const { name = "agent", model, maxTurns = 10, maxToolCalls = Infinity, concurrency = 16 } = options;
  const invalid = (problem: string) => new TypeError(`agent "${name}": ${problem}`);
  if (typeof model?.generate !== "function") throw invalid(`"model" must have a generate method`);
  for (const [option, value, least] of [
    ["maxTurns", maxTurns, 1],
    ["maxToolCalls", maxToolCalls, 0],
    ["concurrency", concurrency, 1],
  ] as const) {
    if (!(value >= least && Math.floor(value) === value)) {
      throw invalid(`"${option}" must be a whole number of at least ${least}, not ${value}`);
    }
  }

  const tools = [...(options.tools ?? [])];
  const toolsByName = new Map<string, AnyTool>();
  for (const tool of tools) {
    if (typeof tool?.run !== "function") throw invalid(`tool "${tool?.name}" has no implementation`);
    if (toolsByName.has(tool.name)) throw invalid(`two tools are named "${tool.name}"`);
    toolsByName.set(tool.name, tool);
  }
  if (typeof options.toolChoice === "object" && !toolsByName.has(options.toolChoice.name)) {
    throw invalid(`"toolChoice" names "${options.toolChoice.name}", which is not one of its tools`);
  }

  const capabilities = model.capabilities ?? {};
  const lacking = lackingCapability(options, capabilities);
  if (lacking) {
    throw new AgentError("invalid_request_error", `agent "${name}": the model ${lacking}`, {
      provider: model.provider,
    });
  }

  const answer = options.output && answerFormat(name, options.output, options.outputSchema);
  const system = [options.system ?? []].flat();
  if (answer && capabilities.structuredOutput === false) {
    system.push(schemaInstruction(answer.described));
  }
  return {
    options: { ...options },
    name,
    hooks: combineHooks(options, {}),
    capabilities,
    system,
    tools,
    toolsByName,
    answer,
    maxTurns,
    maxToolCalls,
    concurrency,
  };
}

function lackingCapability(options: AnyAgentOptions, capabilities: Capabilities): string | undefined {
  const { model, tools = [], toolChoice, thinking = "off", maxTokens = 0 } = options;
  const { maxOutputTokens = Infinity, maxContextTokens } = capabilities;
  if (tools.length > 0 && capabilities.tools === false) return "cannot call tools";
  if ((toolChoice === "required" || typeof toolChoice === "object") && capabilities.forcedToolChoice === false) {
    return "cannot be forced to call a tool";
  }
  if (thinking !== "off" && capabilities.thinking === false) return "does not support thinking";
  if (maxTokens > maxOutputTokens) return `generates at most ${maxOutputTokens} tokens, but maxTokens is ${maxTokens}`;
  if (options.preflight && !(model.countTokens && maxContextTokens)) {
    return "needs countTokens and capabilities.maxContextTokens for preflight";
  }
  return undefined;
}
