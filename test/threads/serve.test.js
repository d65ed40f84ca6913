import { AgentError, textOf } from "agentflow";
import { AgentServer } from "agentflow/http";
import { memoryThreads, threadSource } from "agentflow/thread";
import { expect, test, vi } from "vitest";
import { eventsOf, listen, outcome, streaming, withJson } from "../http/support.js";
import { agentOf, anyTool, calling, echo, gate, never, openThread, settled, workOn } from "./support.js";

async function serve(agent, options = {}) {
  const store = memoryThreads();
  const thread = await openThread(store, [], { owner: "ada" });
  const { listener } = new AgentServer({
    agent,
    path: "/chats/{id}",
    prepare: ({ headers }, { params }) => ({
      source: threadSource({ store, owner: headers.get("user"), thread: params.id }),
    }),
    onError: () => {},
    ...options,
  });
  const base = await listen(listener);
  const post = (body, headers, { id = thread.ref.thread, signal } = {}) =>
    fetch(`${base}/chats/${id}`, { ...withJson("POST", body, { user: "ada", ...headers }), signal });
  return { store, thread, post, work: () => workOn(store, () => ({ agent, stream: true }), { onError: () => {} }) };
}

const names = (events) => events.map(([name]) => name);

test("answers each request from its own run, and a repeated key from the first", async () => {
  const { post, work, thread } = await serve(echo());
  work();
  const ask = async (message, key) => (await outcome(post({ message }, { "idempotency-key": key }))).body.answer;
  expect([await ask("a", "1"), await ask("b", "2"), await ask("a", "1")]).toEqual(["re: a", "re: b", "re: a"]);
  expect(await thread.statuses()).toEqual(["done", "done"]);
});

test("a disconnect does not cancel the run, and Last-Event-ID resumes it with nothing private", async () => {
  const finish = gate();
  const script = [
    { thinking: "secret", text: "Looking.", calls: [{ name: "look", args: { q: "secret" } }] },
    "Found it.",
  ];
  const { post, work, thread } = await serve(agentOf(script, { tools: [anyTool("look", () => finish.opened)] }));
  work();
  let seen = "";
  for await (const chunk of (await post({ message: "Hi" }, streaming)).body.pipeThrough(new TextDecoderStream())) {
    if ((seen += chunk).includes("tool_called") && seen.endsWith("\n\n")) break;
  }
  finish.open("secret");
  await settled(thread, ["done"]);

  const resume = (id) => eventsOf(post({ message: "Hi" }, { ...streaming, "last-event-id": id }));
  const rest = await resume([...seen.matchAll(/^id: (.*)$/gm)].at(-1)[1]);
  expect(names(rest)).toEqual(["tool_returned", "text", "done"]);
  expect(seen + JSON.stringify(rest)).not.toContain("secret");
  expect(await resume(rest.at(-1)[2])).toEqual([rest.at(-1)]);
  expect(await thread.statuses()).toEqual(["done"]);
});

test("text that a dead runner had streamed is withdrawn", async () => {
  const expectSavedText = async () =>
    expect((await store.events(thread.ref)).map(({ type }) => type)).toContain("text");
  const agent = echo({ check: () => vi.waitFor(expectSavedText, 20_000) });
  const { store, post, thread } = await serve(agent);
  const response = await post({ message: "Hi" }, streaming);
  await thread.crash(agent, ({ status }) => status === "done", { stream: true });
  await thread.run(agent, { stream: true });
  expect(names(await eventsOf(response))).toEqual(["text", "answer_rejected", "text", "done"]);
});

test("reports a pause, also to a later message, and takes a decision only through canApprove", async () => {
  const refund = anyTool("refund", (_, { decision }) => decision.by, { needsApproval: true });
  const canApprove = ({ headers }) => headers.get("role") === "staff" && { by: "sam" };
  const { post, work, thread } = await serve(agentOf([calling("refund"), "Paid."], { tools: [refund] }), {
    canApprove,
  });
  work();
  const { body: paused } = await outcome(post({ message: "Refund me" }));
  expect(paused).toMatchObject({ status: "paused", pending: [{ name: "refund" }] });
  expect((await outcome(post({ message: "Well?" }))).body).toEqual(paused);
  const decisions = { [paused.pending[0].callId]: { approved: true } };
  expect((await post({ decisions })).status).toBe(403);
  expect((await outcome(post({ decisions }, { role: "staff" }))).body.answer).toBe("Paid.");
  expect(await thread.lines()).toContain("tool sam");
});

test("a failure reaches only the client whose message caused it, without its cause", async () => {
  const picky = agentOf(({ messages }) => {
    return messages.some((message) => textOf(message) === "bad") ? new AgentError("refusal", "secret") : "Fine.";
  });
  const { post, work, thread } = await serve(picky);
  const responses = ["bad", "good"].map((message) => outcome(post({ message })));
  await vi.waitFor(async () => expect(await thread.statuses()).toHaveLength(2), 20_000);
  work();
  const [bad, good] = await Promise.all(responses);
  expect([bad.status, good.body.answer]).toEqual([502, "Fine."]);
  expect(JSON.stringify(bad)).not.toContain("secret");
});

test("another owner's thread, a malformed id and an unknown event are not found", async () => {
  const { post, work } = await serve(echo());
  work();
  await post({ message: "Hi" });
  const attempts = [
    post({ message: "Hi" }, { user: "bob" }),
    post({ message: "Hi" }, { user: "bob", "last-event-id": "1" }),
    post({ message: "Hi" }, {}, { id: "nope%00" }),
    ...["x", "0", "999", "1-999"].map((id) => post({ message: "Hi" }, { "last-event-id": id })),
  ];
  for (const attempt of attempts) expect((await attempt).status).toBe(404);
});

test.each([
  ["cancel", 409],
  ["deleteThread", 404],
])("after %s, a waiting client gets a %i", async (method, status) => {
  const started = gate();
  const { store, post, work, thread } = await serve(agentOf(() => started.open() ?? never()));
  work();
  const response = post({ message: "Hi" });
  await started.opened;
  await store[method](thread.ref);
  expect((await response).status).toBe(status);
});

test("a client can wait for a decision that staff make elsewhere", async () => {
  const refund = anyTool("refund", () => "paid", { needsApproval: true });
  const { store, post, work, thread } = await serve(agentOf([calling("refund"), "Paid."], { tools: [refund] }));
  work();
  const [, , id] = (await eventsOf(post({ message: "Refund me" }, streaming))).at(-1);
  const waiting = await post({ message: "Refund me" }, { ...streaming, "last-event-id": id });
  await thread.decide((await store.pending(thread.ref))[0].callId);
  expect(names(await eventsOf(waiting))).toEqual(["tool_returned", "text", "done"]);
});
