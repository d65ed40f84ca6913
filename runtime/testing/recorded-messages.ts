// Requests and replies as a recording keeps them: only what the model reads and writes, and no credentials.
import { partsOf, textOf, type AssistantMessage, type AssistantPart } from "../agent/index.ts";
import type { Message, ModelRequest, ToolResultPart } from "../agent/index.ts";
import type { ContentPart, Described } from "../tool/index.ts";
import { redactor } from "./redact.ts";

export interface RecordedMessage {
  role: Message["role"];
  thinking?: string;
  text?: string;
  /** Digests of images and documents. */
  media?: string[];
  calls?: { id: string; name: string; arguments: string }[];
  results?: { name: string; text: string; media?: string[]; isError?: true }[];
}

export function recordedRequest({ system, tools, output, messages, toolChoice, maxTokens, thinking }: ModelRequest) {
  const described = ({ name, description, schema }: Described): Described => ({ name, description, schema });
  const prompt = system.map(({ text }) => text).join("");
  return redacted({
    setup: {
      system: prompt ? prompt.split("\n") : [],
      tools: tools.map(described),
      ...(output && { output: described(output) }),
    },
    settings: { toolChoice, maxTokens, thinking },
    messages: messages.map(plainMessage),
  });
}

export function recordedReply(message: AssistantMessage): RecordedMessage {
  return redacted(plainMessage(message));
}

function plainMessage(message: Message): RecordedMessage {
  const parts = partsOf<AssistantPart | ContentPart | ToolResultPart>(message.content);
  const thinking = parts.map((part) => (part.type === "thinking" ? part.text : "")).join("");
  const text = textOf(message);
  const calls = parts
    .filter((part) => part.type === "tool_call")
    .map((call) => ({ id: call.id, name: call.name, arguments: call.arguments }));
  const results = parts
    .filter((part) => part.type === "tool_result")
    .map((result) => ({
      name: result.name,
      text: textOf(result),
      ...mediaIn(partsOf(result.content)),
      ...(result.isError && { isError: true as const }),
    }));
  return {
    role: message.role,
    ...(thinking && { thinking }),
    ...(text && { text }),
    ...mediaIn(parts),
    ...(calls.length > 0 && { calls }),
    ...(results.length > 0 && { results }),
  };
}

/** A digest shows that a file changed, without its bulk or a signed URL. */
function mediaIn(parts: (AssistantPart | ContentPart | ToolResultPart)[]): { media?: string[] } {
  const media = parts
    .filter((part) => part.type === "image" || part.type === "document")
    .map(({ type, source }) => {
      const hash = process
        .getBuiltinModule("node:crypto")
        .createHash("sha256")
        .update(source.type === "url" ? source.url : source.data);
      return `${type} ${hash.digest("hex").slice(0, 16)}`;
    });
  return media.length > 0 ? { media } : {};
}

export function messageOf({ thinking, text, calls = [] }: RecordedMessage): AssistantMessage {
  const content: AssistantPart[] = calls.map((call) => ({ type: "tool_call", ...call }));
  if (text) content.unshift({ type: "text", text });
  if (thinking) content.unshift({ type: "thinking", text: thinking });
  return { role: "assistant", content };
}

/** The order of keys counts, since a model reads a schema's properties in order. */
export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** A copy of plain data with each of its strings changed. */
export function mapStrings<Data>(data: Data, change: (text: string) => string): Data {
  return JSON.parse(JSON.stringify(data), (_, value) => (typeof value === "string" ? change(value) : value));
}

function redacted<Data>(data: Data): Data {
  return mapStrings(data, redactor());
}
