import { textOf, type Model } from "agentflow";
import { scriptedModel } from "agentflow/testing";

/** Each reads its SDK's own API key from the environment. */
const providers = new Map<string, (model: string) => Promise<Model>>([
  ["anthropic", async (model) => (await import("agentflow/anthropic")).anthropic({ model })],
  ["openai", async (model) => (await import("agentflow/openai")).openaiResponses({ model })],
  ["gemini", async (model) => (await import("agentflow/gemini")).gemini({ model })],
]);

/** The model that `provider/model` names, if the provider is known. */
export function realModel(name: string): Promise<Model> | undefined {
  const [, provider = "", model = ""] = /^(\w+)\/(.+)/.exec(name) ?? [];
  return providers.get(provider)?.(model);
}

/** Deletes the note that a message names, or else searches for the message's last word. */
export const offlineModel = scriptedModel(({ messages }) => {
  const last = messages.at(-1)!;
  if (last.role === "tool") {
    const result = last.content[0]!;
    if (result.isError) return `That did not happen: ${textOf(result)}`;
    if (result.name === "remove_note") return "It is deleted.";
    const found = JSON.parse(textOf(result));
    const notes: { id: number; body: string }[] = found.rows ?? found;
    return notes.map(({ id, body }) => `Note ${id} says "${body}".`).join(" ") || "No note of yours says that.";
  }
  const id = /delete\D*(\d+)/i.exec(textOf(last))?.[1];
  if (id) return { calls: [{ name: "remove_note", args: { id: Number(id) } }] };
  return {
    calls: [
      {
        name: "find_notes",
        args: {
          text:
            textOf(last)
              .match(/\p{L}+/gu)
              ?.at(-1) ?? "",
        },
      },
    ],
  };
});

export default offlineModel;
