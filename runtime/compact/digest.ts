import { partsOf, textOf, type Message, type ToolResultPart } from "../agent/index.ts";
import { checkCounts } from "./options.ts";
import { replaceResults, resultsOf } from "./rewrite.ts";
import { chunksOf } from "./text.ts";
import type { CompactContext } from "./types.ts";

/** Condenses one piece of a result of the tool named `run.tool`. */
export type SummarizeChunk = (chunk: string, run: CompactContext & { tool: string }) => string | Promise<string>;

export interface DigestOptions {
  summarizeChunk: SummarizeChunk;
  /** Longer results are condensed. Default 8,000. */
  maxResultChars?: number | undefined;
  /** Default 6,000. */
  chunkChars?: number | undefined;
  /** How many chunks are condensed at once. Default 4. */
  concurrency?: number | undefined;
}

const condensedNotice = "[Condensed to save space]\n";

/** Has a model condense large tool results in place, a chunk at a time. No result is condensed twice. */
export async function digest(
  messages: Message[],
  options: DigestOptions,
  run: CompactContext = {},
): Promise<Message[]> {
  const { summarizeChunk, maxResultChars = 8000, chunkChars = 6000, concurrency = 4 } = options;
  checkCounts("digest", 1, { maxResultChars, chunkChars, concurrency });
  const large = resultsOf(messages).flatMap((result, place) => {
    const text = textOf(result);
    if (text.length <= maxResultChars || text.startsWith(condensedNotice)) return [];
    return [{ result, place, chunks: chunksOf(text, chunkChars) }];
  });

  const jobs = large.flatMap(({ result, chunks }) =>
    chunks.map((chunk, index) => async (signal: AbortSignal) => {
      if (chunk.trim() === "") return;
      const summary = (await summarizeChunk(chunk, { signal, context: run.context, tool: result.name })).trim();
      if (summary !== "" && summary.length < chunk.length) chunks[index] = `${summary}\n`;
    }),
  );
  await runAll(jobs, concurrency, run.signal);

  const condensed = large.map(({ result, place, chunks }) => [place, withText(result, chunks.join(""))] as const);
  return replaceResults(messages, new Map(condensed));
}

function withText({ content }: ToolResultPart, condensed: string): ToolResultPart["content"] {
  const text = condensedNotice + condensed.trimEnd();
  const media = partsOf(content).filter((part) => part.type !== "text");
  return media.length > 0 ? [{ type: "text", text }, ...media] : text;
}

/** The first failure cancels the other jobs, whose work would be paid for and thrown away. */
async function runAll(jobs: ((signal: AbortSignal) => Promise<void>)[], concurrency: number, outer?: AbortSignal) {
  const failure = new AbortController();
  const signal = outer ? AbortSignal.any([outer, failure.signal]) : failure.signal;
  const queue = jobs.values();
  async function work(): Promise<void> {
    for (const job of queue) {
      signal.throwIfAborted();
      await job(signal);
    }
  }
  try {
    await Promise.all(Array.from({ length: Math.min(concurrency, jobs.length) }, work));
  } catch (error) {
    failure.abort(error);
    throw error;
  }
}
