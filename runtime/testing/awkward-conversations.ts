// Valid conversations that some provider refuses when they are sent as they are.
import type { AssistantPart, Message, ToolResultPart } from "../agent/index.ts";
import type { ContentPart } from "../tool/index.ts";

const name = "get_weather";
const native = { provider: "elsewhere", model: "other", data: { signature: "FOREIGN" } };
const halfAnEmoji = "😀".slice(0, 1);
const image: ContentPart = { type: "image", source: { type: "base64", mediaType: "image/png", data: "iVBORw0KGgo=" } };

const user = (content: string | ContentPart[]): Message => ({ role: "user", content });
const assistant = (content: string | AssistantPart[]): Message => ({ role: "assistant", content });
const note = (content: string): Message => ({ role: "system", content });

/** Calls, and the message that answers them. */
function step(...calls: { id: string; args?: string; tool?: string; result?: Partial<ToolResultPart> }[]): Message[] {
  return [
    assistant(
      calls.map(({ id, args = "{}", tool = name }) => ({ type: "tool_call", id, name: tool, arguments: args })),
    ),
    {
      role: "tool",
      content: calls.map(({ id, result }) => ({ type: "tool_result", id, name, content: "Sunny.", ...result })),
    },
  ];
}

export const awkwardConversations: Record<string, { messages: Message[]; mustSend: string[] }> = {
  "empty text": {
    messages: [user("First"), assistant(""), user(" "), assistant([{ type: "text", text: "\n" }]), user("Second")],
    mustSend: ["First", "Second"],
  },
  "lone surrogates": {
    messages: [
      user(`Cut ${halfAnEmoji}`),
      ...step({ id: "a", args: '{"city":"\\ud83d"}', result: { content: `Whole 😀, cut ${halfAnEmoji}` } }),
    ],
    mustSend: ["Cut ", "Whole 😀"],
  },
  "blank and invalid arguments": {
    messages: [user("Go"), ...step({ id: "a", args: "" }, { id: "b", args: '{"city":' }, { id: "c", args: "[1]" })],
    mustSend: ["Sunny."],
  },
  "repeated and illegal call ids": {
    messages: [
      user("Go"),
      ...step({ id: "functions.get_weather:0" }, { id: "x".repeat(90) }, { id: "" }),
      ...step({ id: "call_0", result: { content: "One" } }, { id: "call_0", result: { content: "Two" } }),
      ...step({ id: "call_0", result: { content: "Three" } }),
    ],
    mustSend: ["One", "Two", "Three"],
  },
  "a call to a tool with an illegal name": {
    messages: [
      user("Go"),
      ...step({ id: "a", tool: "1 multi.tool", result: { content: "No such tool", isError: true } }),
    ],
    mustSend: ["No such tool"],
  },
  "empty results": {
    messages: [
      user("Go"),
      ...step({ id: "a", result: { content: "" } }, { id: "b", result: { content: [], isError: true } }),
    ],
    mustSend: ["Go"],
  },
  "an image in a tool's result": {
    messages: [
      user("Go"),
      ...step({ id: "a", result: { content: [{ type: "text", text: "Map" }, image] } }, { id: "b" }),
    ],
    mustSend: ["Map", "Sunny."],
  },
  "notes in every position": {
    messages: [
      note("Note 1"),
      user("Go"),
      ...step({ id: "a" }),
      note("Note 2"),
      assistant("Sunny."),
      note("Note 3"),
      assistant("Noted."),
      user("More"),
      note("Note 4"),
      note("Note 5"),
    ],
    mustSend: ["Note 1", "Note 2", "Note 3", "Note 4", "Note 5"],
  },
  "the model's own words first and last": {
    messages: [...step({ id: "a" }), user("Go on"), assistant("It is sunny.")],
    mustSend: ["Go on", "It is sunny."],
  },
  "another provider's reasoning": {
    messages: [
      user("Go"),
      assistant([{ type: "thinking", text: "Hmm.", native }]),
      user("Well?"),
      assistant([
        { type: "thinking", text: "Hmm.", native },
        { type: "text", text: "Sunny.", native },
      ]),
      user("Thanks"),
    ],
    mustSend: ["Sunny."],
  },
};
