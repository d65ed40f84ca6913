// Carries one conversation from provider to provider. It runs offline, on scripted models, unless you name real ones:
//   npx tsx examples/switching-providers/main.ts
//   npx tsx examples/switching-providers/main.ts anthropic:claude-opus-5-5 gemini:gemini-4-hydrogen
// Real ones take their keys from the environment, as their SDKs do.
import { Agent, tool, type Message, type Model } from "agentflow";
import { anthropic } from "agentflow/anthropic";
import { gemini } from "agentflow/gemini";
import { openaiChat, openaiResponses } from "agentflow/openai";
import { scriptedModel } from "agentflow/testing";
import { z } from "zod";

const adapters = new Map<string, (options: { model: string }) => Model>(
  Object.entries({ anthropic, openaiResponses, openaiChat, gemini }),
);

function modelNamed(argument: string): Model {
  const [name = "", ...model] = argument.split(":");
  const adapter = adapters.get(name);
  if (!adapter) throw new Error(`Write adapter:model, where the adapter is one of ${[...adapters.keys()].join(", ")}.`);
  return adapter({ model: model.join(":") });
}

const named = process.argv.slice(2).map(modelNamed);
const scripted = [
  scriptedModel([{ calls: [{ name: "get_weather", args: { city: "Oslo" } }] }, "It is 4 °C and raining in Oslo."]),
  scriptedModel(["A raincoat and a warm layer."]),
];
if (named.length === 0) console.log("Running offline, on scripted models.");

const getWeather = tool({
  name: "get_weather",
  description: "Tells the current weather in a city.",
  input: z.object({ city: z.string() }),
  run: ({ city }) => ({ city, celsius: 4, sky: "rain" }),
});

// Messages are plain JSON, so whichever model comes next can be given them as they are.
let messages: Message[] = [];
for (const model of named.length > 0 ? named : scripted) {
  const agent = new Agent({ model, system: "You help travellers. Be brief.", tools: [getWeather] });
  const message = messages.length === 0 ? "How is the weather in Oslo?" : "What else should I pack for it?";
  const result = await agent.run({ messages, message });
  console.log(`> ${message}\n${model.id}: ${result.text}`);
  messages = result.messages;
}
