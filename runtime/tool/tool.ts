import { createDecoder, objectSchemaOf, parseJson, standardParser } from "./decoder.ts";
import { defaultMaxBytes, type ToolDefinition } from "./definition.ts";
import type { Described } from "./entries.ts";
import type { JsonSchema } from "./json.ts";
import type { StandardSchema } from "./standard-schema.ts";

/** A person's answer to a call that waited for approval. */
export interface Decision {
  approved: boolean;
  by?: string | undefined;
  reason?: string | undefined;
}

export interface ToolContext<Context = unknown> {
  /** Aborts when the run is cancelled or the tool's time is up. */
  readonly signal: AbortSignal;
  /** The run's `context`. */
  readonly context: Context;
  /** Unique to this call, and the same when the call runs again after a crash. */
  readonly callId: string;
  /** Who approved the call and why, if it needed approval. */
  readonly decision?: Decision | undefined;
}

/** Returns a string, any JSON value, or `content(...)`. */
export type ToolHandler<Args, Context = unknown> = (args: Args, ctx: ToolContext<Context>) => unknown;

export interface ToolBehaviour<Args, Context = unknown> {
  run: ToolHandler<Args, Context>;
  /** Pauses the run before the call until a person decides. */
  needsApproval?: boolean | ((args: Args, ctx: ToolContext<Context>) => boolean | Promise<boolean>) | undefined;
  timeoutMs?: number | undefined;
}

/** What a generated agent takes for each of its tools. */
export type ToolImplementation<Args, Context = unknown> = ToolHandler<Args, Context> | ToolBehaviour<Args, Context>;

/** A tool that an agent can run. */
export interface Tool<Args, Context = unknown> extends Described, ToolBehaviour<Args, Context> {
  /** Reads a call's JSON text, or throws an `ArgsError`. */
  decode(text: string): Args | Promise<Args>;
}

/** A tool of any argument type. Whoever holds one passes `run` only what `decode` returned. */
export interface AnyTool<Context = unknown> extends Described, ToolBehaviour<never, Context> {
  decode(text: string): unknown;
}

export interface ToolOptions<Args, Context = unknown> extends ToolBehaviour<NoInfer<Args>, Context> {
  name: string;
  description: string;
  /** Validates the arguments and gives them their type. */
  input?: StandardSchema<Args> | undefined;
  /** The JSON Schema that the model sees, when `input` has none. Without `input`, it also checks the arguments. */
  schema?: JsonSchema | undefined;
  /** The most that a call's arguments may weigh. Default 64 KiB. */
  maxBytes?: number | undefined;
}

/** The names that every provider accepts. */
export const toolNamePattern = /^[a-zA-Z_][\w-]{0,63}$/;

/** Defines a tool in code. */
export function tool<Args = Record<string, unknown>, Context = unknown>(
  options: ToolOptions<Args, Context>,
): Tool<Args, Context> {
  const { name, description, input, run, needsApproval, timeoutMs, maxBytes = defaultMaxBytes } = options;
  if (!toolNamePattern.test(name)) {
    throw new TypeError(`tool "${name}": a name is a letter or _, then up to 63 letters, digits, _ or -`);
  }
  const heading = `${name}: invalid arguments`;
  const noArguments = { type: "object", properties: {}, additionalProperties: false };
  const schema = objectSchemaOf(`tool "${name}"`, input, options.schema ?? (input ? undefined : noArguments));
  const parse = input ? standardParser(heading, input) : createDecoder<Args>(heading, schema).parse;
  return {
    name,
    description,
    schema,
    run,
    needsApproval,
    timeoutMs,
    decode: (text) => parse(parseJson(heading, text, maxBytes)),
  };
}

/** Joins a declared tool to the code that runs it. `.approve` holds whatever the implementation says. */
export function implement<Args, Context = unknown>(
  definition: ToolDefinition<Args>,
  implementation: ToolImplementation<Args, Context>,
  /** The object that the implementation is a method of. */
  owner?: object,
): AnyTool<Context> {
  const { name, description, schema, decode } = definition;
  const isHandler = typeof implementation === "function";
  const behaviour: ToolBehaviour<Args, Context> | undefined = isHandler ? { run: implementation } : implementation;
  if (typeof behaviour?.run !== "function") throw new TypeError(`tool "${name}" has no implementation`);
  const run = behaviour.run.bind(isHandler ? owner : behaviour);
  const { needsApproval, timeoutMs } = behaviour;
  const ownRule = typeof needsApproval === "function" ? needsApproval.bind(behaviour) : needsApproval;
  return { name, description, schema, decode, run, timeoutMs, needsApproval: definition.needsApproval || ownRule };
}
