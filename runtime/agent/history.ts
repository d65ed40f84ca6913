import { invalidRequest } from "./errors.ts";
import { toolCallsOf, type AssistantPart, type Message } from "./message.ts";
import type { Capabilities } from "./model.ts";

/**
 * The messages without thinking or anything else that a provider signed. A signature covers all that came before it,
 * so whatever rewrites a history must strip what it keeps. Messages with nothing to strip are returned as they are.
 */
export function stripReasoning(messages: readonly Message[]): Message[] {
  return messages.flatMap((message): Message | Message[] => {
    if (message.role !== "assistant" || typeof message.content === "string") return message;
    if (!message.content.some((part) => part.type === "thinking" || part.native)) return message;
    const content = message.content.flatMap((part): AssistantPart[] => {
      const { native: _, ...plain } = part;
      return plain.type === "thinking" || (plain.type === "text" && plain.text === "") ? [] : [plain];
    });
    return content.length > 0 ? { ...message, content } : [];
  });
}

/** How many leading messages two conversations share. */
export function sharedLength(before: readonly Message[], after: readonly Message[]): number {
  const changed = before.findIndex(
    (message, index) => message !== after[index] && JSON.stringify(message) !== JSON.stringify(after[index]),
  );
  return changed < 0 ? before.length : changed;
}

/** The kind of media in some content that a model says it cannot read. */
export function unreadableMedia(content: Message["content"], capabilities: Capabilities): string | undefined {
  if (typeof content === "string") return undefined;
  for (const part of content) {
    if (part.type === "image" && capabilities.images === false) return "images";
    if (part.type === "document" && capabilities.documents === false) return "documents";
    const nested = part.type === "tool_result" && unreadableMedia(part.content, capabilities);
    if (nested) return nested;
  }
  return undefined;
}

const roles = new Set(["user", "assistant", "tool", "system"]);

/** Refuses a conversation that a provider would refuse. The messages before `from` are known to be sound. */
export function checkConversation(messages: readonly Message[], from: number, capabilities: Capabilities): void {
  for (let index = Math.max(0, from - 1); index < messages.length; index++) {
    const problem = problemOf(messages[index]!, messages[index - 1], messages[index + 1], capabilities);
    if (problem) throw invalidRequest(`messages[${index}] ${problem}`);
  }
}

function problemOf(
  message: Message,
  previous: Message | undefined,
  next: Message | undefined,
  capabilities: Capabilities,
): string | undefined {
  if (!roles.has(message?.role) || !(typeof message.content === "string" || Array.isArray(message.content))) {
    return "needs a role (user, assistant, tool or system) and content (text or a list of parts)";
  }
  if (message.role === "assistant") {
    const results = next?.role === "tool" && Array.isArray(next.content) ? next.content : [];
    const unanswered = toolCallsOf(message).find((call, index) => results[index]?.id !== call.id);
    if (unanswered) return `calls ${unanswered.name}, but the next message does not have its result in call order`;
  } else if (message.role === "tool") {
    const calls = previous?.role === "assistant" ? toolCallsOf(previous).length : 0;
    if (calls === 0 || message.content.length > calls) return "has a result with no call in the message before it";
  }
  const media = unreadableMedia(message.content, capabilities);
  return media && `has ${media}, which the model cannot read`;
}
