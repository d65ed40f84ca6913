import { Agent, tool } from "agentflow";
import { compactor, digest, estimateTokens, fold, microcompact, windowCompactor } from "agentflow/compact";
import { summarize, summarizeChunk } from "agentflow/compact";
import { scriptedModel } from "agentflow/testing";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { assistant, expectWellFormed, native, note, resultsIn, round, user } from "./conversations.js";

const text = (length) => "x".repeat(length);
const roles = (messages) => messages.map(({ role }) => role).join(" ");
const rounds = (...lengths) => lengths.flatMap((length) => round(text(length)));
const image = { type: "image", source: { type: "base64", mediaType: "image/png", data: text(1_000_000) } };

describe("estimateTokens", () => {
  test("counts four characters a token, and an image by what it costs and not by its bytes", () => {
    expect(estimateTokens([user(text(400)), assistant([{ type: "text", text: text(40) }])])).toBe(110);
    expect(estimateTokens([user([image])])).toBe(1600);
  });

  test("is kept up by a compactor at the cost of each turn's new messages", () => {
    let reads = 0;
    const counted = () => Object.defineProperty({ role: "user" }, "content", { get: () => (reads++, "four") });
    const compact = compactor({ budget: 10_000 });
    const run = {};
    let messages = [];
    for (let turn = 0; turn < 500; turn++) messages = compact([...messages, counted()], run);
    expect(reads).toBe(500);
    return expect(compact([user(text(50_000)), ...messages], run)).rejects.toMatchObject({ code: "over_budget" });
  });
});

describe("windowCompactor", () => {
  test("keeps the latest messages, starting with the user's", () => {
    const chat = [user("1"), assistant("2"), user("3"), assistant("4"), user("5")];
    expect(windowCompactor(3)(chat)).toEqual(chat.slice(2));
    expect(windowCompactor(4)(chat)).toEqual(chat.slice(2));
    expect(windowCompactor(5)(chat)).toBe(chat);
  });

  test("keeps the request that a long run of tool calls is serving", () => {
    const kept = windowCompactor(6)([user("old"), assistant("ok"), user("task"), ...rounds(1, 2, 3, 4)]);
    expect(roles(kept)).toBe("user assistant tool assistant tool");
    expect([kept[0].content, ...resultsIn(kept)]).toEqual(["task", "xxx", "xxxx"]);
  });

  test("never drops the latest round", () => {
    const messages = [user("task"), ...rounds(1)];
    expect(windowCompactor(1)(messages)).toBe(messages);
  });
});

describe("microcompact", () => {
  test("clears all but the four latest results to a head, once", () => {
    const cleared = microcompact([user("go"), ...rounds(900, 10, 900, 900, 900, 900)]);
    const [first, ...rest] = resultsIn(cleared);
    expect(first).toBe(`${text(200)}\n[The rest of this result was cleared to save space.]`);
    expect(rest.map((result) => result.length)).toEqual([10, 900, 900, 900, 900]);
    expect(microcompact(cleared)).toBe(cleared);
  });

  test.each(["😀", "👨‍👩‍👧", "e\u0301", "🇫🇷"])("does not cut %s in half", (character) => {
    const [head] = resultsIn(microcompact([user("go"), ...round(text(199) + character + text(500))], { keep: 0 }));
    expect(head.split("\n")[0]).toBe(text(199));
  });

  test("clears an old image", () => {
    const messages = [user("go"), ...round([{ type: "text", text: "the page" }, image])];
    expect(resultsIn(microcompact(messages, { keep: 0 }))[0]).toMatch(/^the page\n\[The rest/);
  });
});

describe("digest", () => {
  test("condenses chunks that end at line breaks, four at a time, and keeps their order and any media", async () => {
    const lines = Array.from({ length: 30 }, (_, line) => `${line} ${text(1900)}\n`).join("");
    const chunks = [];
    let running = 0;
    let most = 0;
    async function condense(chunk) {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 10 - chunks.push(chunk)));
      running--;
      return chunk.split(" ")[0];
    }
    const messages = [user("go"), ...round(text(8000), [{ type: "text", text: lines }, image])];
    const [small, large] = resultsIn(await digest(messages, { summarizeChunk: condense }));
    expect(chunks.join("")).toBe(lines);
    expect(chunks.every((chunk) => chunk.length <= 6000 && chunk.endsWith("\n"))).toBe(true);
    expect(most).toBe(4);
    expect(small).toBe(text(8000));
    expect(large).toEqual([
      { type: "text", text: "[Condensed to save space]\n0\n3\n6\n9\n12\n15\n18\n21\n24\n27" },
      image,
    ]);
  });

  test.each(["", text(7000)])("keeps a chunk whose summary is empty or longer, and asks only once", async (summary) => {
    const options = { summarizeChunk: vi.fn(() => summary) };
    const once = await digest([user("go"), ...rounds(9000)], options);
    expect(resultsIn(once)[0]).toContain(text(9000));
    expect(await digest(once, options)).toBe(once);
    expect(options.summarizeChunk).toHaveBeenCalledTimes(2);
  });

  test("stops asking after a failure", async () => {
    const signals = [];
    async function condense(_, { signal }) {
      if (signals.push(signal) === 1) throw new Error("down");
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      return "late";
    }
    await expect(digest([user("go"), ...rounds(600_000)], { summarizeChunk: condense })).rejects.toThrow("down");
    await new Promise((resolve) => setTimeout(resolve));
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true, true, true]);
  });
});

describe("fold", () => {
  const messages = [user("task"), ...rounds(900), note("Never refund."), ...rounds(900, 1, 2, 3)];

  test("keeps the first request, operator notes and whole latest rounds around one summary", async () => {
    const folded = await fold(messages, { summarize: () => "so far", keep: 5 });
    expect(roles(folded)).toBe("user user system assistant tool assistant tool assistant tool");
    expect(folded[0]).toBe(messages[0]);
    expect(folded[1].content).toMatch(/so far$/);
    expect(resultsIn(folded)).toEqual(["x", "xx", "xxx"]);
    expect(await fold(folded, { summarize: expect.unreachable })).toBe(folded);
  });

  test("never trades the conversation for an empty or a longer summary", async () => {
    await expect(fold(messages, { summarize: () => " " })).rejects.toThrow("its summary was empty");
    expect(await fold(messages, { summarize: () => text(5000) })).toBe(messages);
  });

  test("shows a model the conversation as text, with the run's context and without reasoning", async () => {
    const generate = vi.fn(async () => ({ message: assistant("so far") }));
    await fold(messages, { summarize: summarize({ generate }) }, { context: "acme" });
    const [request] = generate.mock.calls[0];
    expect(request).toMatchObject({ tools: [], context: "acme" });
    expect(request.messages[0].content.split("\n").slice(0, 3).map(JSON.parse)).toEqual([
      { user: ["task"] },
      { assistant: [{ call: "read", arguments: "{}" }] },
      { tool: [{ from: "read", result: [text(900)] }] },
    ]);
  });

  test.each([
    ["max_tokens", "truncated"],
    ["refusal", "refusal"],
  ])("does not take a %s stop for a summary", async (stopReason, code) => {
    const model = { generate: async () => ({ message: assistant("half"), stopReason }) };
    await expect(summarizeChunk(model)("chunk", { tool: "read" })).rejects.toMatchObject({ code });
  });
});

describe("compactor", () => {
  async function compact(messages, budget) {
    const stages = [];
    const onCompact = ({ stage, before, after }) => stages.push(after < before ? stage : "grew");
    const options = { budget, summarize: () => "so far", summarizeChunk: () => text(500), onCompact };
    return { compacted: await compactor(options)(messages), stages };
  }

  test("does nothing up to 80% of the budget", async () => {
    const messages = [user("go"), ...rounds(900, 900, 900, 900, 900)];
    const budget = Math.ceil(estimateTokens(messages) / 0.8);
    expect((await compact(messages, budget)).compacted).toBe(messages);
    expect((await compact(messages, budget - 1)).stages).toEqual(["microcompact"]);
  });

  test.each([
    [10_000, ["microcompact"]],
    [2000, ["microcompact", "digest"]],
    [1000, ["microcompact", "digest", "microcompact"]],
    [600, ["microcompact", "digest", "microcompact", "fold"]],
    [400, ["microcompact", "digest", "microcompact", "fold", "fold"]],
  ])("with a budget of %i runs %j", async (budget, expected) => {
    const { compacted, stages } = await compact(
      [user("go"), ...rounds(9000, 9000, 9000, 9000, 900, 900, 900, 9000)],
      budget,
    );
    expect(stages).toEqual(expected);
    expect(estimateTokens(compacted)).toBeLessThanOrEqual(budget * 0.8);
  });

  test("condenses results that the model has not read yet before it clears any", async () => {
    const { stages } = await compact([user("go"), ...round(...Array(6).fill(text(9000)))], 14_000);
    expect(stages).toEqual(["digest"]);
  });

  test("fails only when the conversation is still over the whole budget", async () => {
    const messages = [user(text(4000))];
    expect((await compact(messages, 1000)).compacted).toBe(messages);
    await expect(compact(messages, 999)).rejects.toMatchObject({ code: "over_budget" });
  });

  test("keeps a long run within budget as its beforeTurn", async () => {
    const read = tool({ name: "read", description: "Reads.", run: () => text(9000) });
    const model = scriptedModel([...Array(60).fill({ thinking: "hm", calls: [{ name: "read" }] }), "Done."]);
    const beforeTurn = compactor({ budget: 4000, summarize: summarize(scriptedModel(() => "so far")) });
    const result = await new Agent({ model, tools: [read], maxTurns: 100, beforeTurn }).run("Read it all.");
    expect(result.text).toBe("Done.");
    expect(result.messages[1].content).toMatch(/so far$/);
    for (const { messages } of model.requests) {
      expectWellFormed(messages);
      expect(estimateTokens(messages)).toBeLessThanOrEqual(3200);
    }
  });

  test("names a missing budget", () => {
    expect(() => compactor({})).toThrow("budget must be a whole number of 1 or more, not undefined");
  });
});

test("every compactor leaves a well-formed conversation, unsigned if it changed, and its input as it was", async () => {
  const prose = fc
    .tuple(fc.constantFrom("a", "😀", "a😀", "line 𝒳\n", "\u0301𝅥"), fc.integer({ min: 1, max: 400 }))
    .map(([piece, count]) => piece.repeat(count));
  const step = fc.oneof(
    fc.array(prose, { minLength: 1, maxLength: 3 }).map((results) => round(...results)),
    prose.map((reply) => [assistant([{ type: "text", text: reply, native }]), user("more")]),
    fc.constant([assistant([{ type: "thinking", text: "", native }]), user("well?")]),
    fc.constant([note("Be brief.")]),
  );
  const strategy = fc.oneof(
    fc.integer({ min: 1, max: 12 }).map(windowCompactor),
    fc.tuple(fc.integer({ min: 50, max: 3000 }), fc.integer({ min: 20, max: 300 })).map(([budget, chunkChars]) => {
      const condense = (chunk) => (chunk.isWellFormed() ? "short" : expect.unreachable());
      return compactor({
        budget,
        chunkChars,
        maxResultChars: 300,
        summarize: () => "so far",
        summarizeChunk: condense,
      });
    }),
  );
  const property = fc.asyncProperty(fc.array(step), strategy, async (steps, compact) => {
    const messages = [user("task"), ...steps.flat()];
    const before = JSON.stringify(messages);
    const compacted = await Promise.resolve(compact(messages)).catch((error) => {
      expect(error.code).toBe("over_budget");
      return error.messages;
    });
    expectWellFormed(compacted);
    expect(JSON.stringify(messages)).toBe(before);
    expect(compacted.at(-1).role).toBe(messages.at(-1).role);
    if (compacted === messages) return;
    expect(JSON.stringify(compacted)).not.toBe(before);
    expect(JSON.stringify(compacted)).not.toMatch(/signed|thinking/);
  });
  await fc.assert(property, { seed: 3, numRuns: 400 });
});
