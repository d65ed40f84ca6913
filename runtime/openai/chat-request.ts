import type OpenAI from "openai";
import type { ModelRequest } from "../agent/index.ts";
import {
  joinedText,
  sendableName,
  soleText,
  systemText,
  translatedOnce,
  type AssistantTurn,
  type Prompt,
  type SentResult,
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

/** A tool message is text only, so its media goes among the `attachments` that follow all the results. */
function resultText(result: SentResult, attachments: ContentPart[]): string {
  const { id, name } = result.call;
  const returned = resultContent(result).map(withTextInline);
  const media = returned.filter((part) => part.type !== "text");
  if (media.length > 0) {
    returned.push({ type: "text", text: "[The attachments follow in the next user message.]" });
    attachments.push({ type: "text", text: `Attachments returned by ${name} (call ${id}):` }, ...media);
  }
  return joinedText(returned);
}

function addUserTurn(messages: Message[], { results, content, notes }: UserTurn, model: string): void {
  const parts: ContentPart[] = [];
  for (const result of results) {
    const text = soleText(resultContent(result)) ?? resultText(result, parts);
    messages.push({ role: "tool", tool_call_id: result.call.id, content: text });
  }
  for (const part of content) parts.push(withTextInline(part));
  if (parts.length > 0) {
    // Mistral's models refuse a user message directly after a tool's.
    if (results.length > 0 && /[sx]tral\b/i.test(model)) messages.push({ role: "assistant", content: "OK." });
    const isText = parts.every((part) => part.type === "text");
    messages.push({ role: "user", content: isText ? joinedText(parts) : parts.map(contentPart) });
  }
  for (const note of notes) messages.push({ role: "system", content: note });
}

function answerMessage({ parts }: AssistantTurn, isDeepSeek: boolean): Message {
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
  return message.tool_calls && isDeepSeek ? Object.assign({ reasoning_content: "" }, message) : message;
}

/** What a model's name says about its requests. */
export function traitsOf(model: string) {
  return {
    model,
    isOpenAI: isOpenAIModel(model),
    isDeepSeek: /deepseek/i.test(model),
    // From GPT-5.4 on, this API takes tools only with reasoning switched off.
    reasonsOnlyWithoutTools: gptVersion(model) >= 5.4 && !alwaysReasons(model),
  };
}

export function toBody(
  traits: ReturnType<typeof traitsOf>,
  maxTokensField: MaxTokensField,
  prompt: Prompt,
  request: ModelRequest,
): Body {
  const { model, isOpenAI, isDeepSeek, reasonsOnlyWithoutTools } = traits;
  const { tools, toolChoice, maxTokens, metadata } = request;
  const system = systemText(prompt.system);
  const messages: Message[] = system ? [{ role: "system", content: system }] : [];
  for (const turn of prompt.turns) {
    if (turn.role === "user") addUserTurn(messages, turn, model);
    else messages.push(answerMessage(turn, isDeepSeek));
  }

  const body: Body = { model, messages };
  if (tools.length > 0) body.tools = tools.map(toolEntry);
  if (tools.length > 0 && toolChoice) {
    body.tool_choice =
      typeof toolChoice === "object" ? { type: "function", function: { name: toolChoice.name } } : toolChoice;
  }
  if (prompt.output) body.response_format = outputFormat(prompt.output);
  if (maxTokens !== undefined) body[maxTokensField] = maxTokens;
  if (metadata?.user_id && isOpenAI) body.safety_identifier = metadata.user_id;
  const mustNotReason = tools.length > 0 && reasonsOnlyWithoutTools;
  const effort = effortOf(request.thinking ?? (mustNotReason ? "off" : undefined), model);
  if (effort) body.reasoning_effort = effort;
  return body;
}
