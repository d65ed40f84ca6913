import type {
  Content,
  CountTokensParameters,
  FunctionCallingConfig,
  FunctionCallingConfigMode,
  GenerateContentConfig,
  ThinkingConfig,
  ThinkingLevel,
} from "@google/genai";
import type { ModelRequest, Thinking, ToolChoice } from "../agent/index.ts";
import { systemText, translatedOnce, type Prompt } from "../model/index.ts";
import { geminiOutput, geminiTool } from "../tool/index.ts";
import { toContents } from "./contents.ts";

export interface Body {
  model: string;
  contents: Content[];
  config: GenerateContentConfig;
}

const budgetOfEffort = { low: 1024, medium: 8192, high: 24_576 };

const toolEntry = translatedOnce(geminiTool);
const outputFormat = translatedOnce(geminiOutput);

export function isBeforeGemini3(model: string): boolean {
  return /gemini-[12]\b/.test(model);
}

function callingConfig(choice: ToolChoice): FunctionCallingConfig {
  const mode = (choice === "auto" || choice === "none" ? choice.toUpperCase() : "ANY") as FunctionCallingConfigMode;
  return typeof choice === "object" ? { mode, allowedFunctionNames: [choice.name] } : { mode };
}

/** Gemini 2.5 takes budgets and later models take levels. Pro and the later models cannot stop thinking. */
function thinkingConfig(thinking: Thinking, model: string): ThinkingConfig {
  const takesBudget = isBeforeGemini3(model);
  if (thinking === "off") {
    return takesBudget
      ? { thinkingBudget: model.includes("pro") ? 128 : 0 }
      : { thinkingLevel: "LOW" as ThinkingLevel };
  }
  const config: ThinkingConfig = { includeThoughts: true };
  if (thinking === "adaptive") return takesBudget ? { ...config, thinkingBudget: -1 } : config;
  if (takesBudget)
    config.thinkingBudget = "effort" in thinking ? budgetOfEffort[thinking.effort] : thinking.budgetTokens;
  else if ("effort" in thinking) config.thinkingLevel = thinking.effort.toUpperCase() as ThinkingLevel;
  return config;
}

export function toBody(model: string, { system, turns, output }: Prompt, request: ModelRequest): Body {
  const { tools, toolChoice, maxTokens, thinking } = request;
  const config: GenerateContentConfig = {};
  if (output) Object.assign(config, outputFormat(output));
  if (system.length > 0) config.systemInstruction = systemText(system);
  if (tools.length > 0) config.tools = [{ functionDeclarations: tools.map(toolEntry) }];
  if (tools.length > 0 && toolChoice) config.toolConfig = { functionCallingConfig: callingConfig(toolChoice) };
  if (maxTokens !== undefined) config.maxOutputTokens = maxTokens;
  if (thinking) config.thinkingConfig = thinkingConfig(thinking, model);
  return { model, contents: toContents(turns, !isBeforeGemini3(model)), config };
}

/** The SDK will not count a system prompt or tools, so they are counted as text. */
export function toCountBody({ model, contents, config }: Body): CountTokensParameters {
  const extras = [config.systemInstruction, config.tools].filter(Boolean);
  const parts = extras.map((extra) => ({ text: typeof extra === "string" ? extra : JSON.stringify(extra) }));
  return { model, contents: parts.length > 0 ? [{ role: "user", parts }, ...contents] : contents };
}
