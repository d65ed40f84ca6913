import { Agent, AgentError, content, textOf, tool } from "agentflow";
import { compactor, windowCompactor } from "agentflow/compact";
import { fileSessions, memorySessions, Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { expectWellFormed, resultsIn } from "../compact/conversations.js";
import { temporaryFolder } from "../support/project.js";

const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const never = () => new Promise(() => {});
const define = (name, run, more) => tool({ name, description: name, run, ...more });
const calls = (...names) => ({ calls: names.map((name) => ({ name })) });
const echo = ({ messages }) => `re ${textOf(messages.at(-1))}`;
const texts = async (session) => (await session.history()).map(textOf);
const down = new AgentError("provider_error", "down");

async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

describe.each([
  ["memory", memorySessions],
  ["files", () => fileSessions(temporaryFolder())],
])("a session in %s", (_, createStore) => {
  function setUp(script, options) {
    const model = scriptedModel(script);
    const agent = new Agent({ model, ...options });
    const store = createStore();
    return {
      model,
      open: (id = "a") => new Session({ agent, id, store }),
      session: new Session({ agent, id: "a", store }),
    };
  }

  test("remembers sends and streams until it is reset, apart from other ids", async () => {
    const { open, model } = setUp(echo);
    await open().send("1");
    await open("b").send("other");
    expect((await collect(open().stream("2"))).at(-1).result.text).toBe("re 2");
    expect(model.requests[2].messages).toHaveLength(3);
    (await open().history())[0].content = "changed by the reader";
    expect(await texts(open())).toEqual(["1", "re 1", "2", "re 2"]);
    await open().reset();
    expect([await texts(open()), await texts(open("b"))]).toEqual([[], ["other", "re other"]]);
  });

  test("runs concurrent sends one after another, in order", async () => {
    const { open } = setUp((request) => delay(2).then(() => echo(request)));
    await Promise.all([
      open().send("0"),
      open().reset(),
      open().send("1"),
      collect(open().stream("2")),
      open().send("3"),
    ]);
    expect(await texts(open())).toEqual(["1", "re 1", "2", "re 2", "3", "re 3"]);
  });

  test("a send that gives up its place lets nobody jump the line", async () => {
    let answer;
    const { session, model } = setUp([() => new Promise((resolve) => (answer = resolve)), echo]);
    const first = session.send("1");
    const aborted = session.send({ message: "x", signal: AbortSignal.timeout(5) });
    const left = session.stream("y");
    const read = left.next();
    const last = session.send("2");
    await expect(aborted).rejects.toMatchObject({ code: "aborted" });
    await left.return();
    expect((await read).done).toBe(true);
    await vi.waitUntil(() => answer, { timeout: 60_000 });
    expect(model.requests).toHaveLength(1);
    answer("re 1");
    await Promise.all([first, last]);
    expect(await texts(session)).toEqual(["1", "re 1", "2", "re 2"]);
  });

  test("keeps the tools that ran before a failure, and carries on without running them again", async () => {
    const charge = vi.fn(() => "charged");
    const { session } = setUp([calls("charge"), down, "Paid."], { tools: [define("charge", charge)] });
    const error = await session.send("Pay.").catch((thrown) => thrown);
    expect(await session.history()).toEqual(error.messages);
    expect(resultsIn(error.messages)).toEqual(["charged"]);
    expect((await session.send({})).text).toBe("Paid.");
    expect(charge).toHaveBeenCalledOnce();
  });

  test("does not keep a message that the model never answered", async () => {
    const { session } = setUp([echo, new AgentError("context_length_exceeded", "too long"), down, echo]);
    await session.send("1");
    await expect(session.send("huge")).rejects.toMatchObject({ code: "context_length_exceeded" });
    await expect(collect(session.stream("unlucky"))).rejects.toThrow("down");
    await session.send("2");
    expect(await texts(session)).toEqual(["1", "re 1", "2", "re 2"]);
  });

  test("regenerates past a rejected answer, and keeps the old answer if the model fails", async () => {
    const check = (answer) => (answer === "bad" ? "no" : undefined);
    const { session } = setUp(["bad", "old", down, "new"], { check });
    await session.send("1");
    const again = () => session.send({ message: "1", regenerate: true });
    await expect(again()).rejects.toThrow("down");
    expect((await texts(session)).at(-1)).toBe("old");
    await again();
    expect(await texts(session)).toEqual(["1", "bad", expect.stringContaining("rejected"), "new"]);
  });

  test.each([[["yes"]], [["yes", "no"]]])("a retry after %j sends a second yes that was not kept", async (earlier) => {
    const { session } = setUp([...earlier.map((text) => `re ${text}`), down, down, "first", "second"]);
    for (const message of earlier) await session.send(message);
    const before = await texts(session);
    const retry = () => session.send({ message: "yes", regenerate: true });
    await expect(session.send("yes")).rejects.toThrow("down");
    await expect(retry()).rejects.toThrow("down");
    await retry();
    expect(await texts(session)).toEqual([...before, "yes", "first"]);
    await retry();
    expect(await texts(session)).toEqual([...before, "yes", "second"]);
  });

  test.each([
    ["reworded", [{ role: "user", content: "[redacted]" }]],
    ["added to", ["secret", "Context."].map((content) => ({ role: "user", content }))],
  ])("regenerates the answer to a message that a hook has %s", async (_, revised) => {
    const { session } = setUp(["old", "new", "newer"]);
    await session.send({ message: "secret", beforeTurn: () => revised });
    for (const answer of ["new", "newer"]) {
      await session.send({ message: "secret", regenerate: true });
      expect(await texts(session)).toEqual([...revised.map(textOf), answer]);
    }
  });

  describe("with a result that the model cannot take", () => {
    const dump = `${"x".repeat(19_999)}${"😀".repeat(200_000)}`;
    const tools = [define("dump", () => dump), define("small", () => "fine")];
    const sizeOf = ({ messages }) => JSON.stringify(messages).length;
    const script = (request) => (request.messages.length === 1 ? calls("dump", "small") : "Read.");
    const refusing = (code, isRefused) => (request) =>
      isRefused(request) ? new AgentError(code, "refused") : script(request);

    test.each(["context_length_exceeded", "invalid_request_error"])(
      "goes on after %s, and loses nothing",
      async (code) => {
        const { session, model } = setUp(
          refusing(code, (request) => sizeOf(request) > 30_000),
          { tools },
        );
        expect((await session.send("Look.")).text).toBe("Read.");
        expect((await collect(session.stream("And?"))).at(-1).result.text).toBe("Read.");
        const shown = [expect.stringMatching(/^x{19999}\n\[The rest of this result is too large/), "fine"];
        expect(resultsIn(model.requests.at(-1).messages)).toEqual(shown);
        expect(resultsIn(await session.history())).toEqual([dump, "fine"]);
      },
    );

    test("goes on without an image that is refused, and keeps other results whole", async () => {
      const image = { type: "image", source: { type: "base64", mediaType: "image/png", data: "A".repeat(7e6) } };
      const others = [define("dump", () => content("Taken.", image)), define("small", () => "y".repeat(50_000))];
      const { session, model } = setUp(
        refusing("invalid_request_error", (request) => sizeOf(request) > 5e6),
        { tools: others },
      );
      await session.send("Look.");
      expect(resultsIn(model.requests.at(-1).messages)).toEqual([
        expect.stringMatching(/^Taken.\n\[/),
        "y".repeat(50_000),
      ]);
    });

    test("passes preflight", async () => {
      const { generate, requests } = scriptedModel(script);
      const model = {
        generate,
        countTokens: async (request) => sizeOf(request),
        capabilities: { maxContextTokens: 30_000 },
      };
      const agent = new Agent({ model, tools, preflight: true });
      expect((await new Session({ agent, id: "a", store: createStore() }).send("Look.")).text).toBe("Read.");
      expect(requests).toHaveLength(2);
    });

    test("counts no tokens while there is no result to shorten", async () => {
      const countTokens = vi.fn(async () => 1);
      const model = { generate: scriptedModel(echo).generate, countTokens, capabilities: { maxContextTokens: 100 } };
      await new Session({ agent: new Agent({ model }), id: "a", store: createStore() }).send("word ".repeat(50));
      expect(countTokens).not.toHaveBeenCalled();
    });

    test.each([
      ["been heard", ({ onDelta }) => onDelta({ type: "text", text: "It is" })],
      ["been paid for", () => ({ inputTokens: 9, outputTokens: 2, cacheReadTokens: 0, cacheWriteTokens: 0 })],
    ])("does not repeat a call whose answer has %s in part", async (_, begin) => {
      const first = scriptedModel(script);
      const generate = vi.fn(async (request) => {
        if (request.messages.length === 1) return first.generate(request);
        throw new AgentError("invalid_request_error", "blocked", { usage: begin(request) });
      });
      const session = new Session({ agent: new Agent({ model: { generate }, tools }), id: "a", store: createStore() });
      await expect(collect(session.stream("Look."))).rejects.toThrow("blocked");
      expect(generate).toHaveBeenCalledTimes(2);
    });

    test("takes later messages although the result is over a compactor's whole budget", async () => {
      const model = scriptedModel(({ messages }) => (messages.length === 1 ? calls("dump") : "Read."));
      const compact = compactor({ budget: 10_000 });
      const open = (agent, more) => new Session({ agent, id: "a", store: createStore(), ...more });

      const betweenSends = open(new Agent({ model, tools }), { compact });
      await betweenSends.send("Look.");
      expect((await betweenSends.send("And?")).text).toBe("Read.");

      const betweenTurns = open(new Agent({ model, tools, beforeTurn: compact }));
      await expect(betweenTurns.send("Look.")).rejects.toMatchObject({ code: "over_budget" });
      expect((await betweenTurns.send("And?")).text).toBe("Read.");
    });

    test("fails when no shortening helps, and shortens nothing for a model that takes it all", async () => {
      let isDown = true;
      const { session, model } = setUp(
        refusing("invalid_request_error", ({ messages }) => isDown && messages.length > 1),
        { tools },
      );
      await expect(session.send("Look.")).rejects.toThrow("refused");
      expect(model.requests).toHaveLength(5);
      isDown = false;
      await session.send({});
      expect(resultsIn(model.requests.at(-1).messages)).toEqual([dump, "fine"]);
    });
  });

  test("a stream that is left keeps finished results, and tells the model of unfinished ones", async () => {
    const tools = [define("quick", () => "done"), define("stuck", never)];
    const { session, model } = setUp([calls("quick", "stuck"), "Fine."], { tools });
    for await (const event of session.stream("Go.")) if (event.type === "tool_result") break;
    await session.send("And?");
    expect(resultsIn(model.requests[1].messages)).toEqual(["done", expect.stringContaining("may have taken effect")]);
  });

  test("an abort keeps the message and frees the session, even if nobody reads on", async () => {
    const { session } = setUp([({ onDelta }) => (onDelta({ type: "text", text: "Once" }), never()), echo]);
    const controller = new AbortController();
    const events = session.stream({ message: "1", signal: controller.signal });
    await events.next();
    controller.abort();
    await session.send("2");
    expect(await texts(session)).toEqual(["1", "2", "re 2"]);
    await expect(events.next()).rejects.toMatchObject({ code: "aborted" });
  });

  test("stores a pause, takes no message until it is decided, and runs the call once", async () => {
    const refund = vi.fn((_, { decision }) => `refunded by ${decision.by}`);
    const tools = [define("refund", refund, { needsApproval: true })];
    const { open } = setUp([calls("refund"), "Refunded."], { tools });
    const { pending } = await open().send("Refund me.");
    expect(await open().pending()).toEqual(pending);
    expect(await texts(open())).toEqual(["Refund me."]);
    await expect(open().send("Hello?")).rejects.toThrow('session "a" waits for a decision on refund');

    const decisions = { [pending[0].callId]: { approved: true, by: "ada" } };
    const [first, second] = await Promise.allSettled([open().send({ decisions }), open().send({ decisions })]);
    expect(resultsIn(first.value.messages)).toEqual(["refunded by ada"]);
    expect(second.reason.message).toBe('session "a" has no call that waits for a decision');
    expect([refund.mock.calls.length, await open().pending()]).toEqual([1, []]);
  });

  test("can be sent a decision from inside the loop that reads its stream, also for a subagent's call", async () => {
    const tools = [define("refund", () => "refunded", { needsApproval: true })];
    const clerk = new Agent({
      name: "clerk",
      description: "Refunds.",
      model: scriptedModel([calls("refund"), "Did it."]),
      tools,
    });
    const script = [{ calls: [{ name: "clerk", args: { task: "Refund." } }] }, "Refunded."];
    const { session } = setUp(script, { tools: [clerk.asTool()] });
    for await (const { type, result } of session.stream("Refund me.")) {
      if (type === "done") await session.send({ decisions: { [result.pending[0].callId]: { approved: true } } });
    }
    expect(resultsIn(await session.history())).toEqual(["Did it."]);
    expect((await texts(session)).at(-1)).toBe("Refunded.");
  });
});

describe("a session", () => {
  const echoing = (options) => new Agent({ model: scriptedModel(echo), ...options });

  test("is shared by default among the same agent's sessions only", async () => {
    const agent = echoing();
    await new Session({ agent, id: "a" }).send("1");
    expect(await texts(new Session({ agent, id: "a" }))).toEqual(["1", "re 1"]);
    expect(await texts(new Session({ agent: echoing(), id: "a" }))).toEqual([]);
  });

  test("passes on input, context, notes and hooks", async () => {
    const agent = echoing({ system: ({ input, context }) => `${input.shop} ${context}` });
    const checkpoint = vi.fn();
    const session = new Session({ agent, id: "a" });
    await session.send({ message: "1", note: "Be brief.", input: { shop: "Acme" }, context: "ada", checkpoint });
    expect(agent.model.requests[0].system[0].text).toBe("Acme ada");
    expect(await texts(session)).toEqual(["1", "Be brief.", "re Be brief."]);
    expect(checkpoint).toHaveBeenCalledTimes(2);
  });

  test.each([
    ["the model's count", async ({ messages }) => messages.length * 20],
    ["an estimate", undefined],
    ["an estimate if counting fails", () => Promise.reject(down)],
  ])("compacts once it reaches its threshold by %s, and stores that", async (source, countTokens) => {
    const agent = new Agent({ model: { ...scriptedModel(() => "ok"), countTokens } });
    const session = new Session({ agent, id: "a", compact: windowCompactor(1), compactAt: 100 });
    const lengths = [];
    for (let send = 0; send < 4; send++) {
      await session.send("x".repeat(source.includes("estimate") ? 150 : 1));
      lengths.push((await session.history()).length);
    }
    expect(lengths).toEqual([2, 4, 2, 4]);
  });

  test("is free again after its store fails", async () => {
    const memory = memorySessions();
    const store = { load: vi.fn(memory.load).mockRejectedValueOnce(new Error("no load")), save: vi.fn(memory.save) };
    store.save.mockRejectedValueOnce(new Error("no save"));
    const session = new Session({ agent: echoing(), id: "a", store });
    await expect(collect(session.stream("1"))).rejects.toThrow("no load");
    await expect(session.send("2")).rejects.toThrow("no save");
    await session.send("3");
    expect(await texts(session)).toEqual(["2", "re 2", "3", "re 3"]);
  });

  test.each([
    [{ format: 2, messages: [] }, "has format 2, and this agentflow reads 1"],
    ['{"format":1}', "was loaded as something other than"],
  ])("does not overwrite %j", async (saved, problem) => {
    const store = { load: async () => saved, save: expect.unreachable };
    await expect(new Session({ agent: echoing(), id: "a", store }).send("1")).rejects.toThrow(problem);
  });

  test("refuses a missing id, and options that it would ignore", async () => {
    const agent = echoing();
    for (const id of [undefined, "", 7]) expect(() => new Session({ agent, id })).toThrow('"id" must be a string');
    expect(() => new Session({ agent, id: "a", compactAt: 5 })).toThrow('together with "compact"');
    await expect(new Session({ agent, id: "a" }).send({ messages: [] })).rejects.toThrow('pass "message"');
  });

  test("keeps every result it reported and stays well-formed, wherever sends fail or are left", async () => {
    const send = fc.record({ failAt: fc.nat(5), leaveAt: fc.nat(25), stream: fc.boolean() });
    const property = fc.asyncProperty(fc.array(send, { maxLength: 5 }), fc.boolean(), async (sends, compacts) => {
      // A store that only ever appends from `kept` checks that number.
      let saved;
      const store = {
        load: async () => saved && JSON.parse(JSON.stringify(saved)),
        async save(_, session, { kept }) {
          await delay(0);
          saved = {
            ...session,
            messages: [...(saved?.messages ?? []).slice(0, kept), ...session.messages.slice(kept)],
          };
          expect(saved).toEqual(session);
        },
      };
      const reported = [];
      const onEvent = (event) => event.type === "tool_result" && reported.push(event.content);
      const tools = [define("work", (_, { callId }) => callId)];
      for (const { failAt, leaveAt, stream } of sends) {
        const script = [calls("work", "work", "work"), calls("work"), "Done."].map((turn, at) =>
          at === failAt ? down : turn,
        );
        const agent = new Agent({ model: scriptedModel(script), tools, onEvent });
        const session = new Session({ agent, id: "a", store, compact: compacts ? windowCompactor(4) : undefined });
        try {
          let read = 0;
          if (!stream) await session.send("Go.");
          else for await (const _ of session.stream("Go.")) if (read++ === leaveAt) break;
        } catch (error) {
          expect(error.message).toBe("down");
        }
        const history = await session.history();
        if (history.length > 0) expectWellFormed(history);
        if (!compacts) expect(resultsIn(history)).toEqual(expect.arrayContaining(reported));
      }
    });
    await fc.assert(property, { seed: 5, numRuns: 80 });
  });
});
