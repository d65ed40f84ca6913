import { closeConversation, defineTool, implement, pendingCalls } from "agentflow";
import { expect, test, vi } from "vitest";
import { anyTool, calls, contentsOf, failureOf, resultsOf, rolesOf, scripted, viaJson } from "./support.js";

function gated(script, options) {
  const send = vi.fn(({ message }) => `sent ${message}`);
  const look = vi.fn(() => "seen");
  const tools = [anyTool("send", send, { needsApproval: true, ...options }), anyTool("look", look)];
  return { send, look, ...scripted(script, { tools }) };
}

const sending = (message) => ["send", { message }];

function decide(agent, paused, decision = { approved: true }, index = 0) {
  return agent.run({ state: viaJson(paused.state), decisions: { [paused.pending[index].callId]: decision } });
}

test("a gated call pauses the run as plain data, outside the messages", async () => {
  const { agent, send, look } = gated([{ text: "Sending.", ...calls(sending("a"), "look") }]);
  const paused = await agent.run("Go");
  expect(paused).toMatchObject({ status: "paused", text: "Sending.", stopReason: "tool_use" });
  expect(paused.pending).toEqual([{ callId: expect.any(String), name: "send", args: { message: "a" }, path: [] }]);
  expect(rolesOf(paused.messages)).toEqual(["user"]);
  expect(viaJson(paused.state)).toStrictEqual(paused.state);
  expect(pendingCalls(paused.state)).toEqual(paused.pending);
  expect([send.mock.calls.length, look.mock.calls.length]).toEqual([0, 1]);
});

test("approval runs exactly the stored call, in another agent, and tells the tool who decided", async () => {
  const paused = await gated([calls(sending("a"), "look")]).agent.run("Go");
  const { agent, model, send, look } = gated(["Done"]);
  const decision = { approved: true, by: "ada", reason: "looks right" };
  const result = await decide(agent, paused, decision);
  expect(result).toMatchObject({ status: "done", turns: 2 });
  expect(contentsOf(model.requests[0].messages)).toEqual(["sent a", "seen"]);
  expect(send.mock.calls[0][1]).toMatchObject({ decision, callId: paused.pending[0].callId });
  expect(rolesOf(result.messages)).toEqual(["user", "assistant", "tool", "assistant"]);
  expect(look).not.toHaveBeenCalled();
});

test("a denial gives exactly one result, which says that the tool did not run", async () => {
  const { agent, send } = gated([calls(sending("a")), "Sorry"]);
  const result = await decide(agent, await agent.run("Go"), { approved: false, reason: "too rude" });
  expect(resultsOf(result.messages)).toMatchObject([
    { isError: true, content: "This call was denied, so the tool did not run. Reason: too rude" },
  ]);
  expect(send).not.toHaveBeenCalled();
});

test("two calls approved in separate resumes are each asked once and run once", async () => {
  const needsApproval = vi.fn(async () => true);
  const { agent, send } = gated([calls(sending("a"), sending("b")), "Done"], { needsApproval });
  const first = await agent.run("Go");
  const second = await decide(agent, first, { approved: true }, 1);
  expect(second.pending).toEqual([first.pending[0]]);
  expect(contentsOf((await decide(agent, second)).messages)).toEqual(["sent a", "sent b"]);
  expect([needsApproval.mock.calls.length, send.mock.calls.length]).toEqual([2, 2]);
});

test("an approval does not carry over to a later call with the same provider id", async () => {
  const turn = { calls: [{ name: "send", id: "same", args: { message: "a" } }] };
  const { agent, send } = gated([turn, turn]);
  expect((await decide(agent, await agent.run("Go"))).status).toBe("paused");
  expect(send).toHaveBeenCalledOnce();
});

test("a call that was asked about keeps waiting, even if the rule has since relaxed", async () => {
  const paused = await gated([calls(sending("a"))]).agent.run("Go");
  const before = viaJson(paused.state);
  const { agent, send } = gated([], { needsApproval: false });
  expect((await agent.run({ state: paused.state })).pending).toEqual(paused.pending);
  expect(send).not.toHaveBeenCalled();
  expect(paused.state).toEqual(before);
});

test("needsApproval decides by arguments and context, and one that throws runs nothing", async () => {
  const needsApproval = ({ message }, { context }) => message.length > context.limit;
  const { agent, send } = gated([calls(sending("a"), sending("long"), "send")], { needsApproval });
  const paused = await agent.run({ message: "Go", context: { limit: 2 }, onError() {} });
  expect(paused.pending.map(({ args }) => args)).toEqual([{ message: "long" }]);
  expect(contentsOf(closeConversation(paused.state))).toEqual([
    "sent a",
    "The run ended before this call was approved, so it did not run.",
    "internal error",
  ]);
  expect(send).toHaveBeenCalledOnce();
});

test("nobody is asked about invalid arguments", async () => {
  const result = await gated([calls(["send", '{"message":']), "Oops"]).agent.run("Go");
  expect(result.status).toBe("done");
  expect(contentsOf(result.messages)[0]).toContain("not valid JSON");
});

test("an implementation cannot switch off a declared approval", async () => {
  const declared = { name: "pay", description: "", schema: { type: "object" }, guard: () => true, needsApproval: true };
  const tools = [implement(defineTool(declared), { run: () => "paid", needsApproval: false })];
  const paused = await scripted([calls(["pay", ""])], { tools }).agent.run("Go");
  expect(paused.pending).toMatchObject([{ name: "pay", args: {} }]);
});

test("a decision is saved before the call runs, and cannot then be reversed", async () => {
  const { agent, send } = gated([calls(sending("a")), "Done"]);
  const paused = await agent.run("Go");
  const { callId } = paused.pending[0];
  let state;
  function checkpoint(current) {
    state = viaJson(current);
    throw new Error("crash");
  }
  await failureOf(agent.run({ state: paused.state, decisions: { [callId]: { approved: true } }, checkpoint }));
  expect(send).not.toHaveBeenCalled();
  await expect(agent.run({ state, decisions: { [callId]: { approved: false } } })).rejects.toThrow("not waiting");
  expect((await agent.run({ state })).status).toBe("done");
  expect(send).toHaveBeenCalledOnce();
});

test("a resume that makes no sense is refused, and runs nothing", async () => {
  const { agent, send } = gated([calls(sending("a"))]);
  const { state, pending } = await agent.run("Go");
  const refusalOf = async (options) => (await failureOf(agent.run({ state, ...options }))).message;
  expect(await refusalOf({ decisions: { typo: { approved: true } } })).toContain("typo is not waiting");
  expect(await refusalOf({ decisions: { [pending[0].callId]: { approved: "false" } } })).toContain("true or false");
  expect(await refusalOf({ message: "Hi" })).toContain("cannot be combined");
  expect(await refusalOf({ state: { ...state, format: 2 } })).toContain("format 2");
  expect(send).not.toHaveBeenCalled();
});
