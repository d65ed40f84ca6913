import type { Message } from "../agent/index.ts";

/** What a compactor is told of the run that it works for. */
export interface CompactContext {
  readonly signal?: AbortSignal | undefined;
  readonly context?: unknown;
}

/** Shortens a conversation. It never changes `messages`, and returns that same array when it has nothing to do. */
export type Compactor = (messages: Message[], run?: CompactContext) => Message[] | Promise<Message[]>;
