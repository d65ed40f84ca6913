import type { AnyTool, JsonSchema, StandardSchema } from "../tool/index.ts";
import type { Awaitable, Hooks, RunInfo } from "./hooks.ts";
import type { Message, UserMessage } from "./message.ts";
import type { Model, Thinking, ToolChoice } from "./model.ts";
import type { Decisions, RunState } from "./state.ts";
import type { PromptValues, SystemPrompt } from "./system.ts";

interface Settings<Context, Output> extends Hooks<Context> {
  model: Model;
  /** The most model calls in a run. On the last, the model may not call tools. Default 10. */
  maxTurns?: number | undefined;
  /** The most tool calls in a run. Later ones are refused, and the model answers without tools. */
  maxToolCalls?: number | undefined;
  /** How many of a turn's calls run at once. Default 16. */
  concurrency?: number | undefined;
  /** `required` and a named tool hold until the model has made a call, so that it can then answer. */
  toolChoice?: ToolChoice | undefined;
  thinking?: Thinking | undefined;
  /** The most tokens that the model may generate in a turn. */
  maxTokens?: number | undefined;
  metadata?: Readonly<Record<string, string>> | undefined;
  /** Vets an answer: the output, or the text if the agent has none. A string rejects it, and the model reads why. */
  check?:
    | ((
        answer: NoInfer<[Output] extends [undefined] ? string : Output>,
        run: RunInfo<Context>,
      ) => Awaitable<string | null | void>)
    | undefined;
  /** Counts each request's tokens first, and fails without sending one that is past the model's window. */
  preflight?: boolean | undefined;
  /** Makes `stream` fail on a model that cannot stream, where it would give each turn in one burst. */
  requireStreaming?: boolean | undefined;
}

export interface AgentOptions<Context = undefined, Input = undefined, Output = undefined> extends Settings<
  Context,
  Output
> {
  /** For traces, and for the tool that `asTool` makes. Default `agent`. */
  name?: string | undefined;
  /** Tells another agent's model when to call this one. */
  description?: string | undefined;
  system?: SystemPrompt<Context, Input> | undefined;
  /** The first user message of a new conversation. */
  user?: ((values: PromptValues<Context, Input>) => Awaitable<UserMessage["content"]>) | undefined;
  tools?: readonly AnyTool<Context>[] | undefined;
  /** What the final answer must be. */
  output?: StandardSchema<Output> | undefined;
  /** The JSON Schema that the model sees, when `output` has none. */
  outputSchema?: JsonSchema | undefined;
}

/** What a generated agent takes, besides its tools. */
export interface DeclaredAgentOptions<Context = undefined, Output = undefined> extends Settings<Context, Output> {
  /** Tools to offer beside the declared ones. */
  extraTools?: readonly AnyTool<Context>[] | undefined;
}

/** The options of a run, less `input` and `context`. */
export interface RunSettings<Context = unknown> extends Hooks<Context> {
  /** The conversation so far. */
  messages?: readonly Message[] | undefined;
  /** The new user message. */
  message?: UserMessage["content"] | undefined;
  /** An operator's instruction, added after `message`. */
  note?: string | undefined;
  /** A paused or checkpointed run to carry on with, in place of the three above. */
  state?: RunState | undefined;
  decisions?: Decisions | undefined;
  signal?: AbortSignal | undefined;
  /** Added to the agent's own. */
  metadata?: Readonly<Record<string, string>> | undefined;
}

export type InputOption<Input> = undefined extends Input
  ? { input?: Input }
  : {} extends Input
    ? { input?: Input | undefined }
    : { input: Input };

// A mapped type, so that tsc compares agents by their members: `Agent<unknown>` then fits a plain `Agent`.
export type ContextOption<Context> = { context?: Context } & {
  [Key in undefined extends Context ? never : "context"]-?: Context;
};

/** `input` and `context`, each required only when the agent needs it. */
export type RunValues<Context, Input> = InputOption<Input> & ContextOption<Context>;

/** An agent with no context type takes any context. */
export type Needed<Context> = [Context] extends [undefined] ? unknown : Context;

export type RunOptions<Context = undefined, Input = undefined> = RunSettings<Needed<Context>> &
  RunValues<Context, Input>;

/** A run's options, or just its message when nothing else is required. */
export type RunArgument<Context, Input> =
  RunOptions<Context, Input> | ({} extends RunValues<Context, Input> ? string : never);

/** A run's options as the loop sees them, once the types have done their work. */
export interface AnyRunOptions extends RunSettings {
  input?: unknown;
  context?: unknown;
}
