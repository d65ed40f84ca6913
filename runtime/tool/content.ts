export type MediaSource =
  { type: "base64"; mediaType: string; data: string } | { type: "url"; url: string; mediaType?: string };

export interface TextPart {
  type: "text";
  text: string;
}

export interface ImagePart {
  type: "image";
  source: MediaSource;
}

export interface DocumentPart {
  type: "document";
  source: MediaSource;
  title?: string;
}

/** What a user's message or a tool's result can hold. */
export type ContentPart = TextPart | ImagePart | DocumentPart;

/** A tool result made of parts. The mark tells it from JSON that happens to look the same. */
export interface Content {
  readonly parts: ContentPart[];
}

const mark = Symbol.for("agentflow.content");

/** Wraps a tool's result when it has images or documents in it. */
export function content(...parts: (string | ContentPart)[]): Content {
  const wrapped = {
    [mark]: true,
    parts: parts.map((part): ContentPart => (typeof part === "string" ? { type: "text", text: part } : part)),
  };
  return wrapped;
}

export function isContent(value: unknown): value is Content {
  return typeof value === "object" && value !== null && mark in value;
}
