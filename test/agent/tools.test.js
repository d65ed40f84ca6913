import { FatalError, tool, ToolError } from "agentflow";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { anyTool, calls, contentsOf, failureOf, never, resultsOf, scripted, tick } from "./support.js";

afterEach(() => vi.restoreAllMocks());

async function resultsFor(turn, options) {
  return resultsOf((await scripted([turn, "Done"], options).agent.run("Go")).messages);
}

const throwing = (error) => () => {
  throw error;
};

test("bad arguments and unknown tools are results that the model can fix", async () => {
  const run = vi.fn(() => "read");
  const read = tool({ name: "read", description: "", input: z.object({ path: z.string().optional() }), run });
  const turn = calls(["read", '{"path":'], ["read", { path: 1 }], "constructor", ["read", ""]);
  expect(await resultsFor(turn, { tools: [read] })).toMatchObject([
    { isError: true, content: expect.stringContaining("not valid JSON") },
    { isError: true, content: expect.stringContaining("path: ") },
    { isError: true, content: 'unknown tool "constructor" (available: read)' },
    { content: "read" },
  ]);
  expect(run.mock.calls.map(([args]) => args)).toEqual([{}]);
});

test("an asynchronous validator is awaited", async () => {
  const input = z.object({ id: z.string().refine(async (id) => id === "a", "no such id") });
  const tools = [tool({ name: "get", description: "", input, run: ({ id }) => id })];
  const results = await resultsFor(calls(["get", { id: "a" }], ["get", { id: "b" }]), { tools });
  expect(results.map(({ content }) => content)).toEqual(["a", "get: invalid arguments: id: no such id"]);
});

test("a tool may return text, JSON, nothing or any thenable", async () => {
  // oxlint-disable-next-line unicorn/no-thenable
  const values = ["text", { a: [1] }, null, 0, undefined, { then: (resolve) => resolve("later") }];
  const tools = [anyTool("get", ({ index }) => values[index])];
  const results = await resultsFor(calls(...values.map((_, index) => ["get", { index }])), { tools });
  expect(results.map(({ content }) => content)).toEqual(["text", '{"a":[1]}', "null", "0", "ok", "later"]);
});

test("the model reads a ToolError, while any other exception goes only to onError", async () => {
  const secret = new Error("password=hunter2");
  const tools = [
    anyTool("told", throwing(new ToolError("no such order"))),
    anyTool("hidden", throwing(secret)),
    anyTool("bigint", () => 1n),
  ];
  const onError = vi.fn();
  const results = await resultsFor(calls("told", "hidden", "bigint"), { tools, onError });
  expect(results.map(({ content }) => content)).toEqual([
    "no such order",
    "internal error",
    "The tool ran, but its result cannot be shown.",
  ]);
  expect(results.every(({ isError }) => isError)).toBe(true);
  expect(onError.mock.calls.map(([error, , call]) => [error, call.name])).toEqual([
    [secret, "hidden"],
    [expect.any(TypeError), "bigint"],
  ]);
});

test("without onError, a hidden exception goes to the console", async () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  const error = new Error("boom");
  await resultsFor(calls("bad"), { tools: [anyTool("bad", throwing(error))] });
  expect(log.mock.calls).toEqual([[expect.stringContaining("tool bad"), error]]);
});

test("a FatalError ends the run, aborts the other calls and keeps the finished results", async () => {
  const fatal = new FatalError("account closed");
  let signal;
  const tools = [
    anyTool("quick", () => "kept"),
    anyTool("slow", (_, ctx) => ((signal = ctx.signal), never())),
    anyTool("fatal", () => tick().then(throwing(fatal))),
  ];
  const error = await failureOf(scripted([calls("quick", "slow", "fatal")], { tools }).agent.run("Go"));
  expect(error).toMatchObject({ message: "account closed", cause: fatal });
  expect(signal.aborted).toBe(true);
  const unfinished = expect.stringContaining("before this call finished");
  expect(contentsOf(error.messages)).toEqual(["kept", unfinished, unfinished]);
});

test("calls run together up to the limit, and results keep call order", async () => {
  let running = 0;
  let peak = 0;
  const wait = anyTool("wait", async ({ ticks }) => {
    peak = Math.max(peak, ++running);
    for (let count = 0; count < ticks; count++) await tick();
    running--;
    return ticks;
  });
  const turn = calls(...[5, 1, 4, 2, 3].map((ticks) => ["wait", { ticks }]));
  const results = await resultsFor(turn, { tools: [wait], concurrency: 3 });
  expect(results.map(({ content }) => content)).toEqual(["5", "1", "4", "2", "3"]);
  expect(peak).toBe(3);
});

test("a tool that overruns its time is aborted, and the run goes on", async () => {
  let signal;
  const tools = [
    anyTool("stuck", (_, ctx) => ((signal = ctx.signal), never()), { timeoutMs: 1 }),
    anyTool("patient", () => new Promise((resolve) => setTimeout(resolve, 5, "fine")), { timeoutMs: Infinity }),
  ];
  expect(await resultsFor(calls("stuck", "patient"), { tools })).toMatchObject([
    { isError: true, content: expect.stringContaining("timed out after 1 ms") },
    { content: "fine" },
  ]);
  expect(signal.aborted).toBe(true);
});

test("an abort reaches running tools, starts no more, and is no tool's fault", async () => {
  const controller = new AbortController();
  const run = vi.fn(async (_, ctx) => {
    const copy = { ...ctx };
    controller.abort();
    copy.signal.throwIfAborted();
  });
  const onError = vi.fn();
  const { agent } = scripted([calls("work", "work")], { tools: [anyTool("work", run)], concurrency: 1, onError });
  const error = await failureOf(agent.run({ message: "Go", signal: controller.signal }));
  expect(error.code).toBe("aborted");
  expect(run).toHaveBeenCalledOnce();
  expect(resultsOf(error.messages).map(({ isError }) => isError)).toEqual([true, true]);
  expect(onError.mock.calls.map(([reported]) => reported)).toEqual([error]);
});

test("every call has its own callId, even when the provider repeats its ids", async () => {
  const turn = {
    calls: [
      { name: "id", id: "0" },
      { name: "id", id: "0" },
    ],
  };
  const { agent } = scripted([turn, turn, "Done", turn, "Done"], { tools: [anyTool("id", (_, ctx) => ctx.callId)] });
  const ids = contentsOf([...(await agent.run("A")).messages, ...(await agent.run("B")).messages]);
  expect(new Set(ids).size).toBe(6);
});
