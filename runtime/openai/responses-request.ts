import type OpenAI from "openai";
import type { ModelRequest } from "../agent/index.ts";
import {
  sendableName,
  soleText,
  systemText,
  translatedOnce,
  type Prompt,
  type SentPart,
  type SentResult,
  type UserTurn,
} from "../model/index.ts";
import { openaiOutput, openaiTool, type ContentPart, type Described } from "../tool/index.ts";
import { effortOf } from "./models.ts";
import { inlineFile, resultContent, urlOf, withTextInline } from "./sdk.ts";

export type Body = OpenAI.Responses.ResponseCreateParamsNonStreaming;
type Item = OpenAI.Responses.ResponseInputItem;

const smallestLimit = 16;

const toolEntry = translatedOnce((tool: Described) => ({ type: "function" as const, ...openaiTool(tool).function }));
const outputFormat = translatedOnce((output: Described) => ({
  type: "json_schema" as const,
  ...openaiOutput(output).json_schema,
  name: sendableName(output.name),
}));

function inputPart(written: ContentPart): OpenAI.Responses.ResponseInputContent {
  const part = withTextInline(written);
  if (part.type === "text") return { type: "input_text", text: part.text };
  if (part.type === "image") return { type: "input_image", image_url: urlOf(part.source), detail: "auto" };
  return { type: "input_file", ...(part.source.type === "url" ? { file_url: part.source.url } : inlineFile(part)) };
}

function inputContent(content: ContentPart[]) {
  return content.length === 0 ? "" : (soleText(content) ?? content.map(inputPart));
}

function resultItem(result: SentResult): Item {
  return { type: "function_call_output", call_id: result.call.id, output: inputContent(resultContent(result)) };
}

/** An item's id ties it to the reasoning before it, so it is sent only together with that reasoning. */
function answerItem(part: SentPart): Item {
  const id = part.signed?.id;
  if (part.type === "thinking") return JSON.parse(part.signed!.item!);
  if (part.type === "tool_call") {
    const call: Item = { type: "function_call", call_id: part.id, name: part.name, arguments: part.arguments };
    return id ? { ...call, id } : call;
  }
  const phase = part.own?.phase as OpenAI.Responses.ResponseOutputMessage["phase"];
  const message: OpenAI.Responses.EasyInputMessage = { role: "assistant", content: part.text };
  if (phase) message.phase = phase;
  if (!id) return message;
  const content = [{ type: "output_text" as const, text: part.text, annotations: [] }];
  return { ...message, role: "assistant", type: "message", id, status: "completed", content };
}

function addUserTurn(input: Item[], { results, content, notes }: UserTurn): void {
  for (const result of results) input.push(resultItem(result));
  if (content.length > 0) input.push({ role: "user", content: inputContent(content) });
  for (const note of notes) input.push({ role: "developer", content: note });
}

export function toBody(model: string, { system, turns, output }: Prompt, request: ModelRequest): Body {
  const { tools, toolChoice, maxTokens, thinking, metadata } = request;
  const input: Item[] = [];
  for (const turn of turns) {
    if (turn.role === "user") addUserTurn(input, turn);
    else for (const part of turn.parts) input.push(answerItem(part));
  }
  const body: Body = { model, store: false, input };
  if (system.length > 0) body.instructions = systemText(system);
  if (tools.length > 0) body.tools = tools.map(toolEntry);
  if (tools.length > 0 && toolChoice) {
    body.tool_choice = typeof toolChoice === "object" ? { type: "function", name: toolChoice.name } : toolChoice;
  }
  if (output) body.text = { format: outputFormat(output) };
  if (maxTokens !== undefined) body.max_output_tokens = Math.max(maxTokens, smallestLimit);
  if (metadata) body.metadata = metadata;
  const effort = effortOf(thinking, model);
  if (effort) body.reasoning = { effort };
  if (thinking && thinking !== "off") body.reasoning = { ...body.reasoning, summary: "auto" };
  return body;
}

export function toCountBody(body: Body): OpenAI.Responses.InputTokenCountParams {
  const { model, input, instructions, tools, tool_choice, text, reasoning } = body;
  return { model, input, instructions, tools, tool_choice, text, reasoning } as OpenAI.Responses.InputTokenCountParams;
}
