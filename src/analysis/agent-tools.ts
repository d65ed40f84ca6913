// Resolves an agent's `.tools`: tools of the directory, other agents as subagents, and the built-in tools.
import * as problems from "../diagnostics/catalogue/declarations.ts";
import { inheritedName } from "../diagnostics/catalogue/fields.ts";
import { directivesNamed, type Section } from "../syntax/ast.ts";
import type { Location, Word } from "../syntax/source.ts";
import { namesOf } from "../syntax/words.ts";
import { declaringSections, type Directory } from "./directory.ts";
import { groupByCycle } from "./graph.ts";
import type { AgentTool } from "./model.ts";
import { camelCase, isInherited } from "./names.ts";
import { checkTool } from "./tool.ts";

/** A tool or agent of the directory with one of these names takes its place. */
export const builtinTools = ["send_message", "list_agents"];

export function checkAgentTools(agent: Section, directory: Directory): AgentTool[] {
  const tools: AgentTool[] = [];
  const taken = new Map<string, Location>();
  for (const [tool, name] of listedTools(agent, directory)) {
    const at = agent.source.at(name);
    const first = taken.get(tool.key);
    if (first) directory.report(problems.repeatedTool(at, tool.key, first));
    else if (isInherited(tool.key)) directory.report(inheritedName(at, tool.key));
    else tools.push(tool);
    taken.set(tool.key, first ?? at);
  }
  return tools;
}

function listedNames(agent: Section): Word[] {
  return directivesNamed(agent, "tools").flatMap(({ argument }) => namesOf(argument));
}

function listedTools(agent: Section, directory: Directory): [AgentTool, Word][] {
  const names = listedNames(agent);
  if (names.length === 0) {
    const own = declaringSections(directory.fileOf(agent.source)).filter(({ kind }) => kind === "tool");
    return own
      .filter((tool) => directory.named("tool", tool.name.text)[0] === tool)
      .map((tool) => [asTool(tool, directory), tool.name]);
  }
  if (names.length === 1 && names[0]!.text === "none" && directory.named("tool", "none").length === 0) return [];
  return names.flatMap((name): [AgentTool, Word][] => {
    const tool = resolve(name, agent, directory);
    return tool ? [[tool, name]] : [];
  });
}

function asTool(section: Section, directory: Directory): AgentTool {
  return { kind: "tool", key: camelCase(section.name.text), tool: checkTool(section, directory) };
}

function resolve(name: Word, agent: Section, directory: Directory): AgentTool | undefined {
  const { source } = agent;
  const at = source.at(name);
  const tool = directory.lookUp("tool", name, source);
  const subagent = directory.lookUp("agent", name, source);
  if (tool && subagent && subagent !== agent)
    directory.report(problems.ambiguousName(at, name.text, ["a tool", "an agent"]));
  if (tool) return asTool(tool, directory);
  if (!subagent && builtinTools.includes(name.text)) return { kind: "builtin", key: camelCase(name.text) };
  if (!subagent) return void directory.reportUnknown(["tool", "agent"], name, source, builtinTools);

  const wayBack = mayCycle(agent, subagent, directory) && pathBetween(subagent, agent, directory);
  if (wayBack) directory.report(problems.agentCycle(at, [agent.name.text, ...wayBack]));
  else if (!subagent.description)
    directory.report(problems.undescribedSubagent(at, name.text, subagent.source.at(subagent.name)));
  return { kind: "subagent", key: camelCase(name.text), name: name.text, description: subagent.description };
}

function subagentsOf(agent: Section, directory: Directory): Section[] {
  return listedNames(agent)
    .filter(({ text }) => directory.named("tool", text).length === 0)
    .flatMap(({ text }) => directory.named("agent", text));
}

function mayCycle(agent: Section, subagent: Section, directory: Directory): boolean {
  const groupOf = directory.once(mayCycle, () => {
    const groups = groupByCycle(directory.all("agent"), (caller) => subagentsOf(caller, directory));
    return new Map(groups.flatMap((group) => group.map((member) => [member, group])));
  });
  return groupOf.get(agent) === groupOf.get(subagent);
}

/** The names along the shortest chain of subagents from one agent to another, if there is one. */
function pathBetween(from: Section, to: Section, directory: Directory): string[] | undefined {
  const callers = new Map<Section, Section | undefined>([[from, undefined]]);
  for (const agent of callers.keys()) {
    for (const next of subagentsOf(agent, directory)) if (!callers.has(next)) callers.set(next, agent);
  }
  if (!callers.has(to)) return undefined;
  const path: string[] = [];
  for (let step: Section | undefined = to; step; step = callers.get(step)) path.unshift(step.name.text);
  return path;
}
