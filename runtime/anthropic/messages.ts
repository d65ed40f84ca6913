import type Anthropic from "@anthropic-ai/sdk";
import { plainTextOf, soleText, type SentPart, type SentResult, type Turn } from "../model/index.ts";
import type { ContentPart, DocumentPart, ImagePart } from "../tool/index.ts";

export function takesMedia({ type, source }: ImagePart | DocumentPart): boolean {
  if (source.type === "url") return true;
  if (type === "image") return /^image\/(jpeg|png|gif|webp)$/.test(source.mediaType);
  return source.mediaType === "application/pdf" || plainTextOf(source) !== undefined;
}

function documentSource({ source }: DocumentPart): Anthropic.DocumentBlockParam["source"] {
  if (source.type === "url") return { type: "url", url: source.url };
  const text = plainTextOf(source);
  if (text !== undefined) return { type: "text", media_type: "text/plain", data: text };
  return { type: "base64", media_type: "application/pdf", data: source.data };
}

function contentBlock(part: ContentPart) {
  if (part.type === "text") return part;
  if (part.type === "document") {
    return { type: part.type, source: documentSource(part), ...(part.title && { title: part.title }) };
  }
  const { source } = part;
  if (source.type === "url") return { type: part.type, source: { type: source.type, url: source.url } };
  const media_type = source.mediaType as Anthropic.Base64ImageSource["media_type"];
  return { type: part.type, source: { type: source.type, media_type, data: source.data } };
}

function resultBlock({ call, content, isError }: SentResult): Anthropic.ToolResultBlockParam {
  const block: Anthropic.ToolResultBlockParam = { type: "tool_result", tool_use_id: call.id };
  if (content.length > 0) block.content = soleText(content) ?? content.map(contentBlock);
  if (isError) block.is_error = true;
  return block;
}

function answerBlock(part: SentPart): Anthropic.ContentBlockParam {
  if (part.type === "tool_call") return { type: "tool_use", id: part.id, name: part.name, input: part.input };
  const { text, signed } = part;
  if (!signed) return { type: "text", text };
  if (signed.signature) return { type: "thinking", thinking: text, signature: signed.signature };
  return signed.citations ? { type: "text", text, citations: JSON.parse(signed.citations) } : JSON.parse(signed.block!);
}

export function toMessages(turns: Turn[]): Anthropic.MessageParam[] {
  const messages: Anthropic.MessageParam[] = [];
  for (const turn of turns) {
    if (turn.role === "assistant") {
      messages.push({ role: "assistant", content: turn.parts.map(answerBlock) });
      continue;
    }
    const content: Anthropic.ContentBlockParam[] = turn.results.map(resultBlock);
    for (const part of turn.content) content.push(contentBlock(part));
    messages.push({ role: "user", content });
    if (turn.notes.length > 0) messages.push({ role: "system", content: turn.notes.join("\n\n") });
  }
  return messages;
}
