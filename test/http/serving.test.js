import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, AgentError, FatalError, tool } from "agentflow";
import { AgentServer, combine, HttpError } from "agentflow/http";
import { Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { eventsOf, hosts, inProcess, listen, outcome, rawConnection, streaming, withJson } from "./support.js";

const usage = expect.objectContaining({ inputTokens: expect.any(Number) });
const say = (message, headers) => withJson("POST", { message }, headers);
const lookUp = { calls: [{ name: "lookup", args: { id: "SECRET argument" } }] };

function serve(turns, { run = () => "SECRET result", needsApproval, agent: agentOptions, ...options } = {}) {
  const model = scriptedModel(turns);
  const tools = [tool({ name: "lookup", description: "", input: z.object({ id: z.string() }), needsApproval, run })];
  const agent = new Agent({ model, tools, onError() {}, ...agentOptions });
  const errors = [];
  const server = new AgentServer({
    agent,
    path: "/chat",
    prepare: () => ({}),
    onError: (error) => errors.push(error),
    ...options,
  });
  return { server, call: inProcess(server), model, agent, errors };
}

describe.each(Object.keys(hosts))("on %s", (host) => {
  test("the answer is JSON, and history comes from prepare and goes to done", async () => {
    const histories = new Map();
    const { server, model } = serve(["Hello.", "Again."], {
      path: "/chats/{id}",
      prepare: (request, { params }) => ({
        messages: histories.get(request.headers.get("X-User") + params.id),
        context: request.headers.get("X-User"),
      }),
      done: (_, result, { params, context }) => histories.set(context + params.id, result.messages),
    });
    const call = await hosts[host](server);
    const chat = (message) => outcome(call("/chats/a%20b", say(message, { "x-user": "ada" })));
    expect(await chat("Hi")).toEqual({ status: 200, body: { answer: "Hello.", usage } });
    await chat("Hi again");
    expect(model.requests[1].messages).toHaveLength(3);
    expect(histories.get("adaa b")).toHaveLength(4);
  });

  test("a stream names tools but shows no arguments, results or thinking", async () => {
    const { server } = serve([{ ...lookUp, thinking: "SECRET thought" }, "Line one\nline two"]);
    const response = await (await hosts[host](server))("/chat", say("Hi", streaming));
    expect(response.headers.get("content-type")).toBe("text/event-stream; charset=utf-8");
    const events = await eventsOf(response);
    expect(events.filter(([name]) => name !== "text")).toEqual([
      ["tool_called", { name: "lookup" }],
      ["tool_returned", { name: "lookup", failed: false }],
      ["done", { answer: "Line one\nline two", usage }],
    ]);
    expect(events.map(([, { text = "" }]) => text).join("")).toBe("Line one\nline two");
    expect(JSON.stringify(events)).not.toContain("SECRET");
  });

  test.each([
    ["JSON", {}],
    ["a stream", streaming],
  ])("a client that leaves while waiting for %s cancels the run", async (_, headers) => {
    const client = new AbortController();
    let toolSignal;
    const done = vi.fn();
    const run = (_, { signal }) => {
      toolSignal = signal;
      client.abort();
      return once(signal, "abort");
    };
    const { server, model, errors } = serve([lookUp, "Never."], { run, done });
    const call = await hosts[host](server);
    await call("/chat", { ...say("Hi", headers), signal: client.signal })
      .then((response) => response.text())
      .catch(() => {});
    await vi.waitFor(() => expect(toolSignal.aborted).toBe(true), 30_000);
    expect(model.requests).toHaveLength(1);
    expect(done).not.toHaveBeenCalled();
    expect(errors).toEqual([]);
  });
});

test("cancelling the response's body cancels the run", async () => {
  let toolSignal;
  const { call } = serve([lookUp], { run: (_, { signal }) => once((toolSignal = signal), "abort") });
  const response = await call("/chat", say("Hi", streaming));
  await vi.waitFor(() => expect(toolSignal).toBeDefined(), 30_000);
  await response.body.cancel();
  expect(toolSignal.aborted).toBe(true);
});

describe("a client that does not read holds the run back", () => {
  const turns = 40;
  const wordy = () => {
    const script = [...Array(turns - 1).fill({ ...lookUp, text: "x".repeat(1 << 19) }), "End."];
    return serve(script, { agent: { maxTurns: turns } });
  };

  test("through fetch", async () => {
    const { call, model } = wordy();
    const response = await call("/chat", say("Hi", streaming));
    await sleep(50);
    expect(model.requests).toHaveLength(1);
    expect((await eventsOf(response)).at(-1)).toEqual(["done", { answer: "End.", usage }]);
  });

  test("through listener", async () => {
    const { server, model } = wordy();
    const socket = await rawConnection(await listen(server.listener));
    const head = "POST /chat HTTP/1.1\r\nhost: a\r\naccept: text/event-stream\r\ncontent-type: application/json";
    socket.write(`${head}\r\ncontent-length: 16\r\n\r\n{"message":"Hi"}`);
    await sleep(300);
    expect(model.requests.length).toBeLessThan(turns);
    socket.resume();
    await vi.waitFor(() => expect(model.requests).toHaveLength(turns), 30_000);
  });
});

test("an output is sent only once it has passed its checks", async () => {
  const agent = { output: z.object({ word: z.string() }), check: ({ word }) => (word === "ok" ? null : "SECRET why") };
  const script = () => [{ output: { word: "SECRET" } }, { output: { word: "ok" } }];
  expect(await eventsOf(serve(script(), { agent }).call("/chat", say("Hi", streaming)))).toEqual([
    ["answer_rejected", {}],
    ["text", { text: '{"word":"ok"}' }],
    ["done", { output: { word: "ok" }, usage }],
  ]);
  const { body } = await outcome(serve(script(), { agent }).call("/chat", say("Hi")));
  expect(body).toEqual({ output: { word: "ok" }, usage });
});

test.each([
  [{}, { message: "required, but missing" }],
  [{ message: " " }, { message: "must not be blank" }],
  [{ message: 1 }, { message: "expected a string, got 1" }],
  [{ message: "Hi", messages: [] }, { messages: expect.stringContaining("unknown property") }],
  [{ message: "Hi", decisions: {} }, { decisions: "cannot be sent together with a message" }],
  [{ decisions: { a: { approved: true, by: "boss" } } }, { "decisions.a.by": expect.stringContaining("unknown") }],
])("the body %j is a plain 400, even for a stream", async (body, fields) => {
  const { call, model } = serve([]);
  expect(await outcome(call("/chat", withJson("POST", body, streaming)))).toMatchObject({
    status: 400,
    body: { fields },
  });
  expect(model.requests).toEqual([]);
});

const fail = (error) => () => Promise.reject(error);

test.each([
  ["prepare gives null", ["Hi"], { prepare: () => null }, 401],
  ["prepare throws an HttpError", ["Hi"], { prepare: fail(new HttpError(429, "slow down")) }, 429],
  ["prepare returns an HttpError", ["Hi"], { prepare: () => new HttpError(403, "no") }, 403],
  ["prepare returns a Response", ["Hi"], { prepare: () => new Response(null, { status: 401 }) }, 500],
  ["prepare throws", ["Hi"], { prepare: fail(new Error("SECRET")) }, 500],
  ["done throws", ["Hi"], { done: fail(new Error("SECRET")) }, 500],
  ["the body is too large", ["Hi"], { maxBytes: 5 }, 413],
  ["the provider fails", [new AgentError("authentication_error", "SECRET key")], {}, 502],
  ["the model throws", [new Error("SECRET")], {}, 502],
  ["the model refuses", [{ text: "No", stopReason: "refusal" }], {}, 502],
  ["the answer is cut off", [{ text: "No", stopReason: "max_tokens" }], {}, 502],
  ["the turns run out", [lookUp], { agent: { maxTurns: 1 } }, 502],
  ["a tool ends the run", [lookUp], { run: fail(new FatalError("SECRET")) }, 500],
  ["a hook throws an HttpError", ["Hi"], { agent: { beforeTurn: fail(new HttpError(402, "no credit")) } }, 402],
])("when %s, the client gets the status and no cause", async (_, turns, options, status) => {
  const { call, errors } = serve(turns, options);
  const result = await outcome(call("/chat", say("Hi")));
  expect(result).toMatchObject({ status, body: { status, ref: errors[0].ref } });
  expect(JSON.stringify(result)).not.toContain("SECRET");
});

test("a failure after the 200 is an error event", async () => {
  const { call, errors } = serve([lookUp, new AgentError("overloaded_error", "SECRET", { retryable: true })]);
  expect((await eventsOf(call("/chat", say("Hi", streaming)))).at(-1)).toEqual([
    "error",
    { message: "the model failed to answer", code: "model_failed", ref: errors[0].ref, action: "retry", status: 502 },
  ]);
  expect(errors[0].cause.message).toBe("SECRET");
});

test("a server cannot be made without prepare, and two cannot share a path", () => {
  expect(() => serve([], { prepare: undefined })).toThrow('POST /chat needs "prepare"');
  expect(() => combine(serve([]).server, serve([]).server)).toThrow("POST /chat conflicts with POST /chat");
});

describe("approvals", () => {
  async function paused(canApprove) {
    const run = vi.fn(() => "refunded");
    const served = serve([lookUp, "Finished."], {
      run,
      needsApproval: true,
      canApprove,
      prepare: () => ({ session: new Session({ agent: served.agent, id: "one" }) }),
    });
    const { body } = await outcome(served.call("/chat", say("Refund me")));
    const decide = (decision, headers, callId = body.pending[0].callId) =>
      outcome(served.call("/chat", withJson("POST", { decisions: { [callId]: decision } }, headers)));
    return { ...served, body, run, decide };
  }

  test("a pause is reported without arguments or state, and holds back new messages", async () => {
    const { body, call } = await paused();
    expect(body).toEqual({ status: "paused", pending: [{ callId: expect.any(String), name: "lookup" }], usage });
    expect(await outcome(call("/chat", say("Hello?")))).toMatchObject({ status: 409, body: { code: "paused" } });
  });

  test.each([undefined, () => false, () => "no", () => ({}), () => null])(
    "a canApprove of %s refuses the decision",
    async (canApprove) => {
      const { decide, run } = await paused(canApprove);
      expect((await decide({ approved: true })).status).toBe(403);
      expect(run).not.toHaveBeenCalled();
    },
  );

  test("an approved call runs once however often it is approved, and knows who decided", async () => {
    const canApprove = vi.fn((request) => ({ by: request.headers.get("x-staff") }));
    const { decide, run } = await paused(canApprove);
    expect((await decide({ approved: true })).status).toBe(403);
    expect((await decide({ approved: true }, { "x-staff": "sam" }, "other")).status).toBe(409);
    const approve = () => decide({ approved: true, reason: "fair" }, { "x-staff": "sam" });
    const results = [...(await Promise.all([approve(), approve()])), await approve()];
    expect(results.map(({ status }) => status)).toEqual([200, 409, 409]);
    expect(run).toHaveBeenCalledOnce();
    expect(run.mock.calls[0][1].decision).toEqual({ approved: true, by: "sam", reason: "fair" });
    expect(canApprove.mock.calls[0][1].args).toEqual({ id: "SECRET argument" });
  });

  test.each(["messages", "a session"])("with %s, showPending says what each client sees of a call", async (kind) => {
    const { call, agent } = serve(() => lookUp, {
      needsApproval: true,
      prepare: (request) => ({
        context: request.headers.get("x-user"),
        session: kind === "messages" ? undefined : new Session({ agent, id: crypto.randomUUID() }),
      }),
      showPending: async (_, { args }, { context }) => (context === "staff" ? { order: args.id } : undefined),
    });
    const named = { callId: expect.any(String), name: "lookup" };
    const detailed = { ...named, details: { order: "SECRET argument" } };
    const pendingFor = async (user) => (await outcome(call("/chat", say("Hi", { "x-user": user })))).body.pending;
    expect([await pendingFor("customer"), await pendingFor("staff")]).toEqual([[named], [detailed]]);
    const events = await eventsOf(call("/chat", say("Hi", { ...streaming, "x-user": "staff" })));
    expect(events.at(-1)[1].pending).toEqual([detailed]);
  });

  test("a denied call does not run", async () => {
    const { decide, run } = await paused((_request, _call, { approved }) => !approved);
    expect(await decide({ approved: false })).toMatchObject({ status: 200, body: { answer: "Finished." } });
    expect(run).not.toHaveBeenCalled();
  });
});

test("a source of one's own gets the idempotency key, and resumes from Last-Event-ID", async () => {
  const log = [
    { id: "1", type: "text", text: "Hi" },
    { id: "2", type: "done", answer: "Hi" },
  ];
  const source = { send: vi.fn(async () => log), resume: async ({ after }) => log.slice(Number(after)) };
  const { call } = serve([], { prepare: () => ({ source }) });
  expect(await outcome(call("/chat", say("Hi", { "idempotency-key": "k" })))).toEqual({
    status: 200,
    body: { answer: "Hi" },
  });
  const again = say("Hi", { ...streaming, "last-event-id": "1" });
  expect(await eventsOf(call("/chat", again))).toEqual([["done", { answer: "Hi" }, "2"]]);
  expect(source.send.mock.calls).toMatchObject([[{ message: "Hi", key: "k" }]]);
  expect((await serve(["Twice"]).call("/chat", again)).status).toBe(409);
});
