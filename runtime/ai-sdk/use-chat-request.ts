// What `useChat` posts. It is the client's copy of the conversation, so none of it is taken as history.
import { defaultProtocol, invalidRequest, type Ask } from "../http/index.ts";
import { isObject } from "../tool/index.ts";

type Part = Record<string, unknown>;

/** A tool part that the page shows as not yet finished. */
export interface ShownCall {
  id: string;
  name: string;
  approvalId?: string | undefined;
  /** What the user has just decided. */
  approved?: boolean | undefined;
}

/** The output of a call that is held up by another's approval. */
export const waiting = { status: "waiting" };

const refuse = (field: string, message: string) => invalidRequest([{ path: [field], message }]);

export function readAsk(body: unknown): Ask {
  const last = lastMessageOf(body);
  if (!last) throw refuse("messages", "must end with a message that has parts");
  const { trigger = "submit-message", messageId } = body as Part;
  if (trigger === "regenerate-message" && last.role === "user") {
    return defaultProtocol.read({ message: textOf(last.parts), regenerate: true });
  }
  if (trigger !== "submit-message" || (last.role === "user" && messageId != null)) {
    throw refuse("messages", "cannot be edited, since the server keeps the history");
  }
  if (last.role === "user") return defaultProtocol.read({ message: textOf(last.parts) });

  const decisions = last.parts.flatMap(({ state, approval }): [string, unknown][] => {
    if (state !== "approval-responded" || !isObject(approval)) return [];
    const { id, approved, reason } = approval;
    return typeof id === "string" ? [[id, { approved, reason }]] : [];
  });
  if (decisions.length === 0) throw refuse("messages", "must end with the user's message, or with their approvals");
  return defaultProtocol.read({ decisions: Object.fromEntries(decisions) });
}

function textOf(parts: Part[]): string {
  if (parts.some(({ type, text }) => type !== "text" || typeof text !== "string")) {
    throw refuse("messages", "the new message may hold only text");
  }
  return parts.map(({ text }) => text).join("\n\n");
}

/** A stream that follows decisions continues the last message, and must finish the calls that are shown in it. */
export function unfinishedCalls(body: unknown): ShownCall[] {
  return (lastMessageOf(body)?.parts ?? []).flatMap(({ type, toolCallId: id, state, output, approval }) => {
    const isWaiting =
      state === "approval-requested" ||
      state === "approval-responded" ||
      (isObject(output) && output["status"] === waiting.status);
    if (!isWaiting || typeof id !== "string" || typeof type !== "string") return [];
    const { id: approvalId, approved } = (approval ?? {}) as { id?: string; approved?: boolean };
    return { id, name: type.slice("tool-".length), approvalId, approved };
  });
}

function lastMessageOf(body: unknown): { role: unknown; parts: Part[] } | undefined {
  const last: unknown = isObject(body) && Array.isArray(body["messages"]) && body["messages"].at(-1);
  if (!isObject(last) || !Array.isArray(last["parts"]) || !last["parts"].every(isObject)) return undefined;
  return { role: last["role"], parts: last["parts"] };
}
