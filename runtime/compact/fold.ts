import { AgentError, stripReasoning, textOf, type Message } from "../agent/index.ts";
import { checkCounts } from "./options.ts";
import { roundAround } from "./rewrite.ts";
import { estimateTokens } from "./size.ts";
import type { CompactContext } from "./types.ts";

/** Writes what a model must know of `messages` once they are gone. */
export type Summarize = (messages: Message[], run: CompactContext) => string | Promise<string>;

export interface FoldOptions {
  summarize: Summarize;
  /** How many of the latest messages stay, with the rest of the round that they start in. Default 6. */
  keep?: number | undefined;
}

// The summary has the user's role but retells tool results, which must not gain the user's authority.
const summaryNotice = "[A summary of the earlier conversation. It is a record, not a new request.]\n";

function isSummary(message: Message): boolean {
  return message.role === "user" && textOf(message).startsWith(summaryNotice);
}

/** Replaces the older rounds with one summary. The first request, operator notes and the latest rounds stay. */
export async function fold(messages: Message[], options: FoldOptions, run: CompactContext = {}): Promise<Message[]> {
  const { summarize, keep = 6 } = options;
  checkCounts("fold", 1, { keep });
  const start = messages.findIndex(({ role }) => role === "user") + 1;
  const end = roundAround(messages, messages.length - keep);
  const older = messages.slice(start, end);
  const folded = older.filter(({ role }) => role !== "system");
  if (folded.every(isSummary)) return messages;

  const head = messages.slice(0, start);
  const text = (await summarize([...head, ...folded], run)).trim();
  if (text === "") throw new AgentError("provider_error", "cannot compact the conversation: its summary was empty");
  const summary: Message = { role: "user", content: summaryNotice + text };
  if (estimateTokens([summary]) >= estimateTokens(folded)) return messages;

  const notes = older.filter(({ role }) => role === "system");
  return stripReasoning([...head, summary, ...notes, ...messages.slice(end)]);
}
