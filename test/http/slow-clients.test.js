import { once } from "node:events";
import { setImmediate as tick } from "node:timers/promises";
import { Agent, tool } from "agentflow";
import { AgentServer } from "agentflow/http";
import { Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { inProcess, listen, outcome, rawConnection, streaming, withJson } from "./support.js";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] }));
afterEach(() => vi.useRealTimers());

const work = { calls: [{ name: "work", args: {} }] };
const say = (headers) => withJson("POST", { message: "Hi" }, headers);
const head = "POST /chat HTTP/1.1\r\nhost: a\r\naccept: text/event-stream\r\ncontent-type: application/json\r\n";

function serve(turns, run = () => "ok") {
  const model = scriptedModel(turns);
  const agent = new Agent({ model, tools: [tool({ name: "work", description: "", input: z.object({}), run })] });
  const session = new Session({ agent, id: "one" });
  const errors = [];
  const onError = (error) => void errors.push(error.message);
  const server = new AgentServer({ agent, path: "/chat", prepare: () => ({ session }), onError });
  return { server, call: inProcess(server), model, errors };
}

async function until(holds) {
  while (!holds()) await tick();
}

test("a quiet stream gets a comment every 15 seconds, and no timer outlives it", async () => {
  let finish;
  const { call } = serve([work, "Done."], () => new Promise((resolve) => (finish = resolve)));
  const reading = (await call("/chat", say(streaming))).text();
  await until(() => finish);
  await vi.advanceTimersByTimeAsync(149_000);
  finish("ok");
  expect(await reading).toMatch(/^:\n\nevent: tool_called\n.*\n\n(?::\n\n){9}event: tool_returned[^]*event: done/);
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  ["fetch", ({ call }) => call("/chat", say(streaming))],
  [
    "listener",
    async ({ server }) => {
      const socket = await rawConnection(await listen(server.listener));
      socket.write(`${head}content-length: 16\r\n\r\n{"message":"Hi"}`);
    },
  ],
])("through %s, a client that stops reading is dropped after a minute, which frees its session", async (_, ask) => {
  const served = serve([{ ...work, text: "x".repeat(1 << 24) }, "Next."]);
  await ask(served);
  const heartbeatAndDeadline = 2;
  await until(() => served.model.requests.length === 1 && vi.getTimerCount() === heartbeatAndDeadline);
  const next = outcome(served.call("/chat", say()));
  await vi.advanceTimersByTimeAsync(59_000);
  expect(served.model.requests).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(1_000);
  expect(await next).toMatchObject({ status: 200, body: { answer: "Next." } });
  await vi.advanceTimersByTimeAsync(10);
  expect([served.errors, vi.getTimerCount()]).toEqual([[], 0]);
});

test("a body that never ends is a 408, which closes the connection", async () => {
  const socket = await rawConnection(await listen(serve([]).server.listener));
  socket.write(`${head}content-length: 16\r\n\r\n{"mess`);
  await until(() => vi.getTimerCount() > 0);
  await vi.advanceTimersByTimeAsync(300_000);
  expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 408.*connection: close/s);
});

test("a client that vanishes within its body starts no run", async () => {
  const { server, model, errors } = serve([]);
  const socket = await rawConnection(await listen(server.listener));
  socket.write(`${head}content-length: 17\r\n\r\n{"message":"Hi"}`);
  await until(() => vi.getTimerCount() > 0);
  socket.resetAndDestroy();
  await until(() => errors.length > 0);
  expect([errors, model.requests, vi.getTimerCount()]).toEqual([["the body was cut short"], [], 0]);
});
