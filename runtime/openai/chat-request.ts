import type OpenAI from "openai";
import type { ModelRequest } from "../agent/index.ts";
import {
  joinedText,
  sendableName,
  translatedOnce,
  type AssistantTurn,
  type Prompt,
  type UserTurn,
} from "../model/index.ts";
import { openaiOutput, openaiTool, type ContentPart, type Described } from "../tool/index.ts";
import { alwaysReasons, effortOf, gptVersion, isOpenAIModel } from "./models.ts";
import { inlineFile, resultContent, urlOf, withTextInline } from "./sdk.ts";

export type Body = OpenAI.ChatCompletionCreateParamsNonStreaming;
export type MaxTokensField = "max_tokens" | "max_completion_tokens";
type Message = OpenAI.ChatCompletionMessageParam;

const toolEntry = translatedOnce(openaiTool);
const outputFormat = translatedOnce(({ name, description, schema }: Described) =>
  openaiOutput({ name: sendableName(name), description, schema }),
);

function contentPart(part: ContentPart): OpenAI.ChatCompletionContentPart {
  if (part.type === "text") return part;
  if (part.type === "image") return { type: "image_url", image_url: { url: urlOf(part.source) } };
  return { type: "file", file: inlineFile(part) };
}

function addUserTurn(messages: Message[], { results, content, notes }: UserTurn, model: string): void {
  // A tool message is text only, so its media follows all the results.
  const parts: ContentPart[] = [];
  for (const result of results) {
    const { id, name } = result.call;
    const returned = resultContent(result).map(withTextInline);
    const media = returned.filter((part) => part.type !== "text");
    if (media.length > 0) {
      returned.push({ type: "text", text: "[The attachments follow in the next user message.]" });
      parts.push({ type: "text", text: `Attachments returned by ${name} (call ${id}):` }, ...media);
    }
    messages.push({ role: "tool", tool_call_id: id, content: joinedText(returned) });
  }
  parts.push(...content.map(withTextInline));
  if (parts.length > 0) {
    // Mistral's models refuse a user message directly after a tool's.
    if (results.length > 0 && /[sx]tral\b/i.test(model)) messages.push({ role: "assistant", content: "OK." });
    const isText = parts.every((part) => part.type === "text");
    messages.push({ role: "user", content: isText ? joinedText(parts) : parts.map(contentPart) });
  }
  for (const note of notes) messages.push({ role: "system", content: note });
}

function answerMessage({ parts }: AssistantTurn, model: string): Message {
  const message: OpenAI.ChatCompletionAssistantMessageParam = { role: "assistant", content: null };
  for (const part of parts) {
    if (part.type === "text") {
      message.content = `${message.content ?? ""}${part.text}`;
    } else if (part.type === "tool_call") {
      const call = { id: part.id, type: "function" as const, function: { name: part.name, arguments: part.arguments } };
      const extra = part.own?.extra_content;
      (message.tool_calls ??= []).push(extra ? Object.assign(call, { extra_content: JSON.parse(extra) }) : call);
    } else if (part.signed?.reasoning_details) {
      Object.assign(message, { reasoning_details: JSON.parse(part.signed.reasoning_details) });
    } else if (part.own?.field) {
      Object.assign(message, { [part.own.field]: part.text });
    }
  }
  // DeepSeek refuses calls that come without this member, such as another model's.
  return message.tool_calls && /deepseek/i.test(model) ? Object.assign({ reasoning_content: "" }, message) : message;
}

export function toBody(model: string, maxTokensField: MaxTokensField, prompt: Prompt, request: ModelRequest): Body {
  const { tools, toolChoice, maxTokens, metadata } = request;
  const system = prompt.system.map((block) => block.text).join("");
  const messages: Message[] = system ? [{ role: "system", content: system }] : [];
  for (const turn of prompt.turns) {
    if (turn.role === "user") addUserTurn(messages, turn, model);
    else messages.push(answerMessage(turn, model));
  }

  const body: Body = { model, messages };
  if (tools.length > 0) body.tools = tools.map(toolEntry);
  if (tools.length > 0 && toolChoice) {
    body.tool_choice =
      typeof toolChoice === "object" ? { type: "function", function: { name: toolChoice.name } } : toolChoice;
  }
  if (prompt.output) body.response_format = outputFormat(prompt.output);
  if (maxTokens !== undefined) body[maxTokensField] = maxTokens;
  if (metadata?.user_id && isOpenAIModel(model)) body.safety_identifier = metadata.user_id;
  // From GPT-5.4 on, this API takes tools only with reasoning switched off.
  const mustNotReason = tools.length > 0 && gptVersion(model) >= 5.4 && !alwaysReasons(model);
  const effort = effortOf(request.thinking ?? (mustNotReason ? "off" : undefined), model);
  if (effort) body.reasoning_effort = effort;
  return body;
}
