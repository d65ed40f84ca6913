import type { Capabilities } from "../agent/index.ts";

/** What sets one Claude model's requests apart from another's. */
export interface Traits {
  capabilities: Capabilities;
  adaptiveThinking: boolean;
  thinkingBudget: boolean;
  canDisableThinking: boolean;
}

/** Reads names such as `claude-opus-5-5`, with any platform's prefix or date. An unknown name counts as a new model. */
export function traitsOf(model: string): Traits {
  const [, family = "", major, minor = "0"] = /claude-([a-z]+)-(\d+)(?:[-.](\d)\b)?/.exec(model) ?? [];
  const version = major ? Number(`${major}.${minor}`) : Infinity;
  const isFable = family === "fable" || family === "mythos";
  const alwaysThinks = isFable ? version >= 5.1 : family !== "haiku" && version >= 5.5;
  return {
    adaptiveThinking: version >= 4.6,
    thinkingBudget: version < 4.7,
    canDisableThinking: !alwaysThinks && !isFable,
    capabilities: {
      streaming: true,
      tools: true,
      parallelToolCalls: true,
      forcedToolChoice: major ? !alwaysThinks : undefined,
      structuredOutput: true,
      images: true,
      documents: true,
      thinking: true,
      promptCaching: true,
      systemNotes: isFable || (family === "opus" && version >= 4.8),
    },
  };
}
