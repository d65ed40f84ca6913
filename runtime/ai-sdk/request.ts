// A prompt as the options of an AI SDK model's call.
import type {
  LanguageModelV4CallOptions as CallOptions,
  LanguageModelV4FilePart as FilePart,
  LanguageModelV4FunctionTool as FunctionTool,
  LanguageModelV4Message as SdkMessage,
  LanguageModelV4TextPart as TextPart,
  LanguageModelV4ToolResultPart as ResultPart,
} from "@ai-sdk/provider";
import type { ModelRequest, SystemBlock, Thinking } from "../agent/index.ts";
import { joinedText, type Prompt, type SentPart, type SentResult, type UserTurn } from "../model/index.ts";
import { anthropicTool, openaiParameters, strictSchema } from "../tool/index.ts";
import type { ContentPart, Described, Provider } from "../tool/index.ts";

interface Target {
  dialect: Provider | undefined;
  version: "v3" | "v4";
}

type Schema = FunctionTool["inputSchema"];

/** Whose limits on JSON Schema apply to a provider such as `openai.responses`, where they are known. */
export function dialectOf(provider: string): Provider | undefined {
  if (/\banthropic\b/.test(provider)) return "anthropic";
  if (/^(?:openai|azure)\./.test(provider)) return "openai";
  return provider.startsWith("google.") ? "gemini" : undefined;
}

export function callOptionsOf({ system, turns, output }: Prompt, request: ModelRequest, target: Target): CallOptions {
  const { tools, toolChoice, maxTokens, thinking } = request;
  const { dialect } = target;
  const conversation = turns.flatMap((turn): SdkMessage[] =>
    turn.role === "user" ? userMessages(turn, target) : [{ role: "assistant", content: turn.parts.map(answerPart) }],
  );
  const options: CallOptions = { prompt: [...systemMessages(system, dialect), ...conversation] };
  if (tools.length > 0) options.tools = tools.map((tool) => functionOf(tool, dialect));
  if (tools.length > 0 && toolChoice) {
    options.toolChoice =
      typeof toolChoice === "string" ? { type: toolChoice } : { type: "tool", toolName: toolChoice.name };
  }
  if (output) {
    const schema = dialect ? strictSchema(output.name, output.schema, dialect) : structuredClone(output.schema);
    options.responseFormat = { type: "json", name: output.name, schema: schema as Schema };
  }
  if (maxTokens !== undefined) options.maxOutputTokens = maxTokens;
  if (thinking) options.reasoning = effortOf(thinking);
  return options;
}

function systemMessages(blocks: SystemBlock[], dialect: Provider | undefined): SdkMessage[] {
  if (blocks.length === 0) return [];
  if (dialect !== "anthropic") return [{ role: "system", content: blocks.map(({ text }) => text).join("") }];
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
  return blocks.map(({ text, cache }) => ({ role: "system", content: text, ...(cache && { providerOptions }) }));
}

function functionOf(tool: Described, dialect: Provider | undefined): FunctionTool {
  const entry = { type: "function", name: tool.name, description: tool.description } as const;
  if (dialect === "openai") {
    const { parameters, strict } = openaiParameters(tool.schema);
    return { ...entry, inputSchema: parameters as Schema, strict };
  }
  return {
    ...entry,
    inputSchema: (dialect === "anthropic" ? anthropicTool(tool).input_schema : tool.schema) as Schema,
  };
}

/** Not every provider takes media in a tool's result, so it follows in the user's message. */
function userMessages({ results, content }: UserTurn, target: Target): SdkMessage[] {
  const attached = results.flatMap(({ call, content: parts }): ContentPart[] => {
    const media = parts.filter((part) => part.type !== "text");
    return media.length > 0 ? [{ type: "text", text: `Attached to the result of ${call.name}:` }, ...media] : [];
  });
  const said = [...attached, ...content].map((part) => userPart(part, target));
  const messages: SdkMessage[] = [];
  if (results.length > 0) messages.push({ role: "tool", content: results.map(resultPart) });
  if (said.length > 0) messages.push({ role: "user", content: said });
  return messages;
}

function resultPart({ call, content, isError }: SentResult): ResultPart {
  const output = { type: isError ? "error-text" : "text", value: joinedText(content) || "ok" } as const;
  return { type: "tool-result", toolCallId: call.id, toolName: call.name, output };
}

function userPart(part: ContentPart, { version }: Target): TextPart | FilePart {
  if (part.type === "text") return { type: "text", text: part.text };
  const { source } = part;
  const mediaType = source.mediaType ?? (part.type === "image" ? "image/*" : "application/pdf");
  const bare = source.type === "url" ? new URL(source.url) : source.data;
  const tagged: FilePart["data"] = typeof bare === "string" ? { type: "data", data: bare } : { type: "url", url: bare };
  const data = version === "v3" ? (bare as never) : tagged;
  return { type: "file", mediaType, data, ...(part.type === "document" && part.title && { filename: part.title }) };
}

function answerPart(part: SentPart) {
  const metadata = part.signed?.["metadata"];
  const native = metadata && { providerOptions: JSON.parse(metadata) };
  if (part.type === "tool_call") {
    return { type: "tool-call", toolCallId: part.id, toolName: part.name, input: part.input, ...native } as const;
  }
  return { type: part.type === "text" ? "text" : "reasoning", text: part.text, ...native } as const;
}

/** The AI SDK's one setting for all providers is a level of effort. */
function effortOf(thinking: Thinking): NonNullable<CallOptions["reasoning"]> {
  if (typeof thinking === "string") return thinking === "off" ? "none" : "medium";
  if ("effort" in thinking) return thinking.effort;
  if (thinking.budgetTokens < 4096) return "low";
  return thinking.budgetTokens < 16_384 ? "medium" : "high";
}
