import { AgentError, type Message } from "../agent/index.ts";
import { digest, type DigestOptions, type SummarizeChunk } from "./digest.ts";
import { fold, type Summarize } from "./fold.ts";
import { microcompact } from "./microcompact.ts";
import { checkCounts } from "./options.ts";
import { resultsOf } from "./rewrite.ts";
import { estimateTokens, RunningEstimate } from "./size.ts";
import type { CompactContext, Compactor } from "./types.ts";

export type Stage = "microcompact" | "digest" | "fold";

export interface CompactorOptions extends Omit<DigestOptions, "summarizeChunk"> {
  /** The tokens that messages may take: the model's window, less room for the system prompt, tools and answer. */
  budget: number;
  /** Without it, nothing is folded. */
  summarize?: Summarize | undefined;
  /** Without it, nothing is digested. */
  summarizeChunk?: SummarizeChunk | undefined;
  /** Hears of each stage that changed something, with the estimated tokens before and after it. */
  onCompact?: ((event: { stage: Stage; before: number; after: number }, run: CompactContext) => unknown) | undefined;
}

const threshold = 0.8;

/** Past 80% of the budget, runs the stages from the cheapest up, and only as far as needed. */
export function compactor(options: CompactorOptions): Compactor {
  const { budget, onCompact } = options;
  checkCounts("compactor", 1, { budget });
  const stages = stagesOf(options);
  const estimates = new WeakMap<CompactContext, RunningEstimate>();

  async function compact(messages: Message[], run: CompactContext): Promise<Message[]> {
    let tokens = estimateTokens(messages);
    for (const [stage, apply] of stages) {
      if (tokens <= budget * threshold) break;
      const compacted = await apply(messages, run);
      if (compacted === messages) continue;
      const before = tokens;
      messages = compacted;
      tokens = estimateTokens(messages);
      await onCompact?.({ stage, before, after: tokens }, run);
    }
    if (tokens <= budget) return messages;
    const problem = `the conversation takes about ${tokens} tokens after compaction, and the budget is ${budget}`;
    throw new AgentError("over_budget", problem, { messages });
  }

  return (messages, run = {}) => {
    const estimate = estimates.get(run) ?? new RunningEstimate();
    if (estimate.of(messages) > budget * threshold) {
      estimates.delete(run);
      return compact(messages, run);
    }
    estimates.set(run, estimate);
    return messages;
  };
}

function stagesOf({ budget, summarize, summarizeChunk, ...options }: CompactorOptions): [Stage, Compactor][] {
  const stages: [Stage, Compactor][] = [];
  stages.push(["microcompact", (messages) => microcompact(messages, { keep: Math.max(4, unreadResults(messages)) })]);
  if (summarizeChunk) stages.push(["digest", (messages, run) => digest(messages, { ...options, summarizeChunk }, run)]);
  stages.push(["microcompact", (messages) => microcompact(messages, { keep: isStuck(messages, budget) ? 0 : 1 })]);
  if (summarize) {
    for (const keep of [6, 1]) stages.push(["fold", (messages, run) => fold(messages, { summarize, keep }, run)]);
  }
  return stages;
}

/** Whether the latest result can never fit, and is an earlier request's. If it stayed, every later one would fail. */
function isStuck(messages: Message[], budget: number): boolean {
  const lastOf = (role: Message["role"]) => messages.findLastIndex((message) => message.role === role);
  const latest: Message = { role: "tool", content: resultsOf(messages).slice(-1) };
  return lastOf("user") > lastOf("tool") && estimateTokens([latest]) > budget;
}

/** The results that the model has not seen yet are not old, however many calls it made at once. */
function unreadResults(messages: Message[]): number {
  return resultsOf(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)).length;
}
