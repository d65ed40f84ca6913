import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { Agent } from "agentflow";
import { mcpTools } from "agentflow/mcp";
import { scriptedModel } from "agentflow/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";

const says = (text) => ({ content: [{ type: "text", text }] });

/** A client of a server that is written with the official SDK alone. */
async function connect(tools) {
  const server = new McpServer({ name: "remote", version: "1" });
  for (const [name, { run, ...config }] of Object.entries(tools)) server.registerTool(name, config, run);
  const client = new Client({ name: "agent", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  return client;
}

async function run(tools, ...calls) {
  const model = scriptedModel([{ calls: calls.map(([name, args = {}]) => ({ name, args })) }, "Done."]);
  const result = await new Agent({ model, tools }).run("Go.");
  return { result, results: result.messages[2]?.content };
}

test("an agent calls a server's tools, under names that providers accept", async () => {
  const client = await connect({
    "weather.today": {
      description: "The sky.",
      inputSchema: z.object({ city: z.string() }),
      run: ({ city }) => says(`Rain in ${city}`),
    },
    fail: { run: () => ({ ...says("out of paper"), isError: true }) },
    mixed: {
      run: () => ({
        content: [
          { type: "image", mimeType: "image/png", data: "AAAA" },
          { type: "audio", mimeType: "audio/wav", data: "AAAA" },
          { type: "resource", resource: { uri: "file:///a", text: "A" } },
          { type: "resource_link", uri: "file:///b", name: "b" },
        ],
      }),
    },
  });
  const tools = await mcpTools(client, { prefix: "x_" });
  expect(tools[0]).toMatchObject({ name: "x_weather_today", description: "The sky.", schema: { required: ["city"] } });
  const { results } = await run(
    tools,
    ["x_weather_today", { city: "Oslo" }],
    ["x_weather_today"],
    ["x_fail"],
    ["x_mixed"],
  );
  expect(results).toMatchObject([
    { content: "Rain in Oslo" },
    { content: "x_weather_today: invalid arguments: city: required, but missing", isError: true },
    { content: "out of paper", isError: true },
    {
      content: [
        { type: "image", source: { mediaType: "image/png", data: "AAAA" } },
        { text: expect.stringContaining("audio/wav") },
        { text: "A" },
        { text: "b: file:///b" },
      ],
    },
  ]);
});

test("a remote tool can be left out, or made to wait for approval", async () => {
  const remove = vi.fn(() => says("removed"));
  const client = await connect({
    read: { annotations: { readOnlyHint: true }, run: () => says("read") },
    remove: { run: remove },
    "a.b": { run: remove },
    a_b: { run: remove },
  });
  const needsApproval = ({ annotations }) => !annotations?.readOnlyHint;
  const { result } = await run(
    await mcpTools(client, { only: ["read", "remove"], needsApproval }),
    ["read"],
    ["remove"],
  );
  expect(result.pending).toMatchObject([{ name: "remove" }]);
  expect(remove).not.toHaveBeenCalled();
  await expect(mcpTools(client, { only: ["reed"] })).rejects.toThrow('no tool "reed" (it has: read, remove, a.b, a_b)');
  await expect(mcpTools(client)).rejects.toThrow('two tools are named "a_b"');
});

test("a call that runs out of time is cancelled on the server", async () => {
  let signal;
  function slow({ mcpReq }) {
    signal = mcpReq.signal;
    vi.advanceTimersByTime(50);
    return new Promise(() => {});
  }
  const client = await connect({ slow: { run: slow } });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const { results } = await run(await mcpTools(client, { timeoutMs: 50 }), ["slow"]);
  expect(results[0].content).toContain("slow timed out after 50 ms");
  await vi.waitUntil(() => signal.aborted, 60_000);
});
