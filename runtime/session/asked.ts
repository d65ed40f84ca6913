// Which message a request to regenerate names. Texts alone cannot tell: users repeat them, and hooks reword them.
import { createHash } from "node:crypto";
import { isRejection, textOf, type Message, type UserMessage } from "../agent/index.ts";
import type { SavedSession } from "./store.ts";

/** Not the text itself, which a hook may have redacted. */
const digestOf = (text: string) => createHash("sha256").update(text).digest("base64");

const isAsked = (message: Message) => message.role === "user" && !isRejection(message);

function lastAsked(messages: Message[]): string {
  return textOf(messages.findLast(isAsked) ?? { content: "" });
}

function latestOf({ messages, asked }: SavedSession): string {
  return asked?.latest ?? digestOf(lastAsked(messages));
}

export function placeOf(message: string, saved: SavedSession): "latest" | "earlier" | "unsent" {
  const digest = digestOf(message);
  if (digest === saved.asked?.unsent) return "unsent";
  if (saved.messages.length > 0 && digest === latestOf(saved)) return "latest";
  return saved.messages.some((said) => isAsked(said) && textOf(said) === message) ? "earlier" : "unsent";
}

/** What to store beside `messages`, which a send of `content` has made of `saved`. Usually nothing. */
export function askedAfter(
  saved: SavedSession,
  content: UserMessage["content"] | undefined,
  messages: Message[],
): SavedSession["asked"] {
  if (content === undefined && saved.messages.length === 0) return undefined;
  const shown = lastAsked(messages);
  const noted = content === undefined ? saved.asked?.latest : undefined;
  if (noted !== undefined) return noted === digestOf(shown) ? undefined : { latest: noted };
  const sent = content === undefined ? lastAsked(saved.messages) : textOf({ content });
  return sent === shown ? undefined : { latest: digestOf(sent) };
}

/** The session with a note that `message` was not kept, if a retry would otherwise be taken for one that was. */
export function withUnsent(saved: SavedSession, message: string): SavedSession | undefined {
  if (placeOf(message, saved) === "unsent") return undefined;
  return { ...saved, asked: { ...saved.asked, unsent: digestOf(message) } };
}
