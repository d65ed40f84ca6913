import { AsyncLocalStorage } from "node:async_hooks";
import { AgentError } from "agentflow";
import { memoryThreads, ThreadStore } from "agentflow/thread";
import { startWorker } from "agentflow/worker";
import { expect, test } from "vitest";
import { agentOf, anyTool, calling, echo, gate, never, openThread, settled, workOn } from "./support.js";

test("runs what was waiting and what is sent later, within its concurrency, with no polling", async () => {
  const store = memoryThreads();
  let [active, most] = [0, 0];
  const agent = agentOf(async () => {
    most = Math.max(most, ++active);
    await new Promise((resolve) => setTimeout(resolve, 2));
    return `${active--}`;
  });
  const open = () => Promise.all(Array.from({ length: 10 }, () => openThread(store, ["Hi"])));
  const early = await open();
  workOn(store, () => ({ agent }), { concurrency: 3 });
  for (const thread of early) await settled(thread, ["done"]);
  for (const thread of await open()) await settled(thread, ["done"]);
  expect(most).toBe(3);
});

test("resolves the agent from the thread, outside the sender's async context", async () => {
  const store = memoryThreads();
  const request = new AsyncLocalStorage();
  const agent = agentOf(({ context }) => context);
  workOn(store, ({ thread }) => ({ agent, context: `${thread.agent} ${thread.metadata.plan} ${request.getStore()}` }));
  const thread = await openThread(store, [], { metadata: { plan: "pro" } });
  await request.run("tenant", () => thread.send("Hi"));
  await settled(thread, ["done"]);
  expect(await thread.lines()).toContain("assistant support pro undefined");
});

test("takes over a dead runner's thread", async () => {
  const store = memoryThreads();
  const thread = await openThread(store, ["Hi"]);
  await store.storage.claim(thread.ref, 30);
  workOn(store, () => ({ agent: echo() }), { pollMs: 5 });
  await settled(thread, ["done"]);
});

test("outlives errors of the store, of resolve and of the model", async () => {
  const { storage } = memoryThreads();
  const faults = [new Error("store")];
  const flaky = {
    ...storage,
    claim: (...args) => (faults.length > 0 ? Promise.reject(faults.pop()) : storage.claim(...args)),
  };
  const store = new ThreadStore(flaky);
  const agent = agentOf([new AgentError("overloaded_error", "model", { retryable: true }), "Done."]);
  const errors = [];
  const resolve = () => (errors.includes("resolve") ? { agent } : Promise.reject(new Error("resolve")));
  workOn(store, resolve, { pollMs: 5, retryDelayMs: 1, onError: ({ message }) => errors.push(message) });
  await settled(await openThread(store, ["Hi"]), ["done"]);
  expect(errors).toEqual(["store", "resolve", "model"]);
});

test("waits as long as a provider asks before trying again", async () => {
  const store = memoryThreads();
  const failed = gate();
  const agent = agentOf([new AgentError("rate_limit_error", "slow down", { retryable: true, retryAfterMs: 60_000 })]);
  workOn(store, () => ({ agent }), { retryDelayMs: 1, onError: failed.open });
  const thread = await openThread(store, ["Hi"]);
  await failed.opened;
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(await thread.run(echo())).toBeUndefined();
});

test("stopping lets a run finish, and starts no other", async () => {
  const store = memoryThreads();
  const [started, finish] = [gate(), gate()];
  const agent = agentOf(() => {
    started.open();
    return finish.opened;
  });
  const worker = workOn(store, () => ({ agent }));
  const thread = await openThread(store, ["one"]);
  await started.opened;
  const stopping = worker.stop();
  await thread.send("two");
  finish.open("Done.");
  await stopping;
  expect(await thread.statuses()).toEqual(["done", "queued"]);
});

test("past its grace, stopping hands a run over at once, and that is not counted as a crash", async () => {
  const store = memoryThreads();
  const started = gate();
  const hang = anyTool("slow", (_, { callId }) => started.open(callId) ?? never());
  const worker = workOn(store, () => ({ agent: agentOf([calling("slow")], { tools: [hang] }) }));
  const thread = await openThread(store, ["Hi"]);
  const callId = await started.opened;
  await worker.stop({ graceMs: 1 });
  await thread.run(agentOf(["Done."], { tools: [anyTool("slow", (_, ctx) => ctx.callId)] }), { maxAttempts: 1 });
  expect(await thread.lines()).toEqual(["user Hi", "assistant slow()", `tool ${callId}`, "assistant Done."]);
});

test("stopping does not wait past its grace for a resolve that hangs", async () => {
  const store = memoryThreads();
  const started = gate();
  const worker = workOn(store, () => started.open() ?? never());
  const thread = await openThread(store, ["Hi"]);
  await started.opened;
  await worker.stop({ graceMs: 1 });
  expect((await thread.run(echo())).text).toBe("re: Hi");
});

test("refuses options that cannot work", () => {
  const store = memoryThreads();
  expect(() => startWorker({ store })).toThrow('"resolve" must be a function');
  expect(() => startWorker({ store, resolve: never, leaseMs: NaN })).toThrow('"leaseMs" must be a whole number');
});
