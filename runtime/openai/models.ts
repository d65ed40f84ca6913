import type { Thinking } from "../agent/index.ts";

/** Whether OpenAI serves the model, as opposed to a gateway that speaks its protocol. */
export function isOpenAIModel(model: string): boolean {
  return /^(ft:)?(gpt-\d|o\d|chatgpt)/.test(model);
}

/** 5.4 for `gpt-5.4-mini`, and `NaN` for a model that is no GPT. */
export function gptVersion(model: string): number {
  return Number(/^(?:ft:)?gpt-(\d(?:\.\d+)?)/.exec(model)?.[1]);
}

export function alwaysReasons(model: string): boolean {
  return /^o\d|^gpt-5(?!\.)|^gpt-.*-(astra|pro)\b|^gpt-6\.[2-9]-sol/.test(model);
}

/** Nothing, when the model is to choose for itself. OpenAI has no token budgets. */
export function effortOf(thinking: Thinking | undefined, model: string) {
  if (gptVersion(model) < 5) return undefined;
  if (thinking === "off") return alwaysReasons(model) ? "low" : "none";
  return typeof thinking === "object" && "effort" in thinking ? thinking.effort : undefined;
}
