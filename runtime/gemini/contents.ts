import type { Content, FunctionCall, FunctionResponse, Part } from "@google/genai";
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

/** A call has an id only when Gemini gave it one. */
function nameAndId({ name, id, own }: SentResult["call"]): FunctionCall & FunctionResponse {
  return own ? { name, id } : { name };
}

function answerPart(part: SentPart): Part {
  const { part: verbatim, thoughtSignature } = part.signed ?? {};
  if (verbatim) return JSON.parse(verbatim);
  const sent: Part = thoughtSignature ? { thoughtSignature } : {};
  if (part.type === "tool_call") sent.functionCall = Object.assign(nameAndId(part), { args: part.input });
  else sent.text = part.text;
  if (part.type === "thinking") sent.thought = true;
  return sent;
}

function answerContent(turn: AssistantTurn): Content {
  const parts = turn.parts.map(answerPart);
  const firstCall = parts.find((part) => part.functionCall);
  if (firstCall) firstCall.thoughtSignature ??= placeholderSignature;
  return { role: "model", parts };
}

function userContents({ results, content }: UserTurn, mediaInResults: boolean): Content[] {
  const after: Part[] = [];
  const responses = results.map(({ call, content, isError }): Part => {
    const functionResponse = nameAndId(call);
    // Always text: in an object, a `$ref` key would be read as a reference to media.
    const text = joinedText(content);
    functionResponse.response = isError ? { error: text } : { output: text };
    const media = content.filter((part) => part.type !== "text").map(contentPart);
    if (media.length === 0) return { functionResponse };
    if (mediaInResults && media.every((part) => part.inlineData)) functionResponse.parts = media;
    else after.push({ text: `Attachments returned by ${call.name}:` }, ...media);
    return { functionResponse };
  });
  after.push(...content.map(contentPart));
  return [responses, after].filter((parts) => parts.length > 0).map((parts) => ({ role: "user", parts }));
}

export function toContents(turns: Turn[], mediaInResults: boolean): Content[] {
  const contents: Content[] = [];
  for (const turn of turns) {
    if (turn.role === "user") contents.push(...userContents(turn, mediaInResults));
    else contents.push(answerContent(turn));
  }
  return contents;
}
