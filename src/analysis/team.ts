// An agent together with the subagents that it can reach.
import type { Agent, AgentTool, Prompt } from "./model.ts";
import type { Field, ObjectShape, Shape } from "./shape.ts";
import { rowShape } from "./sql-shape.ts";

export interface Team {
  /** By name, the leader first. */
  agents: Map<string, Agent>;
  /** Every tool and subagent that any of them may call, by the name that the model uses. */
  tools: Map<string, AgentTool>;
  /** The one `input` that fills all of their prompts. */
  input: ObjectShape;
  /** The fields that `.auth` reads from the caller. */
  caller: ObjectShape;
}

export function nameOf(used: AgentTool): string {
  if (used.kind === "builtin") return used.key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  return used.kind === "tool" ? used.tool.name : used.name;
}

/** A subagent whose answer is `stubbed` never runs, so its own tools and inputs do not count. */
export function teamOf(leader: Agent, agentNamed: (name: string) => Agent, stubbed: Iterable<string> = []): Team {
  const skipped = new Set(stubbed);
  const agents = new Map([[leader.name, leader]]);
  const tools = new Map<string, AgentTool>();
  for (const agent of agents.values()) {
    for (const used of agent.tools) {
      tools.set(nameOf(used), used);
      if (used.kind === "subagent" && !skipped.has(used.name)) agents.set(used.name, agentNamed(used.name));
    }
  }
  const prompts = [...agents.values()].flatMap(promptsOf);
  const auth = [...tools.values()].flatMap((used) => (used.kind === "tool" && used.tool.link?.auth) || []);
  return { agents, tools, input: merged(prompts.flatMap(({ input }) => input.fields)), caller: merged(auth) };
}

export function promptsOf({ system, user }: Agent): Prompt[] {
  return [system, user].filter((prompt) => prompt !== undefined);
}

function merged(fields: Field[]): ObjectShape {
  const byName = new Map<string, Field>();
  for (const field of fields) {
    const other = byName.get(field.name);
    const both = other && { shape: mergedShape(other.shape, field.shape), optional: other.optional && field.optional };
    byName.set(field.name, { ...field, ...both });
  }
  return { kind: "object", fields: [...byName.values()] };
}

function mergedShape(a: Shape, b: Shape): Shape {
  if (a.kind === "object" && b.kind === "object") return merged([...a.fields, ...b.fields]);
  if (a.kind === "array" && b.kind === "array") return { ...a, item: mergedShape(a.item, b.item) };
  return a.kind === "any" ? b : a;
}

export function argumentsOf(used: AgentTool): ObjectShape {
  if (used.kind === "tool") return used.tool.shape;
  const names = used.kind === "subagent" ? ["task"] : nameOf(used) === "send_message" ? ["to", "message"] : [];
  return { kind: "object", fields: names.map((name) => ({ name, shape: { kind: "string" }, optional: false })) };
}

/** What a tool's query gives the model. Other tools declare no result. */
export function resultOf(used: AgentTool): Shape {
  const query = used.kind === "tool" ? used.tool.link?.query : undefined;
  if (query?.command !== "one" && query?.command !== "many") return { kind: "any" };
  const row = rowShape(query.typed.columns, query.int8);
  return query.command === "one" ? row : { kind: "array", item: row };
}
