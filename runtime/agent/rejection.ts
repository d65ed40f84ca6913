import type { Message, UserMessage } from "./message.ts";

const opening = "Your answer was rejected: ";

export function rejectionMessage(reason: string): UserMessage {
  return { role: "user", content: `${opening}${reason}\nAnswer again, in full.` };
}

/** Whether the loop wrote this message, in the user's role. */
export function isRejection({ role, content }: Message): boolean {
  return role === "user" && typeof content === "string" && content.startsWith(opening);
}
