import type { Agent as RuntimeAgent, Hooks, Model } from "agentflow/agent";
import type { JsonObject } from "../analysis/fit.ts";
import type { Agent, AgentTool, Prompt } from "../analysis/model.ts";
import { nameOf } from "../analysis/team.ts";
import type { Stubs } from "../analysis/test-model.ts";
import { implementationOf, stubbed, unimplemented, type Implementation, type ToolSources } from "./toolbox.ts";
import type { Workspace } from "./workspace.ts";

export type BuiltAgent = RuntimeAgent<unknown, JsonObject, unknown>;

export interface AgentSetup extends ToolSources {
  model: Model;
  /** Fills the prompts of the agent and of its subagents. */
  input: JsonObject;
  stubs?: Stubs | undefined;
}

/** The generated agent, with its subagents on the same model. Each of them gets `hooks`. */
export async function buildAgent(leader: Agent, workspace: Workspace, setup: AgentSetup, hooks: Hooks = {}) {
  const { model, input, stubs = new Map() } = setup;
  // An agent with errors may name subagents in a cycle.
  await workspace.exported(leader, leader.exports.class);
  const { agents } = workspace.teamOf(leader, stubs.keys());
  const implementations = new Map<string, Implementation>();

  async function implement(used: AgentTool): Promise<Implementation> {
    const own = stubs.get(nameOf(used));
    if (own) return stubbed(own);
    if (used.kind === "tool") return implementationOf(used.tool, workspace, setup);
    if (used.kind === "builtin") return unimplemented(nameOf(used), setup);
    return (await build(agents.get(used.name)!)).asTool({ input }) as Implementation;
  }

  async function build(agent: Agent): Promise<BuiltAgent> {
    const Class = await workspace.exported<new (options: object) => BuiltAgent>(agent, agent.exports.class);
    for (const used of agent.tools) {
      if (!implementations.has(nameOf(used))) implementations.set(nameOf(used), await implement(used));
    }
    const tools = Object.fromEntries(agent.tools.map((used) => [used.key, implementations.get(nameOf(used))]));
    const messenger = {
      send: implementations.get("send_message") ?? (() => {}),
      list: implementations.get("list_agents"),
    };
    // One call at a time, so that a replay meets its stubs and rows in the order that the recording did.
    return new Class({ ...hooks, model, tools, messenger, concurrency: 1 });
  }
  return build(leader);
}

export async function renderPrompt(prompt: Prompt, workspace: Workspace, input: JsonObject): Promise<string> {
  const Class = await workspace.exported<new (input: JsonObject) => object>(prompt, prompt.exports.class);
  return new Class(input).toString();
}
