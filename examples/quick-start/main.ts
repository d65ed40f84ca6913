// A conversation of two messages. Run it with `npx tsx examples/quick-start/main.ts`.
import { Agent } from "agentflow";
import { scriptedModel } from "agentflow/testing";

console.log("This runs offline, on a scripted model.\n");

// For a real model, use `anthropic()` from "agentflow/anthropic".
const model = scriptedModel([
  "During a network partition, a system can stay consistent or stay available, but not both.",
  "A bank chooses consistency: it would rather refuse a payment than make it twice.",
]);

const agent = new Agent({ model, system: "You explain computer science in one sentence." });

const first = await agent.run("What is the CAP theorem?");
console.log(first.text);

// An agent remembers nothing, so the next run is given the conversation so far.
const second = await agent.run({ messages: first.messages, message: "What would a bank choose?" });
console.log(second.text);
