import type Anthropic from "@anthropic-ai/sdk";
import { AgentError, type ModelRequest, type SystemBlock, type Thinking, type ToolChoice } from "../agent/index.ts";
import { translatedOnce, type Prompt } from "../model/index.ts";
import { anthropicOutput, anthropicTool } from "../tool/index.ts";
import { toMessages } from "./messages.ts";
import type { Traits } from "./models.ts";

export type Body = Anthropic.MessageCreateParamsStreaming;

const defaultMaxTokens = 16_000;
const smallestBudget = 1024;
const budgetOfEffort = { low: 2048, medium: 8192, high: 24_576 };
/** A request may have four, and one is the automatic breakpoint at its end. */
const systemBreakpoints = 3;

const toolEntry = translatedOnce(anthropicTool);
const outputFormat = translatedOnce(anthropicOutput);

function refuse(problem: string): never {
  throw new AgentError("invalid_request_error", `anthropic: ${problem}`, { provider: "anthropic" });
}

/** With no breakpoint of its own, the whole prompt gets one, so that separate conversations share its cache. */
function systemBlocks(system: SystemBlock[], caching: boolean): Anthropic.TextBlockParam[] {
  const marked = system.filter((block) => block.cache);
  const cached = caching ? (marked.length > 0 ? marked : system).slice(-systemBreakpoints) : [];
  return system.map((block) => {
    const { text } = block;
    return cached.includes(block)
      ? { type: "text", text, cache_control: { type: "ephemeral" } }
      : { type: "text", text };
  });
}

function toolChoiceOf(choice: ToolChoice): Anthropic.ToolChoice {
  if (typeof choice === "object") return { type: "tool", name: choice.name };
  return { type: choice === "required" ? "any" : choice };
}

/** The fixed budget to ask for, unless the model is to choose for itself. */
function budgetOf(thinking: Exclude<Thinking, "off">, traits: Traits): number | undefined {
  if (thinking === "adaptive") return traits.adaptiveThinking ? undefined : budgetOfEffort.medium;
  if ("effort" in thinking) return traits.adaptiveThinking ? undefined : budgetOfEffort[thinking.effort];
  return traits.thinkingBudget ? Math.max(thinking.budgetTokens, smallestBudget) : undefined;
}

function setThinking(body: Body, { thinking, maxTokens }: ModelRequest, traits: Traits, isForced: boolean): void {
  if (thinking === undefined) return;
  if (thinking === "off") {
    if (traits.canDisableThinking) body.thinking = { type: "disabled" };
    else body.output_config = { ...body.output_config, effort: "low" };
    return;
  }
  const budget = budgetOf(thinking, traits);
  if (budget === undefined) {
    body.thinking = { type: "adaptive", display: "summarized" };
    if (typeof thinking === "object" && "effort" in thinking) {
      body.output_config = { ...body.output_config, effort: thinking.effort };
    }
  } else if (!isForced) {
    // The limit includes the thinking, and must leave room for an answer.
    body.max_tokens = maxTokens ?? budget + defaultMaxTokens;
    if (body.max_tokens <= smallestBudget) refuse(`thinking on ${body.model} needs maxTokens above ${smallestBudget}`);
    const fitting = budget < body.max_tokens ? budget : Math.max(smallestBudget, Math.floor(body.max_tokens / 2));
    body.thinking = { type: "enabled", budget_tokens: fitting };
  }
}

export function toBody(model: string, traits: Traits, prompt: Prompt, request: ModelRequest): Body {
  const { tools, toolChoice, maxTokens = defaultMaxTokens, metadata } = request;
  const { promptCaching = true, forcedToolChoice } = traits.capabilities;
  const isForced = tools.length > 0 && (toolChoice === "required" || typeof toolChoice === "object");
  if (isForced && forcedToolChoice === false) refuse(`${model} cannot be forced to call a tool`);

  const body: Body = { model, max_tokens: maxTokens, stream: true, messages: toMessages(prompt.turns) };
  if (promptCaching) body.cache_control = { type: "ephemeral" };
  if (prompt.system.length > 0) body.system = systemBlocks(prompt.system, promptCaching);
  if (tools.length > 0) body.tools = tools.map(toolEntry);
  if (tools.length > 0 && toolChoice) body.tool_choice = toolChoiceOf(toolChoice);
  if (prompt.output) body.output_config = { format: outputFormat(prompt.output) };
  if (metadata?.user_id) body.metadata = { user_id: metadata.user_id };
  setThinking(body, request, traits, isForced);
  return body;
}

export function toCountBody(body: Body): Anthropic.MessageCountTokensParams {
  const { model, messages, system, tools, tool_choice, thinking, output_config } = body;
  return { model, messages, system, tools, tool_choice, thinking, output_config } as Anthropic.MessageCountTokensParams;
}
