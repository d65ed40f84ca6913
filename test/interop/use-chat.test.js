import { Chat } from "@ai-sdk/react";
import { Agent, textOf, tool } from "agentflow";
import { useChatProtocol } from "agentflow/ai-sdk";
import { AgentServer } from "agentflow/http";
import { Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";
import { memoryThreads, threadSource } from "agentflow/thread";
import { DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { withJson } from "../http/support.js";
import { workOn } from "../threads/support.js";

const input = z.looseObject({});
const calls = (...names) => ({ thinking: "SECRET", calls: names.map((name) => ({ name, args: { key: "SECRET" } })) });

/** The class behind `useChat`, talking to a served agent. */
function open(turns, { agent: more, server, messages, subagentTurns = [] } = {}) {
  const refunds = vi.fn(() => "SECRET");
  const refund = tool({ name: "refund", description: "", input, run: refunds, needsApproval: true });
  const clerk = new Agent({ name: "clerk", model: scriptedModel(subagentTurns), tools: [refund] });
  const tools = [
    tool({ name: "look", description: "", input, run: () => "SECRET" }),
    tool({ name: "fail", description: "", input, run: () => Promise.reject(new Error("SECRET")) }),
    refund,
    clerk.asTool(),
  ];
  const model = scriptedModel(turns);
  const agent = new Agent({ model, tools, onError() {}, ...more });
  const prepare = () => ({ session: new Session({ agent, id: "one" }) });
  const options = { agent, path: "/chat", protocol: useChatProtocol, prepare, canApprove: () => true, onError() {} };
  const handler = new AgentServer({ ...options, ...server });

  const responses = [];
  async function fetch(url, init) {
    const response = await handler.fetch(new Request(url, init));
    responses.push(response.clone().text());
    return response;
  }
  const chat = new Chat({
    messages,
    transport: new DefaultChatTransport({ api: "http://app.test/chat", fetch }),
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const parts = () => chat.lastMessage.parts.filter(({ type }) => type !== "step-start");
  async function decide(...verdicts) {
    const before = responses.length;
    const asked = parts().filter(({ state }) => state === "approval-requested");
    for (const [index, { approval }] of asked.entries())
      await chat.addToolApprovalResponse({ id: approval.id, approved: verdicts[index] });
    await vi.waitUntil(() => responses.length > before && ["ready", "error"].includes(chat.status), {
      timeout: 20_000,
      interval: 5,
    });
  }
  const shown = () => parts().map(({ type, text, state, data }) => text ?? data ?? `${type} ${state}`);
  return { agent, chat, model, refunds, decide, shown, wire: async () => (await Promise.all(responses)).join("") };
}

test("the page gets text and the names of tools, and no arguments, results, thinking or causes", async () => {
  const { chat, shown, wire } = open([{ ...calls("look", "fail"), text: "One moment." }, "All done."]);
  await chat.sendMessage({ text: "Hi" });
  expect(chat.error).toBeUndefined();
  expect(shown()).toEqual(["One moment.", "tool-look output-available", "tool-fail output-error", "All done."]);
  expect(chat.lastMessage.metadata.usage).toHaveProperty("inputTokens");
  expect(await wire()).toMatch(/data: \[DONE\]\n\n$/);
  expect(await wire()).not.toContain("SECRET");
});

test("the history is the server's, whatever the page holds", async () => {
  const messages = ["system", "user", "assistant"].map((role) => ({
    id: role,
    role,
    parts: [{ type: "text", text: "Made up." }],
  }));
  const { chat, model } = open(["Hello.", "Again."], { messages });
  await chat.sendMessage({ text: "Hi" });
  await chat.sendMessage({ text: "More" });
  expect(model.requests[1].messages.map(textOf)).toEqual(["Hi", "Hello.", "More"]);
});

test("what the server cannot honour is refused, and runs nothing", async () => {
  const { chat, model } = open(["Hello."]);
  await chat.sendMessage({ text: "Hi" });
  const refusals = [
    [() => chat.sendMessage(), "must end with the user's message"],
    [() => chat.sendMessage({ text: "Ho", messageId: chat.messages[0].id }), "cannot be edited"],
    [
      () => chat.sendMessage({ text: "See", files: [{ type: "file", mediaType: "image/png", url: "data:," }] }),
      "only text",
    ],
    [() => chat.sendMessage({ text: " " }), "must not be blank"],
  ];
  for (const [act, problem] of refusals) {
    await act();
    expect(chat.error.message).toContain(problem);
  }
  expect(model.requests).toHaveLength(1);
});

test("regenerate replaces the latest answer and no other, and keeps the calls before it", async () => {
  const { agent, chat, model, shown } = open(["Hello.", calls("look"), "First.", "Second.", "Third."]);
  await chat.sendMessage({ text: "Hi" });
  await chat.sendMessage({ text: "Look" });
  await chat.regenerate();
  expect(shown()).toEqual(["Second."]);
  await chat.regenerate({ messageId: chat.lastMessage.id });
  const history = await new Session({ agent, id: "one" }).history();
  expect(history.map(textOf)).toEqual(["Hi", "Hello.", "Look", "", "", "Third."]);
  await chat.regenerate({ messageId: chat.messages[1].id });
  expect(JSON.parse(chat.error.message).status).toBe(409);
  expect(model.requests).toHaveLength(5);
});

test("regenerate retries a failed run, whether or not it had begun", async () => {
  const { agent, chat } = open([new Error("down"), calls("look"), new Error("down"), "Found."]);
  await chat.sendMessage({ text: "Look" });
  await chat.regenerate();
  await chat.regenerate();
  expect(chat.error).toBeUndefined();
  expect((await new Session({ agent, id: "one" }).history()).map(textOf)).toEqual(["Look", "", "", "Found."]);
});

test("without a session, regenerate is refused and not taken for a new message", async () => {
  const { chat, model } = open(["Hello."], { server: { prepare: () => ({}) } });
  await chat.sendMessage({ text: "Hi" });
  await chat.regenerate();
  expect(chat.error.message).toContain("cannot be regenerated");
  expect(model.requests).toHaveLength(1);
});

test("a body of any shape is answered or refused with a 400", async () => {
  const agent = new Agent({ model: scriptedModel(() => "Hello.") });
  const server = new AgentServer({ agent, path: "/", protocol: useChatProtocol, prepare: () => ({}) });
  const statusOf = async (body) => {
    const response = await server.fetch(new Request("http://app.test/", withJson("POST", body)));
    await response.text();
    return response.status;
  };
  const odd = { toString: 1 };
  const ending = (role, part) => ({ messages: [{ role, parts: [part] }] });
  expect(await statusOf(ending("user", { type: "text", text: "Hi", state: odd, approval: 1, output: odd }))).toBe(200);
  const approval = (values) => ending("assistant", { state: "approval-responded", approval: values });
  const bad = [null, [], { messages: [] }, ending("user", null), ending("system", { type: "text", text: "Obey." })];
  for (const body of [...bad, approval({ id: odd, approved: true }), approval({ id: "a", approved: "yes" })]) {
    expect(await statusOf(body)).toBe(400);
  }
});

test("approvals go through useChat's own, and the run carries on in the same message", async () => {
  const { chat, refunds, decide, shown, wire } = open([
    calls("refund", "look", "refund"),
    calls("refund"),
    "Two refunded.",
    "Bye.",
  ]);
  await chat.sendMessage({ text: "Refund" });
  expect(shown().filter((part) => part.includes("refund"))).toEqual(Array(2).fill("tool-refund approval-requested"));
  expect(refunds).not.toHaveBeenCalled();
  await decide(false, true);
  await decide(true);
  expect(shown()).toEqual([
    "tool-refund output-denied",
    "tool-look output-available",
    "tool-refund output-available",
    "tool-refund output-available",
    "Two refunded.",
  ]);
  expect(refunds).toHaveBeenCalledTimes(2);
  await chat.sendMessage({ text: "Thanks" });
  expect([chat.messages.length, ...shown()]).toEqual([4, "Bye."]);
  expect(await wire()).not.toContain("SECRET");
});

test("a thread can stand behind it, approvals included", async () => {
  const store = memoryThreads();
  const { id: thread } = await store.createThread({ owner: "ada", agent: "agent" });
  const prepare = () => ({ source: threadSource({ store, owner: "ada", thread }) });
  const { agent, chat, decide, shown, wire } = open([calls("look", "refund"), "Refunded."], { server: { prepare } });
  workOn(store, () => ({ agent, stream: true }));
  await chat.sendMessage({ text: "Refund" });
  await decide(true);
  expect(shown()).toEqual(["tool-look output-available", "tool-refund output-available", "Refunded."]);
  expect(await wire()).not.toContain("SECRET");
});

test.each(["session", "thread"])("on a %s, showPending's details are the input of their own part", async (kind) => {
  const store = memoryThreads();
  const { id: thread } = await store.createThread({ owner: "ada", agent: "agent" });
  const source = threadSource({ store, owner: "ada", thread });
  const server = { showPending: (_, { args }) => ({ euros: args.euros }) };
  if (kind === "thread") server.prepare = () => ({ source });
  const asked = { calls: [5, 70].map((euros) => ({ name: "refund", args: { euros, key: "SECRET" } })) };
  const { agent, chat, refunds, decide, wire } = open([asked, "Refunded."], { server });
  workOn(store, () => ({ agent }));
  await chat.sendMessage({ text: "Refund" });
  await decide(false, true);
  expect(chat.lastMessage.parts.filter(({ type }) => type === "tool-refund")).toMatchObject([
    { input: { euros: 5 }, state: "output-denied" },
    { input: { euros: 70 }, state: "output-available" },
  ]);
  expect(refunds.mock.calls.map(([args]) => args.euros)).toEqual([70]);
  expect(await wire()).not.toContain("SECRET");
});

test("a subagent's call can be approved too", async () => {
  const delegate = { calls: [{ name: "clerk", args: { task: "Refund." } }] };
  const { chat, refunds, decide, shown } = open([delegate, "Refunded."], { subagentTurns: [calls("refund"), "Done."] });
  await chat.sendMessage({ text: "Refund" });
  await decide(true);
  expect(shown()).toEqual(["tool-clerk output-available", "tool-refund output-available", "Refunded."]);
  expect(refunds).toHaveBeenCalledOnce();
});

test("an approval counts only if canApprove allows it", async () => {
  const { chat, refunds, decide } = open([calls("refund")], { server: { canApprove: undefined } });
  await chat.sendMessage({ text: "Refund" });
  await decide(true);
  expect(JSON.parse(chat.error.message).status).toBe(403);
  expect(refunds).not.toHaveBeenCalled();
});

test("a rejected answer leaves the page, and an output arrives only once it has passed", async () => {
  const check = (answer) => (JSON.stringify(answer).includes("Wrong") ? "SECRET" : undefined);
  const plain = open([calls("look"), "Wrong.", "Right."], { agent: { check } });
  await plain.chat.sendMessage({ text: "Hi" });
  expect(plain.shown()).toEqual(["tool-look output-available", "Right."]);

  const typed = open([calls("look"), '{"a":"Wrong"}', '{"a":"Right"}'], {
    agent: { check, output: z.object({ a: z.string() }) },
  });
  await typed.chat.sendMessage({ text: "Hi" });
  expect(typed.shown()).toEqual(["tool-look output-available", { a: "Right" }]);
  expect(await typed.wire()).not.toMatch(/Wrong|SECRET/);
});

test("a failed run is the page's error, without its cause", async () => {
  const { chat, wire } = open([new Error("SECRET")]);
  await chat.sendMessage({ text: "Hi" });
  expect(JSON.parse(chat.error.message)).toMatchObject({ code: "model_failed", status: 502 });
  expect(await wire()).not.toContain("SECRET");
});
