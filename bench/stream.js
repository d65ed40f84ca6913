// The cost of each streamed delta, and the memory that streamed runs hold.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Agent, tool } from "agentflow";
import { fallback, limit, meter, retry } from "agentflow/model";
import { streamText } from "ai";
import { compare, report, target } from "./harness.js";
import { peerFinish, peerModel, usage } from "./instant-models.js";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");
const word = "word ";

// Each model gives `deltas` words, awaiting `beforeDelta(index)` ahead of each, as one that reads a socket does.

function ours(deltas, beforeDelta) {
  const agent = new Agent({
    model: {
      async generate({ onDelta }) {
        let content = "";
        for (let index = 0; index < deltas; index++) {
          await beforeDelta(index);
          content += word;
          onDelta({ type: "text", text: word });
        }
        return { message: { role: "assistant", content }, usage };
      },
    },
  });
  return async () => {
    let length = 0;
    for await (const event of agent.stream("Write.")) if (event.type === "text") length += event.text.length;
    return length;
  };
}

function peer(deltas, beforeDelta) {
  const model = peerModel({
    async doStream() {
      let index = 0;
      const stream = new ReadableStream({
        start: (controller) => controller.enqueue({ type: "text-start", id: "t" }),
        async pull(controller) {
          if (index < deltas) {
            await beforeDelta(index++);
            return controller.enqueue({ type: "text-delta", id: "t", delta: word });
          }
          controller.enqueue({ type: "text-end", id: "t" });
          controller.enqueue({ type: "finish", ...peerFinish("stop") });
          controller.close();
        },
      });
      return { stream };
    },
  });
  return async () => {
    let length = 0;
    for await (const text of streamText({ model, prompt: "Write.", maxRetries: 0 }).textStream) length += text.length;
    return length;
  };
}

function floor(deltas, beforeDelta) {
  async function* generate() {
    for (let index = 0; index < deltas; index++) {
      await beforeDelta(index);
      yield { type: "text", text: word };
    }
  }
  return async () => {
    let length = 0;
    for await (const event of generate()) length += event.text.length;
    return length;
  };
}

const contenders = { agentflow: ours, "AI SDK": peer, floor };
const atOnce = () => {};

for (const deltas of [100, 5000]) {
  const runs = Object.entries(contenders).map(([name, create]) => [name, create(deltas, atOnce)]);
  const times = await compare(`Streaming, each of ${deltas} deltas`, Object.fromEntries(runs), { per: deltas });
  target("the AI SDK over ours", times["AI SDK"] / times.agentflow, { atLeast: 15 });
}

async function heapInKilobytes() {
  await new Promise((resolve) => setTimeout(resolve, 10));
  collectGarbage();
  return process.memoryUsage().heapUsed / 1000;
}

/** The heap that each of `runs` runs holds while all of them wait halfway through their answers. */
async function heldByEach(create, runs, deltas) {
  const before = await heapInKilobytes();
  const gates = [];
  let allWaiting;
  const halfway = new Promise((resolve) => (allWaiting = resolve));
  const wait = () => new Promise((open) => gates.push(open) === runs && allWaiting());
  const run = create(deltas, (index) => index === deltas / 2 && wait());
  const lengths = Promise.all(Array.from({ length: runs }, run));
  await halfway;
  const held = (await heapInKilobytes()) - before;
  for (const open of gates) open();
  if ((await lengths).some((length) => length !== deltas * word.length)) throw new Error("a run lost text");
  return held / runs;
}

const held = {};
for (const [name, create] of Object.entries(contenders)) held[name] = await heldByEach(create, 1000, 100);
report("Heap for each of 1,000 concurrent streamed runs", held, "kB");
target("ours over the AI SDK's", held.agentflow / held["AI SDK"], { atMost: 0.5 });

/** A tool call and a streamed answer, through every model wrapper, under a signal that outlives the runs. */
function serverRun() {
  const call = { type: "tool_call", id: "c1", name: "look", arguments: "{}" };
  const instant = {
    generate: async ({ messages }) => ({
      message: { role: "assistant", content: messages.length === 1 ? [call] : word },
      usage,
    }),
  };
  const model = meter(retry(limit(fallback(instant, instant), { concurrency: 8 })), () => {});
  const look = tool({ name: "look", description: "Looks.", timeoutMs: 60_000, run: () => word });
  const agent = new Agent({ model, tools: [look] });
  const { signal } = new AbortController();
  return async () => {
    for await (const event of agent.stream({ message: "Write.", signal })) {
      if (event.type === "done" && event.result.turns !== 2) throw new Error("a run skipped its tool");
    }
  };
}

const run = serverRun();
const heap = {};
// The first runs optimise code and grow the engine's own tables, once.
for (const [moment, runs] of [
  ["after 30,000 runs", 30_000],
  ["after 100,000 more", 100_000],
]) {
  for (let count = 0; count < runs; count++) await run();
  heap[moment] = await heapInKilobytes();
}
const [before, after] = Object.values(report("Heap of a process that keeps running", heap, "kB"));
target("growth over 100,000 runs, in kB", after - before, { atMost: 500 });
