import type { Content, FunctionResponse, Part } from "@google/genai";
import {
  joinedText,
  type AssistantTurn,
  type SentPart,
  type SentResult,
  type Turn,
  type UserTurn,
} from "../model/index.ts";
import type { ContentPart } from "../tool/index.ts";

/** What Google documents for a call that Gemini did not make. */
const placeholderSignature = "skip_thought_signature_validator";

const isMedia = (part: ContentPart) => part.type !== "text";

function guessMediaType(type: "image" | "document", url: string): string {
  if (type === "document") return "application/pdf";
  return `image/${/\.(png|webp|gif|heic|heif)(?:[?#]|$)/i.exec(url)?.[1]?.toLowerCase() ?? "jpeg"}`;
}

function contentPart(part: ContentPart): Part {
  if (part.type === "text") return { text: part.text };
  const { source } = part;
  if (source.type === "base64") return { inlineData: { mimeType: source.mediaType, data: source.data } };
  return { fileData: { fileUri: source.url, mimeType: source.mediaType ?? guessMediaType(part.type, source.url) } };
}

function answerPart(part: SentPart): Part {
  const { part: verbatim, thoughtSignature } = part.signed ?? {};
  if (verbatim) return JSON.parse(verbatim);
  const sent: Part = thoughtSignature ? { thoughtSignature } : {};
  if (part.type === "tool_call") {
    const { name, id, input: args } = part;
    // A call has an id only when Gemini gave it one.
    sent.functionCall = part.own ? { name, id, args } : { name, args };
  } else sent.text = part.text;
  if (part.type === "thinking") sent.thought = true;
  return sent;
}

function answerContent(turn: AssistantTurn): Content {
  const parts = turn.parts.map(answerPart);
  const firstCall = parts.find((part) => part.functionCall);
  if (firstCall) firstCall.thoughtSignature ??= placeholderSignature;
  return { role: "model", parts };
}

/** Media that cannot go in the result is added to `attachments`. */
function resultPart({ call, content, isError }: SentResult, mediaInResults: boolean, attachments: Part[]): Part {
  const { name, id } = call;
  // Always text: in an object, a `$ref` key would be read as a reference to media.
  const text = joinedText(content);
  const response = isError ? { error: text } : { output: text };
  const functionResponse: FunctionResponse = call.own ? { name, id, response } : { name, response };
  if (content.some(isMedia)) {
    const media = content.filter(isMedia).map(contentPart);
    if (mediaInResults && media.every((part) => part.inlineData)) functionResponse.parts = media;
    else attachments.push({ text: `Attachments returned by ${name}:` }, ...media);
  }
  return { functionResponse };
}

function addUserTurn(contents: Content[], { results, content }: UserTurn, mediaInResults: boolean): void {
  const after: Part[] = [];
  const responses = results.map((result) => resultPart(result, mediaInResults, after));
  for (const part of content) after.push(contentPart(part));
  if (responses.length > 0) contents.push({ role: "user", parts: responses });
  if (after.length > 0) contents.push({ role: "user", parts: after });
}

export function toContents(turns: Turn[], mediaInResults: boolean): Content[] {
  const contents: Content[] = [];
  for (const turn of turns) {
    if (turn.role === "user") addUserTurn(contents, turn, mediaInResults);
    else contents.push(answerContent(turn));
  }
  return contents;
}
