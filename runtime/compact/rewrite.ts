import { stripReasoning, type Message, type ToolResultPart } from "../agent/index.ts";

export function resultsOf(messages: readonly Message[]): ToolResultPart[] {
  return messages.flatMap((message) => (message.role === "tool" ? message.content : []));
}

/** Gives tool results new content. `contents` is keyed by a result's place in `resultsOf`. */
export function replaceResults(messages: Message[], contents: Map<number, ToolResultPart["content"]>): Message[] {
  if (contents.size === 0) return messages;
  let place = 0;
  const replaced = messages.map((message) => {
    if (message.role !== "tool") return message;
    const results = message.content.map((result) => {
      const content = contents.get(place++);
      return content === undefined ? result : { ...result, content };
    });
    return results.every((result, index) => result === message.content[index])
      ? message
      : { ...message, content: results };
  });
  return stripReasoning(replaced);
}

/** Whether a cut before this message keeps each call with its results, and each note with the turn it follows. */
function startsRound({ role }: Message): boolean {
  return role === "user" || role === "assistant";
}

/** Where the round that holds `index` starts. */
export function roundAround(messages: readonly Message[], index: number): number {
  while (index > 0 && !startsRound(messages[index]!)) index--;
  return Math.max(index, 0);
}

/** Where the first round at or after `index` starts, or else the latest round. */
export function roundFrom(messages: readonly Message[], index: number): number {
  while (index < messages.length && !startsRound(messages[index]!)) index++;
  return roundAround(messages, Math.min(index, messages.length - 1));
}
