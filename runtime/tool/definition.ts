// What `af gen` calls for each `.tool` and `.output`.
import { createDecoder, parseJson, type Decoder, type Guard } from "./decoder.ts";
import {
  anthropicOutput,
  anthropicTool,
  geminiOutput,
  geminiTool,
  openaiOutput,
  openaiTool,
  type Described,
} from "./entries.ts";
import type { ObjectSchema } from "./json.ts";
import type { StandardJsonSchema } from "./standard-schema.ts";

export const defaultMaxBytes = 64 * 1024;

/** A declared tool, without the code that runs it. */
export interface ToolDefinition<Args> extends Described {
  /** Whether every call waits for a person's decision. */
  readonly needsApproval: boolean;
  /** The arguments as a Standard Schema and a Standard JSON Schema. */
  readonly input: StandardJsonSchema<Args>;
  /** Reads a call's JSON text, or throws an `ArgsError` worded for the model. */
  decode(text: string): Args;
  /** `decode` for a value that is already parsed. */
  parse(value: unknown): Args;
  openai(): ReturnType<typeof openaiTool>;
  anthropic(): ReturnType<typeof anthropicTool>;
  gemini(): ReturnType<typeof geminiTool>;
}

interface Declared {
  name: string;
  description: string;
  /** Generated code gives it as JSON text. */
  schema: ObjectSchema | string;
  guard: Guard;
}

function describedBy({ name, description, schema }: Declared): Described {
  return { name, description, schema: typeof schema === "string" ? (JSON.parse(schema) as ObjectSchema) : schema };
}

export function defineTool<Args>(
  declared: Declared & { maxBytes?: number; needsApproval?: boolean },
): ToolDefinition<Args> {
  const { name, guard, maxBytes = defaultMaxBytes, needsApproval = false } = declared;
  const described = describedBy(declared);
  const heading = `${name}: invalid arguments`;
  const input = createDecoder<Args>(heading, described.schema, guard);
  const { parse } = input;
  return {
    ...described,
    needsApproval,
    input,
    decode: (text) => parse(parseJson(heading, text, maxBytes)),
    parse,
    openai: () => openaiTool(described),
    anthropic: () => anthropicTool(described),
    gemini: () => geminiTool(described),
  };
}

/** The JSON that a model must answer with. */
export interface OutputDefinition<Output> extends Described, Decoder<Output> {
  /** The fields in prose, to put in a prompt. */
  readonly fields: string;
  /** Reads an answer's JSON text, or throws an `ArgsError` worded for the model. */
  decode(text: string): Output;
  openai(): ReturnType<typeof openaiOutput>;
  anthropic(): ReturnType<typeof anthropicOutput>;
  gemini(): ReturnType<typeof geminiOutput>;
}

export function defineOutput<Output>(declared: Declared & { fields: string }): OutputDefinition<Output> {
  const { name, guard, fields } = declared;
  const described = describedBy(declared);
  const heading = `${name}: invalid answer`;
  const decoder = createDecoder<Output>(heading, described.schema, guard);
  const { parse } = decoder;
  return {
    ...decoder,
    ...described,
    fields,
    decode: (text) => parse(parseJson(heading, text, Infinity)),
    openai: () => openaiOutput(described),
    anthropic: () => anthropicOutput(described),
    gemini: () => geminiOutput(described),
  };
}
