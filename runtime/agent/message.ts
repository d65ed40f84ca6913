import type { ContentPart, Json, TextPart } from "../tool/index.ts";

/** What only one provider understands, such as signed reasoning. It is kept verbatim and replayed only there. */
export interface Native {
  provider: string;
  model: string;
  data: Json;
}

export interface AnswerPart extends TextPart {
  native?: Native;
}

export interface ThinkingPart {
  type: "thinking";
  text: string;
  native?: Native;
}

export interface ToolCallPart {
  type: "tool_call";
  /** Pairs the call with its result. It comes from the provider, so it may repeat in another turn. */
  id: string;
  name: string;
  /** JSON text, exactly as the model wrote it. */
  arguments: string;
  native?: Native;
}

export interface ToolResultPart {
  type: "tool_result";
  /** The `id` of the call that this answers. */
  id: string;
  name: string;
  content: string | ContentPart[];
  isError?: boolean;
}

export type AssistantPart = AnswerPart | ThinkingPart | ToolCallPart;

export interface UserMessage {
  role: "user";
  content: string | ContentPart[];
}

export interface AssistantMessage {
  role: "assistant";
  content: string | AssistantPart[];
}

/** The results of all the calls in the message before it, in call order. */
export interface ToolMessage {
  role: "tool";
  content: ToolResultPart[];
}

/** An operator's instruction in the middle of a conversation. */
export interface NoteMessage {
  role: "system";
  content: string;
}

/** Plain JSON, and never changed once it is in a conversation. */
export type Message = UserMessage | AssistantMessage | ToolMessage | NoteMessage;

/** The version of `Message` that stores record beside what they save. */
export const messageFormat = 1;

/** Content as a list of parts, however it was written. */
export function partsOf<Part>(content: string | Part[]): (Part | TextPart)[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The text of a message or a tool result, without its thinking, calls and media. */
export function textOf({ content }: Message | Pick<ToolResultPart, "content">): string {
  if (typeof content === "string") return content;
  let text = "";
  for (const part of content) if (part.type === "text") text += part.text;
  return text;
}

export function toolCallsOf({ content }: AssistantMessage): ToolCallPart[] {
  return typeof content === "string" ? [] : content.filter((part) => part.type === "tool_call");
}

export function userMessage(...parts: (string | ContentPart)[]): UserMessage {
  return {
    role: "user",
    content: parts.flatMap((part) => (typeof part === "string" ? partsOf<ContentPart>(part) : part)),
  };
}

export function assistantMessage(content: AssistantMessage["content"]): AssistantMessage {
  return { role: "assistant", content };
}

export function noteMessage(content: string): NoteMessage {
  return { role: "system", content };
}
