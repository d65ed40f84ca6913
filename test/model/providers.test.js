// The wrappers, compaction and sessions on the real SDKs, against servers as strict as the providers.
import { Agent, tool } from "agentflow";
import { compactor, summarize, summarizeChunk, windowCompactor } from "agentflow/compact";
import { fallback, limit, meter, retry } from "agentflow/model";
import { Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";
import { memoryThreads } from "agentflow/thread";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { startProvider } from "../support/providers/index.js";
import { openThread } from "../threads/support.js";

const tooMany = { error: { status: 429, retryAfterSeconds: 0 } };

describe.each(["anthropic", "openaiResponses", "openaiChat", "gemini"])("%s", (api) => {
  let server;
  beforeAll(async () => void (server = await startProvider(api)));
  beforeEach(() => void server.reset());
  afterAll(() => server.close());

  test("sends exactly the attempts that an explicit retry allows, and meters each", async () => {
    server.always(tooMany);
    const codes = [];
    const metered = meter(limit(server.model()), ({ error }) => codes.push(error.code));
    const agent = new Agent({ model: retry(metered, { maxRetries: 3, baseDelayMs: 1 }) });
    await expect(agent.run("Hi")).rejects.toMatchObject({ code: "rate_limit_error" });
    expect(server.requests).toHaveLength(4);
    expect(codes).toEqual(Array(4).fill("rate_limit_error"));
  });

  test("finishes a batch under limit when every third request is refused", async () => {
    let count = 0;
    server.always(() => (++count % 3 === 0 ? tooMany : "Done."));
    const agent = new Agent({ model: limit(retry(server.model(), { baseDelayMs: 20 }), { concurrency: 8 }) });
    const results = await Promise.all(Array.from({ length: 60 }, () => agent.run("Hi")));
    expect(results.map(({ text }) => text)).toEqual(Array(60).fill("Done."));
  });

  const overRate = "Request too large for m in organization o on tokens per min (TPM): Limit 9000, Requested 50000.";

  test("a request that no minute's quota can hold is not retried, but goes to a fallback", async () => {
    server.always({ error: { status: 429, message: overRate } });
    const run = (model) => new Agent({ model }).run("Hi");
    await expect(run(server.model())).rejects.toMatchObject({ code: "context_length_exceeded", retryable: false });
    expect(server.requests).toHaveLength(1);
    expect((await run(fallback(server.model(), scriptedModel(["Spare."])))).text).toBe("Spare.");
  });

  test.each([
    { status: 400, message: "prompt is too long" },
    { status: 413, message: "Request exceeds the maximum size" },
    { status: 429, message: overRate },
  ])("a thread with signed reasoning goes on past a result that is refused with $status", async (error) => {
    const read = tool({ name: "read", description: "Reads.", run: () => "😀 line\n".repeat(30_000) });
    const thinking = api === "openaiChat" ? "off" : "adaptive";
    const agent = new Agent({ model: server.model(), tools: [read], thinking });
    const turns = [1, 2, 3].flatMap(() => [{ thinking: "Hm.", calls: [{ name: "read" }] }, "Done."]);
    server.always((body) => (JSON.stringify(body).length > 40_000 ? { error } : turns.shift()));
    const thread = await openThread(memoryThreads());
    for (const message of ["One.", "Two.", "Three."]) {
      await thread.send(message);
      expect((await thread.run(agent, { stream: true })).text).toBe("Done.");
    }
    expect(server.rejections).toEqual([]);
  });

  const cheap = scriptedModel(() => "so far");
  test.each([
    ["a window", windowCompactor(4)],
    ["stages", compactor({ budget: 400, summarize: summarize(cheap), summarizeChunk: summarizeChunk(cheap) })],
  ])("accepts a session with signed reasoning that is compacted by %s", async (_, beforeTurn) => {
    const read = tool({ name: "read", description: "Reads.", run: () => "😀 line\n".repeat(1200) });
    // Chat Completions takes no tools together with reasoning.
    const thinking = api === "openaiChat" ? "off" : "adaptive";
    const agent = new Agent({ model: server.model(), tools: [read], thinking, beforeTurn });
    const session = new Session({ agent, id: "a" });
    const turn = { thinking: "Hm.", text: "Reading. ".repeat(20), calls: [{ name: "read" }, { name: "read" }] };
    for (const message of ["One.", "Two.", "Three."]) {
      server.reply(turn, turn, turn, { thinking: "Ah.", text: "Done." });
      expect((await session.send({ message, note: "Be brief." })).text).toBe("Done.");
    }
    expect(server.rejections).toEqual([]);
    expect((await session.history()).length).toBeLessThan(16);
  });
});
