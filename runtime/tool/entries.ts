// Tools and outputs in the form that each provider's request lists them.
import { anthropicInputSchema, openaiParameters, strictSchema } from "./dialects.ts";
import type { ObjectSchema } from "./json.ts";

/** What a model is told about a tool, or about the answer it must give. */
export interface Described {
  readonly name: string;
  readonly description: string;
  readonly schema: ObjectSchema;
}

/** An entry of Chat Completions' `tools`. */
export function openaiTool({ name, description, schema }: Described) {
  return { type: "function" as const, function: { name, description, ...openaiParameters(schema) } };
}

/** An entry of the Messages API's `tools`. */
export function anthropicTool({ name, description, schema }: Described) {
  return { name, description, input_schema: anthropicInputSchema(name, schema) };
}

/** An entry of Gemini's `functionDeclarations`. */
export function geminiTool({ name, description, schema }: Described) {
  return { name, description, parametersJsonSchema: schema };
}

/** Chat Completions' `response_format`. */
export function openaiOutput({ name, schema }: Described) {
  return {
    type: "json_schema" as const,
    json_schema: { name, strict: true, schema: strictSchema(name, schema, "openai") },
  };
}

/** The Messages API's `output_config.format`. */
export function anthropicOutput({ name, schema }: Described) {
  return { type: "json_schema" as const, schema: strictSchema(name, schema, "anthropic") };
}

/** The two members of Gemini's `config` that ask for JSON. */
export function geminiOutput({ name, schema }: Described) {
  return { responseMimeType: "application/json", responseJsonSchema: strictSchema(name, schema, "gemini") };
}
