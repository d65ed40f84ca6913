import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Agent, content, FatalError, textOf, tool, ToolError } from "agentflow";
import { HttpError } from "agentflow/http";
import { McpHandler } from "agentflow/mcp";
import { scriptedModel } from "agentflow/testing";
import express from "express";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { listen, withJson } from "../http/support.js";
import { eras, outcomeOf } from "./support.js";

const auth = ({ headers }) => (headers.get("authorization") ? { user: headers.get("authorization") } : null);
const define = (name, run, more) => tool({ name, description: `The ${name} tool.`, run, ...more });
const whoami = define("whoami", (args, ctx) => ({ ...ctx.context, ...args }), {
  input: z.strictObject({ n: z.int() }),
});
const throwing = (name, error) => define(name, () => Promise.reject(error));

const transports = {
  listener: async (handler) => [new URL(`${await listen(handler.listener)}/mcp`)],
  Express: async (handler) => [new URL(`${await listen(express().use(express.json(), handler.listener))}/mcp`)],
  fetch: async (handler) => [new URL("http://app.test/mcp"), (url, init) => handler.fetch(new Request(url, init))],
};

describe.each(Object.keys(eras))("a %s client", (era) => {
  async function connect(options, { user = "ada", over = "listener" } = {}) {
    const handler = options instanceof McpHandler ? options : new McpHandler({ name: "test", auth, ...options });
    const [url, fetch] = await transports[over](handler);
    const client = new Client({ name: "client", version: "1" }, eras[era]);
    onTestFinished(() => client.close());
    await client.connect(
      new StreamableHTTPClientTransport(url, { fetch, requestInit: { headers: { authorization: user } } }),
    );
    return Object.assign(client, {
      call: (name, args, more) => outcomeOf(client.callTool({ name, arguments: args }, more)),
    });
  }

  test.each(Object.keys(transports))("lists and calls tools through %s", async (over) => {
    const client = await connect({ tools: [whoami], version: "2.0.0", instructions: "Be kind." }, { over });
    expect(client.getServerVersion()).toMatchObject({ name: "test", version: "2.0.0" });
    expect(client.getInstructions()).toBe("Be kind.");
    const { tools } = await client.listTools();
    expect(tools).toMatchObject([{ name: "whoami", description: whoami.description, inputSchema: whoami.schema }]);
    expect(await client.call("whoami", { n: 1 })).toBe('{"user":"ada","n":1}');
    expect(await client.call("whoami", { n: "one" })).toMatch(/^error: whoami: invalid arguments: n: /);
  });

  test("is its own caller, with its own tools, while others call at once", async () => {
    const tools = ({ user }) => (user === "root" ? [whoami, define("wipe", () => "wiped")] : [whoami]);
    const handler = new McpHandler({ name: "test", auth, tools });
    const [ada, root] = await Promise.all(["ada", "root"].map((user) => connect(handler, { user })));
    const answers = await Promise.all([ada, root, ada].map((client, n) => client.call("whoami", { n })));
    expect(answers.map((text) => JSON.parse(text).user)).toEqual(["ada", "root", "ada"]);
    expect(await root.call("wipe")).toBe("wiped");
    await expect(ada.call("wipe")).rejects.toThrow("not found");
  });

  test("hears a ToolError, and of any other failure only that it happened", async () => {
    const secret = new Error("password hunter2");
    const fatal = new FatalError("password hunter2");
    const agent = new Agent({ name: "agent", model: scriptedModel([secret]) });
    const tools = [
      throwing("polite", new ToolError("no such order")),
      throwing("broken", secret),
      throwing("fatal", fatal),
      agent.asTool(),
    ];
    const onToolError = vi.fn();
    const client = await connect({ tools, onToolError });
    expect(await client.call("polite")).toBe("error: no such order");
    expect(await client.call("broken")).toBe("error: internal error");
    expect(await client.call("fatal")).toBe("error: internal error");
    expect(await client.call("agent", { task: "Go." })).toBe("error: internal error");
    expect(onToolError.mock.calls.slice(0, 2)).toEqual([
      [secret, { tool: "broken", context: { user: "ada" } }],
      [fatal, { tool: "fatal", context: { user: "ada" } }],
    ]);
    expect(onToolError).toHaveBeenCalledTimes(3);
  });

  test("cannot run a tool that needs approval, itself or through an agent, unless the server approves", async () => {
    const run = vi.fn((_, ctx) => `refunded, says ${ctx.decision.by}`);
    const refund = define("refund", run, { needsApproval: true });
    const model = scriptedModel(({ messages }) =>
      messages.length === 1 ? { calls: [{ name: "refund", args: {} }] } : textOf(messages.at(-1).content[0]),
    );
    const tools = [refund, new Agent({ name: "desk", model, tools: [refund] }).asTool()];
    for (const approve of [
      undefined,
      () => false,
      () => "yes",
      () => null,
      () => ({}),
      () => Promise.reject(new Error("down")),
    ]) {
      const client = await connect({ tools, approve, onToolError() {} });
      expect(await client.call("refund")).toMatch(/^error: (This call was denied|internal error)/);
      expect(await client.call("desk", { task: "Refund it." })).toMatch(/denied|internal error/);
    }
    expect(run).not.toHaveBeenCalled();

    const client = await connect({
      tools,
      approve: (call, { context }) => ({ approved: call.name === "refund", by: context.user }),
    });
    expect(await client.call("refund")).toBe("refunded, says ada");
    expect(await client.call("desk", { task: "Refund it." })).toBe("refunded, says ada");
  });

  test("gets images and documents as content blocks", async () => {
    const source = (mediaType) => ({ type: "base64", mediaType, data: "AAAA" });
    const parts = [
      { type: "image", source: source("image/png") },
      { type: "document", source: source("application/pdf"), title: "a b.pdf" },
      { type: "image", source: { type: "url", url: "https://example.com/a.png" } },
    ];
    const client = await connect({ tools: [define("scan", () => content("Here.", ...parts))] });
    expect((await client.callTool({ name: "scan" })).content).toEqual([
      { type: "text", text: "Here." },
      { type: "image", mimeType: "image/png", data: "AAAA" },
      { type: "resource", resource: { uri: "attachment:a%20b.pdf", mimeType: "application/pdf", blob: "AAAA" } },
      { type: "resource_link", uri: "https://example.com/a.png", name: "image-4" },
    ]);
  });

  test.runIf(era === "2026")("aborts its tool by cancelling", async () => {
    let signal;
    const client = await connect({ tools: [define("slow", (_, ctx) => new Promise(() => (signal = ctx.signal)))] });
    const controller = new AbortController();
    client.call("slow", {}, { signal: controller.signal }).catch(() => {});
    await vi.waitUntil(() => signal, { timeout: 20_000 });
    controller.abort();
    await vi.waitUntil(() => signal.aborted, { timeout: 20_000 });
  });

  test("aborts its tool by leaving", async () => {
    let signal;
    const client = await connect({ tools: [define("slow", (_, ctx) => new Promise(() => (signal = ctx.signal)))] });
    const calling = client.call("slow").catch(() => "left");
    await vi.waitUntil(() => signal, { timeout: 20_000 });
    await client.close();
    expect(await calling).toBe("left");
    await vi.waitUntil(() => signal.aborted, { timeout: 20_000 });
  });
});

test("a request is refused before any tool is made, and no refusal gives its cause", async () => {
  const list = withJson("POST", { jsonrpc: "2.0", id: 1, method: "tools/list" }, { authorization: "ada" });
  const fail = () => Promise.reject(new Error("hunter2"));
  async function statusOf(options, init = list) {
    const handler = new McpHandler({ name: "test", auth, tools: fail, onError() {}, ...options });
    const response = await handler.fetch(new Request("http://app.test/mcp", init));
    expect(await response.text()).not.toContain("hunter2");
    return response.status;
  }
  expect(await statusOf({ auth: () => null })).toBe(401);
  expect(await statusOf({ auth: fail })).toBe(401);
  // A refusal that is returned, and not thrown, must not pass for a caller.
  expect(await statusOf({ auth: () => new HttpError(403, "no") })).toBe(403);
  expect(await statusOf({ auth: () => new Error("no") })).toBe(401);
  expect(await statusOf({ auth: () => new Response(null, { status: 403 }) })).toBe(401);
  expect(await statusOf({ auth: () => Promise.reject(new HttpError(429, "slow down")) })).toBe(429);
  expect(await statusOf({}, { ...list, headers: { ...list.headers, origin: "https://other.example" } })).toBe(403);
  const fromOwnHost = { ...list, headers: { ...list.headers, origin: "http://app.test" } };
  expect(await statusOf({}, fromOwnHost)).toBe(403);
  expect(await statusOf({ trustedOrigins: ["http://app.test"], tools: [] }, fromOwnHost)).not.toBe(403);
  expect(await statusOf({ maxBytes: 10 })).toBe(413);
  expect(await statusOf({}, { ...list, body: "{" })).toBe(400);
  expect(await statusOf({}, { method: "GET" })).toBe(405);
  expect(await statusOf({})).toBe(500);
});

test.each(Object.keys(eras))("a %s client calls and cancels over stdio, as the given context", async (era) => {
  const program = `import { tool } from "agentflow";
import { serveStdio } from "agentflow/mcp";
let signal;
const slow = tool({ name: "slow", description: "", run: (_, ctx) => new Promise(() => (signal = ctx.signal)) });
const ask = tool({ name: "ask", description: "", run: (_, ctx) => ctx.context + " " + signal?.aborted });
await serveStdio({ name: "test", context: "ada", tools: [slow, ask] });`;
  const client = new Client({ name: "client", version: "1" }, eras[era]);
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: ["--input-type=module", "--eval", program] }),
  );
  const hears = (text) =>
    vi.waitUntil(async () => (await outcomeOf(client.callTool({ name: "ask" }))) === text, 20_000);
  const controller = new AbortController();
  client.callTool({ name: "slow" }, { signal: controller.signal }).catch(() => {});
  await hears("ada false");
  controller.abort();
  await hears("ada true");
});

test("a handler needs auth, and tools with distinct names", () => {
  expect(() => new McpHandler({ name: "test", tools: [] })).toThrow('needs "auth"');
  expect(() => new McpHandler({ name: "test", auth, tools: [whoami, whoami] })).toThrow('two tools are named "whoami"');
});
