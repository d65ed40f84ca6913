// The built-in tools, which generated agents list by name.
import { tool, type Tool } from "../tool/index.ts";
import type { Messenger } from "./messenger.ts";

function checkMessenger(name: string, messenger: Partial<Messenger<never>> | undefined): void {
  if (typeof messenger?.send === "function") return;
  throw new TypeError(`tool "${name}" needs a "messenger", such as threadMessenger({ store })`);
}

export function sendMessageTool<Context>(
  messenger: Messenger<Context>,
): Tool<{ to: string; message: string }, Context> {
  checkMessenger("send_message", messenger);
  return tool({
    name: "send_message",
    description:
      "Sends a message to another agent, and does not wait. A reply arrives later as a message of its own. " +
      "Use this also to answer an agent's message, since no agent sees your other text.",
    schema: {
      type: "object",
      properties: {
        to: { type: "string", description: "The agent's name." },
        message: {
          type: "string",
          description: "All that the agent needs: it sees nothing else of this conversation.",
        },
      },
      required: ["to", "message"],
      additionalProperties: false,
    },
    run: (args, ctx) => messenger.send(args, ctx),
  });
}

export function listAgentsTool<Context>(messenger: Messenger<Context>): Tool<unknown, Context> {
  checkMessenger("list_agents", messenger);
  return tool({
    name: "list_agents",
    description: "Lists the agents that you can send messages to.",
    run: (_, ctx) => messenger.list(ctx),
  });
}
