// Text and structured output as they arrive. Run it with `npx tsx examples/streaming/main.ts`.
import { Agent, tool } from "agentflow";
import { scriptedModel } from "agentflow/testing";
import { z } from "zod";

console.log("This runs offline, on a scripted model.\n");

const forecast = tool({
  name: "forecast",
  description: "Gives tomorrow's weather in a city.",
  input: z.object({ city: z.string() }),
  run: ({ city }) => ({ city, sky: "rain", celsius: 9 }),
});

const forecaster = new Agent({
  model: scriptedModel([{ calls: [{ name: "forecast", args: { city: "Bergen" } }] }, "Expect rain, and 9 degrees."]),
  tools: [forecast],
});

for await (const event of forecaster.stream("What is the weather in Bergen tomorrow?")) {
  if (event.type === "tool_call_start") console.log(`[calling ${event.name}]`);
  if (event.type === "text") process.stdout.write(event.text);
  if (event.type === "done") console.log(`\n[${event.result.turns} turns]\n`);
}

const packer = new Agent({
  model: scriptedModel([{ output: { items: ["sun hat"] } }, { output: { items: ["rain coat", "boots"] } }]),
  output: z.object({ items: z.array(z.string()) }),
  check: ({ items }) => (items.length < 2 ? "list at least two items" : undefined),
});

for await (const event of packer.stream("What should I pack?")) {
  if (event.type === "partial_output") console.log(`so far: ${event.output.items?.join(", ")}`);
  if (event.type === "answer_rejected") console.log(`[starting again: ${event.reason}]`);
}
