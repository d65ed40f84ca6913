// Text, JSON and names in a form that no provider refuses.
import { AgentError, type SystemBlock, type ToolCallPart } from "../agent/index.ts";
import { isObject, toolNamePattern, type ContentPart, type MediaSource } from "../tool/index.ts";
import { memoized, TextMemo } from "./memo.ts";

/** Replaces lone surrogates, which are left behind when a string is cut inside an emoji. */
export function wellFormed(text: string): string {
  // Every supported engine has this, but not every project's `lib`.
  return (text as string & { toWellFormed(): string }).toWellFormed();
}

export function isBlank(text: string): boolean {
  return text.trimStart() === "";
}

/** The text among some parts, a paragraph each. */
export function joinedText(parts: ContentPart[]): string {
  let joined = "";
  for (const part of parts) if (part.type === "text") joined += joined ? `\n\n${part.text}` : part.text;
  return joined;
}

/** The text of content that is one text and nothing else, as nearly all is. */
export function soleText(parts: ContentPart[]): string | undefined {
  const first = parts[0];
  return parts.length === 1 && first?.type === "text" ? first.text : undefined;
}

/** A system prompt for a provider that has no cache breakpoints. */
export function systemText(blocks: SystemBlock[]): string {
  let text = "";
  for (const block of blocks) text += block.text;
  return text;
}

/** `JSON.stringify` escapes a surrogate only when it is alone. */
function wellFormedJson(value: unknown): string {
  return JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (escape) => (escape === "\\\\" ? escape : "\ufffd"));
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A call's arguments as an object and as its text. Invalid ones become `{}`: the call's result says what was wrong. */
function sendableArguments(written: string): { input: Record<string, unknown>; json: string } {
  const input = parseObject(written);
  if (!input) return { input: {}, json: "{}" };
  const escapesSurrogate = written.includes("\\u") && /\\ud[89a-f]/i.test(written);
  if (!escapesSurrogate && wellFormed(written) === written) return { input, json: written };
  const json = wellFormedJson(input);
  return { input: JSON.parse(json), json };
}

const sendableCalls = new TextMemo(([name, written]: [string, string]) => {
  const { input, json } = sendableArguments(written);
  return { name: sendableName(name), input, json };
});

/** Worked out once for a call, however many later turns send it. */
export function sendableCall(call: ToolCallPart) {
  return sendableCalls.get(call, [call.name, call.arguments]);
}

/** A model may call a tool that does not exist, by a name that providers refuse to be sent back. */
export function sendableName(name: string): string {
  if (toolNamePattern.test(name)) return name;
  return name.replace(/[^\w-]|^(?![a-zA-Z_])/g, "_").slice(0, 64);
}

/** Reads a `data:` URL as the bytes that it holds, since not every provider does. */
export function inlined(source: MediaSource): MediaSource {
  const header = source.type === "url" && /^data:([^;,]+)[^,]*;base64,/.exec(source.url);
  return header ? { type: "base64", mediaType: header[1]!, data: source.url.slice(header[0].length) } : source;
}

const decodedTexts = new TextMemo(([data]: [string]) => {
  try {
    const binary = atob(data);
    return new TextDecoder().decode(new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index)));
  } catch (cause) {
    throw new AgentError("invalid_request_error", "an attached document's data is not base64", { cause });
  }
});

/** The contents of a document that is text, and not a PDF or the like. */
export function plainTextOf(source: MediaSource): string | undefined {
  const isText = source.type === "base64" && /^text\/|[/+](json|xml|yaml)\b/.test(source.mediaType);
  return isText ? decodedTexts.get(source, [source.data]) : undefined;
}

/** Translates each tool or output for a provider once, however many requests list it. */
export function translatedOnce<Key extends object, Entry extends object>(
  translate: (key: Key) => Entry,
): (key: Key) => Entry {
  return memoized((key) => JSON.parse(wellFormedJson(translate(key))));
}
