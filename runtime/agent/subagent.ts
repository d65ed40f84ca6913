import { defineTool, FatalError, isObject, ToolError, type ToolContext, type ToolDefinition } from "../tool/index.ts";
import { AgentError } from "./errors.ts";
import { execute } from "./loop.ts";
import { Run } from "./run.ts";
import type { Setup } from "./setup.ts";
import type { RunState, Subrun } from "./state.ts";
import { callerKey, type Caller } from "./tool-context.ts";

/** How deeply subagents may nest. */
export const maxDepth = 8;

export interface SubagentArgs {
  task: string;
}

/** A subagent as its caller's model sees it: a tool that takes one task. */
export function subagentDefinition(name: string, description: string): ToolDefinition<SubagentArgs> {
  const task = {
    type: "string",
    description: "The task, with everything needed to do it: the agent sees nothing else.",
  };
  return defineTool({
    name,
    description,
    schema: { type: "object", properties: { task }, required: ["task"], additionalProperties: false },
    guard: (args) => isObject(args) && typeof args["task"] === "string" && Object.keys(args).length === 1,
  });
}

/** Runs an agent on a task from inside a tool call, and gives its answer. */
export async function runSubagent(setup: Setup, input: unknown, task: string, ctx: ToolContext): Promise<string> {
  if (task.trim() === "") throw new ToolError("the task is empty");
  const caller = (ctx as { [callerKey]?: Caller })[callerKey];
  if (caller && caller.run.depth >= maxDepth) throw new ToolError(`subagents may nest only ${maxDepth} deep`);

  const saved = caller && takeSaved(caller, setup.name, task);
  const parent = caller && {
    ...caller,
    adopt(state: RunState) {
      if (saved) saved.state = state;
      else (caller.call.subagents ??= []).push({ agent: setup.name, task, state });
    },
  };
  const origin = saved ? { state: saved.state } : { message: task };
  const run = new Run(setup, { ...origin, input, context: ctx.context, signal: ctx.signal }, undefined, parent);

  const running = execute(run);
  caller?.started.push(running);
  const result = await running.catch((error: unknown) => {
    throw error instanceof AgentError && error.cause instanceof FatalError ? error.cause : error;
  });
  // The calling loop sees the pause in the state. This only stops the code in between.
  if (result.status === "paused") throw new Error(`agent "${setup.name}" is waiting for an approval`);
  return setup.answer ? JSON.stringify(result.output) : result.text;
}

function takeSaved({ saved }: Caller, agent: string, task: string): Subrun | undefined {
  const index = saved.findIndex((subrun) => subrun.agent === agent && subrun.task === task);
  return index < 0 ? undefined : saved.splice(index, 1)[0];
}
