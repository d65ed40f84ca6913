import type { AssistantPart, Message, ToolResultPart } from "../agent/index.ts";
import type { ContentPart, MediaSource } from "../tool/index.ts";

const charsPerToken = 4;

/** Providers scale an image down to about this many tokens, however many bytes it has. */
const imageTokens = 1600;

/** A page of a PDF is some tens of kilobytes, and costs about as much as an image. */
const base64PerDocumentToken = 40;

/** A rough size: four characters a token. */
export function estimateTokens(messages: readonly Message[]): number {
  return new RunningEstimate().of(messages);
}

/** `estimateTokens` for a conversation that keeps growing, at the cost of its new messages only. */
export class RunningEstimate {
  #length = 0;
  #last: Message | undefined;
  #chars = 0;

  of(messages: readonly Message[]): number {
    const hasOnlyGrown = this.#length > 0 && messages[this.#length - 1] === this.#last;
    if (!hasOnlyGrown) this.#length = this.#chars = 0;
    while (this.#length < messages.length) this.#chars += charsOf(messages[this.#length++]!);
    this.#last = messages.at(-1);
    return Math.ceil(this.#chars / charsPerToken);
  }
}

export function charsOf({ content }: Message | ToolResultPart): number {
  if (typeof content === "string") return content.length;
  let chars = 0;
  for (const part of content) chars += charsOfPart(part);
  return chars;
}

function charsOfPart(part: ContentPart | AssistantPart | ToolResultPart): number {
  switch (part.type) {
    case "text":
    case "thinking":
      return part.text.length;
    case "tool_call":
      return part.name.length + part.arguments.length;
    case "tool_result":
      return charsOf(part);
    case "image":
      return imageTokens * charsPerToken;
    case "document":
      return charsOfDocument(part.source);
  }
}

function charsOfDocument(source: MediaSource): number {
  if (source.type === "url") return imageTokens * charsPerToken;
  if (source.mediaType.startsWith("text/")) return (source.data.length * 3) / 4;
  return Math.max(imageTokens, source.data.length / base64PerDocumentToken) * charsPerToken;
}
