import { FatalError, implement, maxDepth, subagentDefinition } from "agentflow";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { anyTool, calls, contentsOf, failureOf, never, scripted, viaJson } from "./support.js";

const delegate = (name, task = "Do it") => calls([name, { task }]);

/** Makes one turn of calls, then answers with their results. */
const relay = (turn) => (request) => contentsOf(request.messages).join(" and ") || turn;

const approveAll = ({ state, pending }) => ({
  state: viaJson(state),
  decisions: Object.fromEntries(pending.map(({ callId }) => [callId, { approved: true }])),
});

function payer() {
  const pay = vi.fn(() => "paid");
  const tools = [anyTool("pay", pay, { needsApproval: true })];
  return { pay, ...scripted(relay(calls("pay")), { name: "payer", tools }) };
}

test("a subagent sees only its task, inherits the context, and has its usage counted", async () => {
  const child = scripted([{ output: { eta: 2 }, usage: { inputTokens: 5 } }], {
    system: ({ input, context }) => `${input.shop} ${context}`,
    output: z.object({ eta: z.number() }),
  });
  const tracker = implement(subagentDefinition("tracker", "Tracks."), child.agent.asTool({ input: { shop: "Acme" } }));
  const { agent } = scripted([{ ...delegate("tracker"), usage: { inputTokens: 1 } }, "Soon"], { tools: [tracker] });
  const result = await agent.run({ message: "Where?", context: "ada" });
  expect(child.model.requests).toMatchObject([{ system: [{ text: "Acme ada" }], messages: [{ content: "Do it" }] }]);
  expect(contentsOf(result.messages)).toEqual(['{"eta":2}']);
  expect(result.usage.inputTokens).toBe(6);
});

test("a failed subagent is a failed call whose usage still counts", async () => {
  const child = scripted([{ text: "cut", stopReason: "max_tokens", usage: { outputTokens: 7 } }], { name: "child" });
  const onError = vi.fn();
  const { agent } = scripted(relay(delegate("child")), { tools: [child.agent.asTool()], onError });
  expect(await agent.run("Go")).toMatchObject({ text: "internal error", usage: { outputTokens: 7 } });
  expect(onError.mock.calls.map(([error]) => error.code)).toEqual(["truncated"]);
});

test("a FatalError in a subagent ends its caller too", async () => {
  const fatal = new FatalError("stop");
  const child = scripted([calls("halt")], { name: "child", tools: [anyTool("halt", () => Promise.reject(fatal))] });
  const error = await failureOf(scripted([delegate("child")], { tools: [child.agent.asTool()] }).agent.run("Go"));
  expect(error.cause).toBe(fatal);
});

test("an abort reaches a subagent's model", async () => {
  const controller = new AbortController();
  const child = scripted(() => (controller.abort(), never()), { name: "child" });
  const { agent } = scripted([delegate("child")], { tools: [child.agent.asTool()] });
  expect((await failureOf(agent.run({ message: "Go", signal: controller.signal }))).code).toBe("aborted");
  expect(child.model.requests[0].signal.aborted).toBe(true);
});

test("an agent that calls itself stops at the depth limit", async () => {
  const self = anyTool("self", (args, ctx) => agent.asTool().run(args, ctx));
  const { agent, model } = scripted(relay(delegate("self")), { tools: [self] });
  expect((await agent.run("Go")).text).toBe("subagents may nest only 8 deep");
  expect(model.requests).toHaveLength(2 * (maxDepth + 1));
});

test("an approval two subagents down pauses the top run, and resumes where it stopped", async () => {
  const bottom = payer();
  const middle = scripted(relay(delegate("payer")), { name: "middle", tools: [bottom.agent.asTool()] });
  const top = scripted(relay(delegate("middle")), { tools: [middle.agent.asTool()] });
  const paused = await top.agent.run("Go");
  expect(paused.pending).toMatchObject([{ name: "pay", path: ["middle", "payer"] }]);
  expect((await top.agent.run({ state: paused.state })).pending).toEqual(paused.pending);
  expect(bottom.pay).not.toHaveBeenCalled();

  expect((await top.agent.run(approveAll(paused))).text).toBe("paid");
  expect([top, middle, bottom].map(({ model }) => model.requests.length)).toEqual([2, 2, 2]);
  expect(bottom.pay).toHaveBeenCalledOnce();
});

test("code that catches a subagent's pause cannot turn it into a result", async () => {
  const child = payer();
  const swallow = anyTool("payer", (args, ctx) =>
    child.agent
      .asTool()
      .run(args, { ...ctx })
      .catch(() => "swallowed"),
  );
  const { agent } = scripted(relay(delegate("payer")), { tools: [swallow] });
  expect((await agent.run(approveAll(await agent.run("Go")))).text).toBe("paid");
});

test("a tool that runs subagents in turn repeats none of them after a pause", async () => {
  const child = payer();
  const ask = child.agent.asTool().run;
  const twice = anyTool("twice", async (_, ctx) => [await ask({ task: "A" }, ctx), await ask({ task: "B" }, ctx)]);
  const { agent } = scripted(relay(calls("twice")), { tools: [twice] });
  const second = await agent.run(approveAll(await agent.run("Go")));
  expect((await agent.run(approveAll(second))).text).toBe('["paid","paid"]');
  expect([child.pay.mock.calls.length, child.model.requests.length]).toEqual([2, 4]);
});

test("a tool that runs subagents together waits for all of them before it pauses", async () => {
  const child = payer();
  const slow = scripted(() => new Promise((resolve) => setTimeout(resolve, 5, "slow")), { name: "slow" });
  const together = anyTool("together", (_, ctx) =>
    Promise.all([child, slow].map(({ agent }) => agent.asTool().run({ task: "A" }, ctx))),
  );
  const { agent } = scripted(relay(calls("together")), { tools: [together] });
  expect((await agent.run(approveAll(await agent.run("Go")))).text).toBe('["paid","slow"]');
  expect(slow.model.requests).toHaveLength(1);
});
