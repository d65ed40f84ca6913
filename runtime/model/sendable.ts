// Text, JSON and names in a form that no provider refuses.
import { AgentError, type ToolCallPart } from "../agent/index.ts";
import { isObject, type ContentPart, type MediaSource } from "../tool/index.ts";

/** Replaces lone surrogates, which are left behind when a string is cut inside an emoji. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd");
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

/** The text among some parts, a paragraph each. */
export function joinedText(parts: ContentPart[]): string {
  let joined = "";
  for (const part of parts) if (part.type === "text") joined += joined ? `\n\n${part.text}` : part.text;
  return joined;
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
  if (!/\p{Surrogate}|\\u[dD][89a-fA-F]/u.test(written)) return { input, json: written };
  const json = wellFormedJson(input);
  return { input: JSON.parse(json), json };
}

/** Worked out once for a call, however many later turns send it. */
export const sendableCall = memoized((call: ToolCallPart) => {
  const { input, json } = sendableArguments(call.arguments);
  return { name: sendableName(call.name), input, json };
});

/** A model may call a tool that does not exist, by a name that providers refuse to be sent back. */
export function sendableName(name: string): string {
  return name.replace(/[^\w-]|^(?![a-zA-Z_])/g, "_").slice(0, 64);
}

/** Reads a `data:` URL as the bytes that it holds, since not every provider does. */
export function inlined(source: MediaSource): MediaSource {
  const header = source.type === "url" && /^data:([^;,]+)[^,]*;base64,/.exec(source.url);
  return header ? { type: "base64", mediaType: header[1]!, data: source.url.slice(header[0].length) } : source;
}

const decodedText = memoized(({ data }: { data: string }) => {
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
  return isText ? decodedText(source) : undefined;
}

/** Remembers a result for as long as the object it was computed from lives. */
export function memoized<Key extends object, Value extends object | string>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  const results = new WeakMap<Key, Value>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) results.set(key, (result = compute(key)));
    return result;
  };
}

/** Translates each tool or output for a provider once, however many requests list it. */
export function translatedOnce<Key extends object, Entry extends object>(
  translate: (key: Key) => Entry,
): (key: Key) => Entry {
  return memoized((key) => JSON.parse(wellFormedJson(translate(key))));
}
