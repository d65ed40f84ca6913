import { stripReasoning, type Message } from "../agent/index.ts";
import { checkCounts } from "./options.ts";
import { roundFrom } from "./rewrite.ts";

/** Keeps at most the latest `maxMessages`, but never less than the latest round and the request that it serves. */
export function windowCompactor(maxMessages: number): (messages: Message[]) => Message[] {
  checkCounts("windowCompactor", 1, { maxMessages });
  return (messages) => {
    if (messages.length <= maxMessages) return messages;
    const edge = messages.length - maxMessages;
    // Providers want a user's message first, so a window that lacks one gives up a place to it.
    const start = messages[edge]!.role === "user" ? edge : roundFrom(messages, edge + 1);
    const request = messages.findLastIndex(({ role }, index) => index <= start && role === "user");
    const kept = messages.slice(start);
    if (request >= 0 && request < start) kept.unshift(messages[request]!);
    return kept.length === messages.length ? messages : stripReasoning(kept);
  };
}
