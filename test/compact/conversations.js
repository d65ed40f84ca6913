import { toolCallsOf } from "agentflow/agent";
import { expect } from "vitest";

export const user = (content) => ({ role: "user", content });
export const assistant = (content) => ({ role: "assistant", content });
export const note = (content) => ({ role: "system", content });
export const native = { provider: "anthropic", model: "m", data: { signature: "signed" } };

/** A signed turn that calls `read` once for each result, and the message with those results. */
export function round(...results) {
  const calls = results.map((_, index) => ({ type: "tool_call", id: `c${index}`, name: "read", arguments: "{}" }));
  return [
    assistant([{ type: "thinking", text: "hm", native }, ...calls.map((call) => ({ ...call, native }))]),
    { role: "tool", content: calls.map(({ id, name }, i) => ({ type: "tool_result", id, name, content: results[i] })) },
  ];
}

export const resultsIn = (messages) =>
  messages.flatMap(({ role, content }) => (role === "tool" ? content.map((result) => result.content) : []));

/** The rules of a conversation that all providers share. */
export function expectWellFormed(messages) {
  expect(messages[0].role).toBe("user");
  expect(JSON.stringify(messages), "half of a surrogate pair").not.toMatch(/\\ud[89a-f]/);
  [...messages, undefined].forEach((message, index) => {
    const previous = messages[index - 1];
    const asked = previous?.role === "assistant" ? toolCallsOf(previous) : [];
    const answered = message?.role === "tool" ? message.content : [];
    expect(answered.map(({ id }) => id)).toEqual(asked.map(({ id }) => id));
    expect(message?.content.length).not.toBe(0);
  });
}
