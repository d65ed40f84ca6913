import { AsyncLocalStorage } from "node:async_hooks";
import { stripReasoning, userMessage } from "agentflow";
import { expect, test, vi } from "vitest";
import { anyTool, calls, contentsOf, failureOf, scripted, tick } from "./support.js";

const ping = anyTool("ping", () => "pong");
const native = { provider: "p", model: "m", data: "signature" };
const signed = {
  message: {
    role: "assistant",
    content: [
      { type: "thinking", text: "Hmm", native },
      { type: "text", text: "", native },
      { type: "tool_call", id: "1", name: "ping", arguments: "{}", native },
    ],
  },
};
const signedIn = ({ messages }) => messages.flatMap((message, index) => (message === signed.message ? [index] : []));

test("allow hides tools for one run and refuses calls to them", async () => {
  const run = vi.fn();
  const tools = [ping, anyTool("wipe", run), anyTool("pay", run)];
  const allow = async (name, { context }) => name !== "wipe" || context.isAdmin;
  const { agent, model } = scripted([calls("wipe", "pay"), "Done"], { tools, allow });
  const result = await agent.run({ message: "Go", context: { isAdmin: false }, allow: (name) => name !== "pay" });
  expect(model.requests[0].tools.map(({ name }) => name)).toEqual(["ping"]);
  expect(contentsOf(result.messages)).toEqual([
    'unknown tool "wipe" (available: ping)',
    'unknown tool "pay" (available: ping)',
  ]);
  expect(run).not.toHaveBeenCalled();
});

test("a run's beforeTurn sees what the agent's made, and may supply the only message", async () => {
  const { agent } = scripted(["Hi"], { beforeTurn: (messages) => void messages.push(userMessage("agent")) });
  const result = await agent.run({
    beforeTurn: async (messages) => [...messages, userMessage(`saw ${messages.length}`)],
  });
  expect(result.messages.slice(0, 2)).toEqual([userMessage("agent"), userMessage("saw 1")]);
});

test("adding or copying messages keeps reasoning, and a rewrite strips what follows it, once", async () => {
  const changes = {
    2: (messages) => [...structuredClone(messages), userMessage("More")],
    3: (messages) => messages.with(3, userMessage("Edited")),
  };
  const beforeTurn = (messages, { turn }) => changes[turn]?.(messages);
  const { agent, model } = scripted([signed, signed, signed, "Done"], { tools: [ping], beforeTurn });
  await agent.run("Go");
  expect(model.requests.map(signedIn)).toEqual([[], [1], [1], [1, 6]]);
  expect(model.requests[3].messages[4].content).toEqual([
    { type: "tool_call", id: "1", name: "ping", arguments: "{}" },
  ]);
});

test("stripReasoning drops a message that held nothing else, and keeps untouched ones as they are", () => {
  const question = userMessage("A");
  const stripped = stripReasoning([question, { role: "assistant", content: signed.message.content.slice(0, 2) }]);
  expect(stripped).toHaveLength(1);
  expect(stripped[0]).toBe(question);
});

test("a beforeTurn that parts a call from its result fails with the conversation intact", async () => {
  const beforeTurn = (messages) => messages.slice(-1);
  const error = await failureOf(scripted([calls("ping")], { tools: [ping], beforeTurn }).agent.run("Go"));
  expect(error.code).toBe("invalid_request_error");
  expect(error.messages).toHaveLength(3);
});

test("beforeToolCall denies or answers a call, and afterToolCall sees and replaces any result", async () => {
  const run = vi.fn(() => "card 4242");
  const verdicts = [false, "closed on Sundays", { content: "cached" }, { deny: true }, true, undefined];
  const { agent } = scripted([calls(...verdicts.map((_, index) => ["pay", { index }])), "Done"], {
    tools: [anyTool("pay", run)],
    beforeToolCall: ({ args }) => verdicts[args.index],
    afterToolCall: (_, { content }) => (content.includes("4242") ? { content: "card ****" } : undefined),
  });
  const seen = [];
  const result = await agent.run({
    message: "Go",
    beforeToolCall: ({ args }) => args.index !== 4,
    afterToolCall: (_, { content }) => seen.push(content),
  });
  const denied = "This call was denied, so the tool did not run.";
  const expected = [denied, `${denied} Reason: closed on Sundays`, "cached", denied, denied, "card ****"];
  expect(contentsOf(result.messages)).toEqual(expected);
  expect(seen.toSorted()).toEqual(expected.toSorted());
  expect(run).toHaveBeenCalledOnce();
});

test("a beforeModelCall that throws ends the run before the call, and onError hears of it", async () => {
  const onError = vi.fn();
  const afterModelCall = vi.fn();
  function beforeModelCall(_, { turn }) {
    if (turn === 2) throw new Error("over quota");
  }
  const { agent, model } = scripted([calls("ping")], { tools: [ping], beforeModelCall, afterModelCall, onError });
  const error = await failureOf(agent.run("Go"));
  expect(error.message).toBe("over quota");
  expect(model.requests).toHaveLength(1);
  expect(afterModelCall.mock.calls.map(([response]) => response.stopReason)).toEqual(["tool_use"]);
  expect(onError.mock.calls.map(([reported]) => reported)).toEqual([error]);
});

test("onEvent observes a run without streaming it, and cannot break it", async () => {
  const types = [];
  const onError = vi.fn();
  function onEvent({ type }) {
    if (type === "tool_result") throw new Error("log is full");
  }
  const { agent, model } = scripted([calls("ping"), "Done"], { tools: [ping], onEvent, onError });
  await agent.run({ message: "Go", onEvent: ({ type }) => types.push(type) });
  await tick();
  expect(types).toEqual(["tool_call_end", "turn_end", "tool_result", "turn_end", "done"]);
  expect(model.requests[0].onDelta).toBeUndefined();
  expect(onError).toHaveBeenCalledOnce();
});

test("wrap nests asynchronous context through runs, calls and subagents", async () => {
  const storage = new AsyncLocalStorage();
  const enter = (name, next) => storage.run([...(storage.getStore() ?? []), name], next);
  const where = () => storage.getStore().join(" > ");
  const wrap = {
    run: (run, next) => enter(run.agent, next),
    modelCall: (_, run, next) => enter(`turn ${run.turn}`, next),
    toolCall: (call, _, next) => enter(`call ${call.name}`, next),
  };
  const child = scripted(where, { name: "child" }).agent;
  const { agent } = scripted([calls(["child", { task: "Where?" }]), where], {
    name: "top",
    tools: [child.asTool()],
    wrap,
  });
  const result = await agent.run({ message: "Go", wrap: { run: (_, next) => enter("inner", next) } });
  expect(contentsOf(result.messages)).toEqual(["top > inner > call child > child > inner > turn 1"]);
  expect(result.text).toBe("top > inner > turn 2");
});
