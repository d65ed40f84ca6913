import type { Protocol } from "../http/index.ts";
import { readAsk, unfinishedCalls } from "./use-chat-request.ts";
import { UiStream } from "./use-chat-stream.ts";

/** A served agent's `protocol` for the AI SDK's `useChat`. Of the messages that it posts, only the last is read. */
export const useChatProtocol: Protocol = {
  read: readAsk,
  streams: () => true,
  headers: { "x-vercel-ai-ui-message-stream": "v1" },
  encoder(body) {
    const stream = new UiStream(unfinishedCalls(body));
    return (event) => {
      const text = stream
        .chunksOf(event)
        .map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`)
        .join("");
      return event.type === "done" || event.type === "error" ? `${text}data: [DONE]\n\n` : text;
    };
  },
};
