// The cost of each streamed delta, and the memory that streamed runs hold.
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Agent } from "agentflow";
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

const shortRun = ours(10, atOnce);
const before = await heapInKilobytes();
for (let count = 0; count < 100_000; count++) await shortRun();
target("heap growth over 100,000 runs, in kB,", (await heapInKilobytes()) - before, { atMost: 500 });
