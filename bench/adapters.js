// A ten-turn run over loopback HTTP on each adapter. Name adapters to run only those.
// `--young` times a process's first few hundred runs: code that runs once a request is optimised only after those.
import { fork } from "node:child_process";
import { once } from "node:events";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { Agent, implement } from "agentflow";
import { generateText, jsonSchema, stepCountIs, streamText } from "ai";
import { adapters, apis, modelNames } from "../test/support/providers/index.js";
import { bareLoops } from "./adapters/bare-loops.js";
import { compare, isQuick, target } from "./harness.js";
import { load } from "./project.js";

globalThis.AI_SDK_LOG_WARNINGS = false;

// A round must be long enough to hold its share of garbage collections.
const rounds = isQuick || process.argv.includes("--young") ? {} : { rounds: 15, roundMs: 150 };

const turns = 10;
const system = "You plan trips. Use the tools.";
const question = "Plan a week in Norway.";
const fields = ["city", "country", "from", "to", "units", "language"];
const params = fields.map((field, index) => `.param ${field}${index > 0 ? "?" : ""} The ${field}.`).join("\n");
const source = [0, 1, 2, 3, 4].map((n) => `.tool tool_${n}\n${params}\nLooks up thing ${n}.\n`).join("\n");
const tools = Object.values(await load(source));

const tally = { calls: 0, heard: 0 };
const run = ({ city }) => `Result ${++tally.calls} for ${city}`;

function hear(text) {
  tally.heard += text.length;
  return text;
}

/** Gives, with a run's answer, how many tools it called and how much text it streamed. */
const counted = (work) => async () => {
  tally.calls = tally.heard = 0;
  return { text: await work(), ...tally };
};

function ours(api, options, isStreamed) {
  const agent = new Agent({
    model: adapters[api](options),
    system,
    tools: tools.map((each) => implement(each, run)),
  });
  if (!isStreamed) return async () => (await agent.run(question)).text;
  return async () => {
    for await (const event of agent.stream(question)) {
      if (event.type === "text") hear(event.text);
      else if (event.type === "done") return event.result.text;
    }
  };
}

const peerProviders = {
  anthropic: (options) => createAnthropic(options),
  openaiResponses: (options) => createOpenAI(options).responses,
  openaiChat: (options) => createOpenAI(options).chat,
  gemini: (options) => createGoogleGenerativeAI(options),
};

function peer(api, { model, apiKey, baseURL }, isStreamed) {
  const entries = tools.map(({ name, description, schema }) => [
    name,
    { description, inputSchema: jsonSchema(schema), execute: run },
  ]);
  const settings = {
    model: peerProviders[api]({ apiKey, baseURL })(model),
    instructions: system,
    prompt: question,
    tools: Object.fromEntries(entries),
    stopWhen: stepCountIs(turns),
  };
  if (!isStreamed) return async () => (await generateText(settings)).text;
  return async () => {
    const result = streamText(settings);
    for await (const text of result.textStream) hear(text);
    return result.text;
  };
}

async function measure(api, isStreamed) {
  const deltasPerTurn = isStreamed ? 50 : 5;
  const server = fork(new URL("adapters/server.js", import.meta.url), [api, turns, deltasPerTurn], { execArgv: [] });
  const [baseURL] = await once(server, "message");
  const options = { model: modelNames[api], apiKey: "dummy", baseURL };
  const bare = bareLoops[api]({ ...options, system, tools, run });
  const newSignal = () => new AbortController().signal;
  const cancellable = bareLoops[api]({ ...options, system, tools, run, newSignal });
  // The Anthropic adapter streams even when nobody listens.
  const floorListener = isStreamed ? hear : api === "anthropic" ? String : undefined;
  const contenders = {
    agentflow: counted(ours(api, options, isStreamed)),
    "bare SDK loop": counted(() => bare(question, isStreamed ? hear : undefined)),
    "floor: the same requests": counted(() => cancellable(question, floorListener)),
    "AI SDK": counted(peer(api, options, isStreamed)),
  };

  // Node's HTTP client takes many requests to reach its speed.
  for (let round = 0; round < 50; round++) for (const work of Object.values(contenders)) await work();
  const title = `${api}, ${turns} turns, ${isStreamed ? `${turns * deltasPerTurn} deltas streamed` : "plain"}`;
  const times = await compare(title, contenders, { unit: "ms", ...rounds });
  target("agentflow over the bare loop", times.agentflow / times["bare SDK loop"], { atMost: 1.15 });
  server.disconnect();
}

const named = apis.filter((api) => process.argv.includes(api));
for (const api of named.length > 0 ? named : apis) {
  await measure(api, false);
  await measure(api, true);
}
