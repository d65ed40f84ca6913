// Messages in the JSON form that the GenAI conventions give them.
import { partsOf, type AssistantPart, type Message, type ToolResultPart } from "../agent/index.ts";
import type { ContentPart } from "../tool/index.ts";

type Part = ContentPart | AssistantPart | ToolResultPart;

export function recordedMessage({ role, content }: Message) {
  return { role, parts: partsOf<Part>(content).map(recordedPart) };
}

export function recordedResult(content: ToolResultPart["content"]): string {
  return typeof content === "string" ? content : JSON.stringify(content.map(recordedPart));
}

function recordedPart(part: Part): object {
  switch (part.type) {
    case "text":
      return { type: "text", content: part.text };
    case "thinking":
      return { type: "reasoning", content: part.text };
    case "tool_call":
      return { type: "tool_call", id: part.id, name: part.name, arguments: parsedOrRaw(part.arguments) };
    case "tool_result":
      return { type: "tool_call_response", id: part.id, response: recordedResult(part.content) };
    case "image":
    case "document":
      // The bytes would swamp a span, and a URL may be signed.
      return { type: part.type, mime_type: part.source.mediaType };
  }
}

function parsedOrRaw(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
