export { brand } from "./brand.ts";
export { countKeys, hasLength, isObject, maxNesting } from "./checks.ts";
export { conform } from "./conform.ts";
export { content, isContent } from "./content.ts";
export type { Content, ContentPart, DocumentPart, ImagePart, MediaSource, TextPart } from "./content.ts";
export { createDecoder, objectSchemaOf, parseJson, standardParser, type Decoder, type Guard } from "./decoder.ts";
export { defineOutput, defineTool, type OutputDefinition, type ToolDefinition } from "./definition.ts";
export { openaiParameters, strictSchema, type Provider } from "./dialects.ts";
export {
  anthropicOutput,
  anthropicTool,
  geminiOutput,
  geminiTool,
  openaiOutput,
  openaiTool,
  type Described,
} from "./entries.ts";
export { ArgsError, FatalError, formatPath, SchemaError, ToolError, type Issue } from "./errors.ts";
export { isDate, isDateTime, isEmail, isUri, isUuid } from "./formats.ts";
export { jsonOrText, resolveRef, type Json, type JsonSchema, type ObjectSchema } from "./json.ts";
export { lostNumber } from "./numbers.ts";
export type { StandardJsonSchema, StandardSchema } from "./standard-schema.ts";
export { implement, tool, toolNamePattern } from "./tool.ts";
export type {
  AnyTool,
  Decision,
  Tool,
  ToolBehaviour,
  ToolContext,
  ToolHandler,
  ToolImplementation,
  ToolOptions,
} from "./tool.ts";
