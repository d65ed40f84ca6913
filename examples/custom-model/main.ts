// A model is one method. Run it with `npx tsx examples/custom-model/main.ts`.
import { Agent, assistantMessage, textOf, type Model } from "agentflow";

console.log("This runs offline, on a model that only echoes.\n");

const echo: Model = {
  // Optional: an agent that is given tools then fails when it is made, not on its first request.
  capabilities: { tools: false },

  async generate({ messages, signal, onDelta }) {
    const words = `echo: ${textOf(messages.at(-1)!)}`.split(/(?<= )/);
    for (const text of words) {
      signal?.throwIfAborted();
      // Optional too: without it, `stream` gives the whole answer at once.
      onDelta?.({ type: "text", text });
    }
    return { message: assistantMessage(words.join("")), usage: { outputTokens: words.length } };
  },
};

const agent = new Agent({ model: echo });

const { text, usage } = await agent.run("Hello there");
console.log(`${text} (${usage.outputTokens} tokens)`);

for await (const event of agent.stream("word by word")) {
  if (event.type === "text") console.log(JSON.stringify(event.text));
}
