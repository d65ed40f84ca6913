import { anthropic } from "agentflow/anthropic";
import { openaiChat } from "agentflow/openai";
import { SupportAgent } from "./support_af.js";

const [api, options = ""] = process.argv.slice(2);
const model = (api === "anthropic" ? anthropic : openaiChat)(JSON.parse(options));
const agent = new SupportAgent({ model, tools: { findParcel: ({ code }) => `${code} is in Bergen` } });
const result = await agent.run({ input: { company: "Northpost" }, message: "Where is P7?" });
console.log(result.text);
