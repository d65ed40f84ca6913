// Each job at a usual size and at ten times that. Its cost for each unit of work should stay level.
import { Agent, ArgsError, tool } from "agentflow";
import { compactor, windowCompactor } from "agentflow/compact";
import { limit } from "agentflow/model";
import { fileSessions, memorySessions, Session } from "agentflow/session";
import { memoryThreads, runThread } from "agentflow/thread";
import { startWorker } from "agentflow/worker";
import { adapters, apis, modelNames } from "../test/support/providers/index.js";
import { compare, isQuick, target } from "./harness.js";
import { createProject, load } from "./project.js";

const { catalogueSchema, importTool } = await load(`.output catalogue
.field rows[].title
.field rows[].count int
.field rows[].note?

.tool import
.param rows[].title
.param rows[].count int
.param rows[].note?
`);

const range = (length) => Array.from({ length }, (_, index) => index);
const answer = (content) => ({ message: { role: "assistant", content } });
const call = (id) => ({ type: "tool_call", id: `call_${id}`, name: "look", arguments: "{}" });
const model = { generate: async () => answer("Done.") };
const agent = new Agent({ model });
const look = tool({ name: "look", description: "Looks.", run: () => "Seen." });
const catalogue = (size, row) => JSON.stringify({ rows: range(size).map((count) => ({ count, ...row })) });

function conversation(size) {
  return range(size / 4).flatMap((n) => [
    { role: "user", content: `Where is order ${n}? `.repeat(5) },
    { role: "assistant", content: [call(n)] },
    { role: "tool", content: [{ type: "tool_result", id: `call_${n}`, name: "look", content: "A row. ".repeat(100) }] },
    { role: "assistant", content: `Order ${n} is on its way. `.repeat(5) },
  ]);
}

/** Stops at `params`, the last step before the SDK, so no request is made. */
const translating = (api) => (size) => {
  const ready = new Error("the body is ready");
  const params = () => {
    throw ready;
  };
  const adapter = adapters[api]({ model: modelNames[api], apiKey: "dummy", baseURL: "http://127.0.0.1", params });
  const request = { system: [], tools: [look], messages: conversation(size) };
  return () => adapter.generate(request).catch((error) => error === ready);
};

const sending = (store) => async (size) => {
  const saved = { format: 1, messages: conversation(size) };
  const session = new Session({ agent, id: String(size), store });
  return async () => {
    await store.save(String(size), saved, { kept: 0 });
    return (await session.send("Hi")).messages.length === size + 2;
  };
};

function compacting(size) {
  const summarize = async () => "A summary.";
  const compact = compactor({ budget: size * 20, summarize, summarizeChunk: summarize });
  const messages = conversation(size);
  return async () => (await compact(messages)).length < size;
}

function windowing(size) {
  const messages = conversation(size);
  return () => windowCompactor(size / 2)(messages).length < size;
}

function streamingOutput(size) {
  const text = catalogue(size, { title: "An item", note: null });
  async function generate({ onDelta }) {
    for (let index = 0; index < text.length; index += 8)
      await onDelta({ type: "text", text: text.slice(index, index + 8) });
    return answer(text);
  }
  const writer = new Agent({ model: { generate }, output: catalogueSchema });
  return async () => {
    for await (const event of writer.stream("List.")) {
      if (event.type === "done") return event.result.output.rows.length === size;
    }
  };
}

function tidying(size) {
  const text = catalogue(size, { title: "An item", note: null });
  return () => !("note" in importTool.parse(JSON.parse(text)).rows.at(-1));
}

function refusing(size) {
  const text = catalogue(size, { title: 7 });
  return () =>
    Promise.resolve(text)
      .then(catalogueSchema.decode)
      .catch((error) => error instanceof ArgsError);
}

function calling(size) {
  const calls = range(size).map(call);
  const generate = async ({ messages }) => answer(messages.length === 1 ? calls : "Done.");
  const caller = new Agent({ model: { generate }, tools: [look] });
  return async () => (await caller.run("Look.")).messages[2].content.length === size;
}

function queueing(size) {
  const limited = new Agent({ model: limit(model, { concurrency: 4 }) });
  const { signal } = new AbortController();
  return async () => (await Promise.all(range(size).map(() => limited.run({ message: "Hi", signal })))).length === size;
}

async function sentThread(store) {
  const { owner, id: thread } = await store.createThread({ owner: "bench", agent: "bench" });
  await store.send({ owner, thread, key: "1", content: "Hi" });
  return { owner, thread };
}

const onLongThread = (size) => {
  const earlier = conversation(size);
  const beforeTurn = (messages) => [...earlier, ...messages];
  return async () => {
    const store = memoryThreads();
    const ref = await sentThread(store);
    await runThread({ store, ...ref, agent, beforeTurn });
    await store.send({ ...ref, key: "2", content: "Again" });
    return (await runThread({ store, ...ref, agent })).messages.length === size + 4;
  };
};

const draining = (size) => async () => {
  const store = memoryThreads();
  for (let count = 0; count < size; count++) await sentThread(store);
  let left = size;
  const worker = await new Promise((resolve) => {
    const onEvent = ({ type }) => type === "done" && --left === 0 && resolve(started);
    const started = startWorker({ store, resolve: () => ({ agent, onEvent }) });
  });
  await worker.stop();
  return left === 0;
};

const jobs = [
  ...apis.map((api) => [`A request for ${api}`, "messages", 200, translating(api)]),
  ["A send to a session in memory", "messages", 200, sending(memorySessions())],
  ["A send to a session in a file", "messages", 200, sending(fileSessions(createProject({})))],
  ["Compaction through every stage", "messages", 200, compacting],
  ["A window", "messages", 200, windowing],
  ["Partial outputs", "rows", 500, streamingOutput],
  ["Parsing arguments with nulls to drop", "rows", 1000, tidying],
  ["Decoding a wrong answer", "rows", 1000, refusing],
  ["Tool calls in one turn", "calls", 100, calling],
  ["Runs waiting behind a limit", "runs", 1000, queueing],
  ["A thread in memory", "messages", 200, onLongThread],
  ["A worker's backlog in memory", "threads", 1000, draining],
];

for (const [job, units, size, prepare] of jobs) {
  const [usual, large] = [await prepare(size), await prepare(10 * size)];
  if (!(await usual())) throw new Error(`${job}: the work was not done`);
  const contenders = { [`${size} ${units}`]: usual, [`${10 * size} ${units}`]: large };
  // In short rounds, only the large size would meet the garbage collector.
  const rounds = { rounds: 7, roundMs: isQuick ? 8 : 100 };
  const [usualTime, largeTime] = Object.values(await compare(job, contenders, rounds));
  target("cost for each, at ten times the size", largeTime / usualTime / 10, { atMost: 2 });
}
