import { toolNamePattern, type Tool } from "../tool/index.ts";
import { invalidRequest } from "./errors.ts";
import { execute } from "./loop.ts";
import { requestOf } from "./model-call.ts";
import type { Model } from "./model.ts";
import type { AgentOptions, AnyRunOptions, InputOption, Needed, RunArgument } from "./options.ts";
import type { AgentEvent, RunResult } from "./result.ts";
import { Run } from "./run.ts";
import { createSetup, type AnyAgentOptions, type Setup } from "./setup.ts";
import { start } from "./start.ts";
import { EventStream } from "./stream.ts";
import { runSubagent, subagentDefinition, type SubagentArgs } from "./subagent.ts";

/** What sessions, threads and servers need of an agent. Any copy of the runtime's `Agent` fits. */
export interface Runnable<Context = undefined, Input = undefined, Output = undefined> {
  readonly name: string;
  readonly description: string;
  readonly model: Model;
  /** Whether the agent answers with an `output`. */
  readonly hasOutput: boolean;
  run(options: RunArgument<Context, Input>): Promise<RunResult<Output>>;
  stream(options: RunArgument<Context, Input>): AsyncIterableIterator<AgentEvent<Output>>;
  countTokens(options: RunArgument<Context, Input>): Promise<number>;
}

export type AsToolOptions<Input> = InputOption<Input> & { name?: string | undefined; description?: string | undefined };

/** A model, its instructions and its tools. It keeps nothing between runs, so any number can share it. */
export class Agent<Context = undefined, Input = undefined, Output = undefined> implements Runnable<
  Context,
  Input,
  Output
> {
  readonly name: string;
  readonly description: string;
  readonly model: Model;
  readonly hasOutput: boolean;
  readonly #setup: Setup;

  constructor(options: AgentOptions<Context, Input, Output>) {
    this.#setup = createSetup(options as AnyAgentOptions);
    this.name = this.#setup.name;
    this.description = options.description ?? "";
    this.model = options.model;
    this.hasOutput = options.output !== undefined;
  }

  /** Calls the model and its tools until it answers, or until a call needs approval. */
  run(options: RunArgument<Context, Input>): Promise<RunResult<Output>> {
    return execute(new Run(this.#setup, optionsOf(options))) as Promise<RunResult<Output>>;
  }

  /** `run` as events, ending with `done`. Leaving the loop early cancels the run. */
  stream(options: RunArgument<Context, Input>): AsyncIterableIterator<AgentEvent<Output>> {
    return new EventStream(this.#setup, optionsOf(options)) as AsyncIterableIterator<AgentEvent<Output>>;
  }

  /** The size of the first request that `run` would send, leaving `beforeTurn` aside. */
  countTokens(options: RunArgument<Context, Input>): Promise<number> {
    return new Run(this.#setup, optionsOf(options)).supervise(async (run) => {
      if (!this.model.countTokens) throw invalidRequest("the model cannot count tokens");
      await start(run);
      return this.model.countTokens(requestOf(run));
    });
  }

  /** This agent as a tool for another. It sees only the task, and inherits the caller's `context` and `signal`. */
  asTool(
    ...[options]: {} extends InputOption<Input> ? [options?: AsToolOptions<Input>] : [options: AsToolOptions<Input>]
  ): Tool<SubagentArgs, Needed<Context>> {
    const { name = this.name, description = this.description, input } = options ?? {};
    if (!toolNamePattern.test(name)) throw new TypeError(`"${name}" cannot name a tool: give asTool another name`);
    const { schema, decode } = subagentDefinition(name, description);
    return { name, description, schema, decode, run: ({ task }, ctx) => runSubagent(this.#setup, input, task, ctx) };
  }
}

function optionsOf(argument: unknown): AnyRunOptions {
  return typeof argument === "string" ? { message: argument } : (argument ?? {});
}
