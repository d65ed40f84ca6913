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

export function defineTool<Args>(
  declared: Described & { guard: Guard; maxBytes?: number; needsApproval?: boolean },
): ToolDefinition<Args> {
  const { name, description, schema, guard, maxBytes = defaultMaxBytes, needsApproval = false } = declared;
  const heading = `${name}: invalid arguments`;
  const input = createDecoder<Args>(heading, schema, guard);
  const { parse } = input;
  return {
    name,
    description,
    schema,
    needsApproval,
    input,
    decode: (text) => parse(parseJson(heading, text, maxBytes)),
    parse,
    openai: () => openaiTool(declared),
    anthropic: () => anthropicTool(declared),
    gemini: () => geminiTool(declared),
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

export function defineOutput<Output>(declared: Described & { guard: Guard; fields: string }): OutputDefinition<Output> {
  const { name, description, schema, guard, fields } = declared;
  const heading = `${name}: invalid answer`;
  const decoder = createDecoder<Output>(heading, schema, guard);
  const { parse } = decoder;
  return {
    ...decoder,
    name,
    description,
    schema,
    fields,
    decode: (text) => parse(parseJson(heading, text, Infinity)),
    openai: () => openaiOutput(declared),
    anthropic: () => anthropicOutput(declared),
    gemini: () => geminiOutput(declared),
  };
}
