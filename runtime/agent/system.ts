import type { Awaitable } from "./hooks.ts";
import type { SystemBlock } from "./model.ts";

export interface PromptValues<Context = unknown, Input = unknown> {
  readonly input: Input;
  readonly context: Context;
  readonly signal: AbortSignal;
}

type Rendered = string | SystemBlock | readonly SystemBlock[];

/** Text, a `cacheable` block, or a function that is called once for each run. */
export type SystemPart<Context = unknown, Input = unknown> =
  string | SystemBlock | ((values: PromptValues<Context, Input>) => Awaitable<Rendered>);

/** One part, or several with a blank line between them. */
export type SystemPrompt<Context = unknown, Input = unknown> =
  SystemPart<Context, Input> | readonly SystemPart<Context, Input>[];

/** A part of a system prompt that the provider should cache, along with everything before it. */
export function cacheable(text: string): SystemBlock {
  return { text, cache: true };
}

export async function renderSystem(parts: readonly SystemPart[], values: PromptValues): Promise<SystemBlock[]> {
  const blocks: SystemBlock[] = [];
  for (const part of parts) {
    const rendered = typeof part === "function" ? await part(values) : part;
    // The gap leads the later part, so that a cached block is the same whatever follows it.
    let gap = blocks.length > 0 ? "\n\n" : "";
    for (const block of blocksOf(rendered)) {
      if (typeof block?.text !== "string") throw new TypeError("a system prompt's part must give text or blocks");
      if (block.text === "") continue;
      blocks.push(gap ? { ...block, text: gap + block.text } : block);
      gap = "";
    }
  }
  return blocks;
}

function blocksOf(rendered: Rendered): readonly SystemBlock[] {
  if (typeof rendered === "string") return [{ text: rendered }];
  return Array.isArray(rendered) ? rendered : [rendered as SystemBlock];
}
