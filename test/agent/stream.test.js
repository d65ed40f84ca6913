import { Agent, assistantMessage } from "agentflow";
import { expect, test, vi } from "vitest";
import { anyTool, calls, collect, failureOf, never, scripted, tick } from "./support.js";

const ping = anyTool("ping", () => "pong");
const typesOf = (events) => events.map(({ type }) => type).join(" ");
const script = [{ thinking: "Hmm", ...calls("ping") }, "All done"];

test("one stream carries the whole run", async () => {
  const events = await collect(scripted(script, { tools: [ping] }).agent.stream("Go"));
  expect(typesOf(events)).toBe(
    "thinking tool_call_start tool_call_delta tool_call_end turn_end tool_result text text turn_end done",
  );
  expect(events[5]).toMatchObject({ callId: events[3].callId, id: events[1].id, content: "pong", isError: false });
  expect(events.at(-1).result).toEqual(await scripted(script, { tools: [ping] }).agent.run("Go"));
});

test("a model that never reports deltas streams each turn as one burst", async () => {
  const { model } = scripted(script);
  const plain = { generate: (request) => model.generate({ ...request, onDelta: undefined }) };
  const events = await collect(new Agent({ model: plain, tools: [ping] }).stream("Go"));
  expect(typesOf(events)).toBe(
    "thinking tool_call_start tool_call_delta tool_call_end turn_end tool_result text turn_end done",
  );
  expect(events[6].text).toBe("All done");
});

test.each([
  [{ streaming: false }, 0],
  [undefined, 1],
])("requireStreaming fails instead, as early as it can: %o", async (capabilities, callsMade) => {
  const generate = vi.fn(async () => ({ message: assistantMessage("Hi") }));
  const agent = new Agent({ model: { generate, capabilities }, requireStreaming: true });
  expect((await failureOf(collect(agent.stream("Go")))).code).toBe("streaming_unsupported");
  expect(generate).toHaveBeenCalledTimes(callsMade);
  expect((await agent.run("Go")).text).toBe("Hi");
});

test("leaving early aborts the model's request", async () => {
  const { agent, model } = scripted(({ onDelta }) => (onDelta({ type: "text", text: "Once" }), never()));
  for await (const _ of agent.stream("Go")) break;
  expect(model.requests[0].signal.aborted).toBe(true);
});

test("the run waits for a slow reader, so one who leaves at a call prevents it", async () => {
  const run = vi.fn();
  const { agent, model } = scripted([calls("work"), "Done"], { tools: [anyTool("work", run)] });
  for await (const event of agent.stream("Go")) {
    await tick();
    if (event.type === "tool_call_end") break;
  }
  await tick();
  expect(run).not.toHaveBeenCalled();
  expect(model.requests).toHaveLength(1);
});

test("a stream that nobody reads calls nothing", async () => {
  const { agent, model } = scripted(["Hi"]);
  const events = agent.stream("Go");
  await tick();
  await events.return();
  expect(await events.next()).toEqual({ done: true, value: undefined });
  expect(model.requests).toEqual([]);
});

test("a failure is thrown after the events that came before it", async () => {
  const { agent } = scripted([{ text: "a b", stopReason: "max_tokens" }]);
  const events = agent.stream("Go");
  const reads = await Promise.allSettled([events.next(), events.next(), events.next(), events.next()]);
  expect(reads).toMatchObject([
    { value: { value: { text: "a " } } },
    { value: { value: { text: "b" } } },
    { reason: { code: "truncated" } },
    { value: { done: true } },
  ]);
});

test("a pause ends the stream with its result", async () => {
  const tools = [anyTool("pay", never, { needsApproval: true })];
  const events = await collect(scripted([calls("pay")], { tools }).agent.stream("Go"));
  expect(events.at(-1)).toMatchObject({ type: "done", result: { status: "paused", pending: [{ name: "pay" }] } });
});
