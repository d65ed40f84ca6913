import { Agent, AgentError, textOf } from "agentflow";
import { windowCompactor } from "agentflow/compact";
import { Session } from "agentflow/session";
import { currentRun, record, ThreadStore } from "agentflow/thread";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { agentOf, anyTool, calling, echo, gate, isStep, lines, never, openThread } from "./support.js";

export function runningTests(given) {
  test("answers the inbox, and records the run and its events", async () => {
    const { store } = given;
    const thread = await openThread(store, ["Hi"]);
    const look = anyTool("look", (_, { context }) => {
      record("looked", { by: context, owner: currentRun().thread.owner });
      return "secret result";
    });
    const script = [{ text: "Looking.", ...calling("look"), usage: { inputTokens: 3 } }, "Found."];
    expect(await thread.run(agentOf(script, { tools: [look] }), { context: "me" })).toMatchObject({ text: "Found." });
    expect(await thread.lines()).toEqual([
      "user Hi",
      "assistant Looking.,look()",
      "tool secret result",
      "assistant Found.",
    ]);
    expect(await thread.history()).toEqual(["user Hi", "assistant Looking.", "assistant Found."]);
    expect(await thread.statuses()).toEqual(["done"]);
    expect(await thread.runs()).toMatchObject([{ status: "done", turns: 2, toolCalls: 1, usage: { inputTokens: 3 } }]);
    const events = await store.events(thread.ref);
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "run_start message_taken tool_call_end text turn_end custom tool_result turn_end text done",
    );
    expect(events[5]).toMatchObject({ seq: 6, name: "looked", data: { by: "me", owner: thread.ref.owner } });
    expect(await thread.run(echo())).toBeUndefined();
  });

  test("saves before every turn, and takes in messages that arrive meanwhile", async () => {
    const thread = await openThread(given.store, ["one", "two"]);
    const saved = [];
    const agent = agentOf([calling("wait"), () => thread.send("four").then(() => "a"), "b"], {
      user: () => "opening",
      tools: [anyTool("wait", () => thread.send("three").then(() => "ok"))],
      beforeModelCall: async ({ messages }) => saved.push([await thread.lines(), lines(messages)]),
    });
    expect((await thread.run(agent)).text).toBe("b");
    for (const [stored, sent] of saved) expect(stored).toEqual(sent);
    expect((await thread.lines()).join("|")).toBe(
      "user opening|user one|user two|assistant wait()|tool ok|user three|assistant a|user four|assistant b",
    );
    expect(await thread.runs()).toHaveLength(2);
  });

  test("has one runner, whose lease is renewed for as long as it works", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const [started, finish] = [gate(), gate()];
    const slow = agentOf(() => {
      started.open();
      return finish.opened;
    });
    const { storage } = given.store;
    const renewals = [];
    // Only a renewal leaves the thread leased, and for longer than any machine can stall.
    async function save(ref, claim, change) {
      if (isStep(change)) return storage.save(ref, claim, { ...change, leaseMs: 0 });
      const news = await storage.save(ref, claim, { ...change, leaseMs: 3_600_000 });
      renewals.push(change.leaseMs);
      return news;
    }
    const running = thread.run(slow, { leaseMs: 30, store: new ThreadStore({ ...storage, save }) });
    await started.opened;
    renewals.length = 0;
    await vi.waitFor(() => expect(renewals.slice(0, 4)).toEqual([30, 30, 30, 30]), 20_000);
    expect(await thread.run(echo())).toBeUndefined();
    finish.open("Done.");
    expect((await running).text).toBe("Done.");
  });

  test("compaction rewrites the transcript and never the history", async () => {
    const thread = await openThread(given.store);
    const agent = echo({ beforeTurn: windowCompactor(3) });
    let result;
    for (const content of "abcde") {
      await thread.send(content);
      result = await thread.run(agent);
    }
    expect(await given.store.transcript(thread.ref)).toEqual(result.messages);
    expect(result.messages.length).toBeLessThan(6);
    expect(await thread.history()).toEqual([..."abcde"].flatMap((text) => [`user ${text}`, `assistant re: ${text}`]));
  });

  test("the history has an accepted output, and no rejected answer", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const output = z.object({ n: z.number() });
    await thread.run(agentOf([{ output: { n: "leak" } }, { output: { n: 1 } }], { output }), { stream: true });
    const { items } = await given.store.history(thread.ref);
    expect(items).toMatchObject([{ role: "user" }, { role: "assistant", output: { n: 1 } }]);
    expect((await given.store.events(thread.ref)).map(({ type }) => type)).not.toContain("text");
  });

  test.each(["signal", "store"])("is cancelled through the %s, and the thread goes on", async (way) => {
    const thread = await openThread(given.store, ["Hi"]);
    const controller = new AbortController();
    const hang = anyTool("hang", async () => {
      await (way === "signal" ? controller.abort() : given.store.cancel(thread.ref));
      record("prompts a write");
      return never();
    });
    const running = thread.run(agentOf([calling("hang")], { tools: [hang] }), { signal: controller.signal });
    await expect(running).rejects.toMatchObject({ code: "aborted" });
    await thread.send("Again");
    await thread.run(echo());
    expect(await thread.statuses()).toEqual(["cancelled", "done"]);
    expect((await thread.lines()).join("|")).toMatch(
      /^user Hi\|assistant hang\(\)\|tool The run ended.*\|user Again\|/,
    );
  });

  test("a failure keeps the finished turns", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const script = [calling("look"), new AgentError("authentication_error", "bad key")];
    await expect(thread.run(agentOf(script, { tools: [anyTool("look", () => "ok")] }))).rejects.toThrow("bad key");
    expect(await thread.lines()).toEqual(["user Hi", "assistant look()", "tool ok"]);
    expect(await thread.statuses()).toEqual(["failed"]);
    expect(await thread.runs()).toMatchObject([{ status: "failed", error: { code: "authentication_error" } }]);
  });

  test("a message that the model refuses fails alone, and leaves the transcript", async () => {
    const thread = await openThread(given.store, ["a", "poison", "b"]);
    const picky = agentOf(({ messages }) => {
      const isPoisoned = messages.some((message) => textOf(message) === "poison");
      return isPoisoned ? new AgentError("invalid_request_error", "no") : "ok";
    });
    await expect(thread.run(picky)).rejects.toThrow("no");
    expect(await thread.statuses()).toEqual(["done", "failed", "done"]);
    expect(await thread.lines()).toEqual(["user a", "assistant ok", "user b", "assistant ok"]);
  });

  test.each([
    ["adds a note", (messages) => [...messages, { role: "system", content: "Be brief." }]],
    [
      "rewords them",
      (messages) => messages.map(({ role, content }) => ({ role, content: `${textOf({ content }).trim()} ` })),
    ],
  ])("the messages of a failed run never enter twice when a hook %s", async (_, beforeTurn) => {
    const thread = await openThread(given.store, ["a", "poison", "b"]);
    const refuse = ({ messages }) =>
      messages.some((message) => textOf(message).includes("poison")) ? new AgentError("refusal", "no") : "ok";
    await expect(thread.run(agentOf(refuse), { beforeTurn })).rejects.toThrow("no");
    expect(await thread.statuses()).toEqual(["done", "failed", "done"]);
    expect((await thread.lines()).filter((line) => /^user [ab]/.test(line))).toHaveLength(2);
  });

  test("a message that arrives before the last turn gets a run of its own, with tools", async () => {
    const thread = await openThread(given.store, ["first"]);
    const script = ({ messages, toolChoice }) =>
      messages.at(-1).role === "user" && toolChoice !== "none" ? calling("look") : "Done.";
    const look = anyTool("look", () => thread.send("second").then(() => "found"));
    await thread.run(agentOf(script, { tools: [look], maxTurns: 2 }));
    const round = ["assistant look()", "tool found", "assistant Done."];
    expect(await thread.lines()).toEqual(["user first", ...round, "user second", ...round]);
  });

  /** An agent whose tool gives 9,000 characters, and whose model takes `window` of them. */
  function dumping(window, dump = () => "x".repeat(9000)) {
    const script = ({ messages }) => {
      if (JSON.stringify(messages).length > window) return new AgentError("context_length_exceeded", "too long");
      return messages.length === 1 ? calling("dump") : "Done.";
    };
    return agentOf(script, { tools: [anyTool("dump", dump)] });
  }

  test.each([false, true])("goes on past a result that is too large for the model (stream: %s)", async (stream) => {
    const thread = await openThread(given.store, ["Hi"]);
    const dump = vi.fn(() => "x".repeat(9000));
    const agent = dumping(5000, dump);
    expect(await thread.crash(agent, ({ status }) => status === "done", { stream })).toBe(true);
    await thread.run(agent, { stream });
    await thread.send("Again");
    await thread.run(agent, { stream });
    expect(await thread.statuses()).toEqual(["done", "done"]);
    expect(dump).toHaveBeenCalledOnce();
    const turn = ["assistant dump()", `tool ${"x".repeat(9000)}`, "assistant Done."];
    expect(await thread.lines()).toEqual(["user Hi", ...turn, "user Again", "assistant Done."]);
  });

  test("a result that is too large even when shortened fails its run, and not the thread", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const agent = dumping(2000);
    await expect(thread.run(agent)).rejects.toThrow("too long");
    await thread.send("Again");
    await thread.run(agent);
    expect(await thread.statuses()).toEqual(["failed", "done"]);
    const events = await given.store.events(thread.ref);
    expect(events.find(({ type }) => type === "tool_result").content).toHaveLength(9000);
  });

  test("a cancel does not wait out a dead runner's lease or a retry's delay", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    await given.store.storage.claim(thread.ref, 3_600_000);
    await given.store.cancel(thread.ref);
    await vi.waitFor(async () => {
      await thread.run(echo());
      expect(await thread.statuses()).toEqual(["cancelled"]);
    }, 20_000);
  });

  test("a message sent after a cancel is answered, even if the cancelled run had saved nothing", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    await given.store.storage.claim(thread.ref, 1);
    await given.store.cancel(thread.ref);
    await thread.send("Again");
    await vi.waitFor(async () => {
      await thread.run(echo());
      expect(await thread.statuses()).toEqual(["cancelled", "done"]);
    }, 20_000);
  });

  test("a retryable error leaves the run for another attempt, up to a limit", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const overloaded = agentOf(() => new AgentError("overloaded_error", "busy", { retryable: true }));
    await expect(thread.run(overloaded)).rejects.toThrow("busy");
    await thread.run(echo());
    expect(await thread.lines()).toEqual(["user Hi", "assistant re: Hi"]);
    await thread.send("Again");
    for (const status of ["started", "failed"]) {
      await expect(thread.run(overloaded, { maxAttempts: 2 })).rejects.toThrow("busy");
      expect(await thread.statuses()).toEqual(["done", status]);
    }
  });

  test("stops when its thread is deleted", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const agent = agentOf(() => given.store.deleteThread(thread.ref).then(() => "Gone."));
    await expect(thread.run(agent)).rejects.toMatchObject({ code: "lease_lost" });
    await expect(thread.run(agent)).rejects.toMatchObject({ code: "not_found" });
  });

  test("does not find what cannot be a thread, and names what it cannot store", async () => {
    const { store } = given;
    const { ref } = await openThread(store);
    const missing = [
      { thread: "1 OR 1=1" },
      { thread: undefined },
      { owner: undefined },
      { owner: "a\0" },
      { owner: "" },
    ];
    for (const change of missing) {
      await expect(store.history({ ...ref, ...change })).rejects.toMatchObject({ code: "not_found" });
      expect(await store.getThread({ ...ref, ...change })).toBeNull();
    }
    expect(await store.getThread({ ...ref, thread: ref.thread.toUpperCase() })).not.toBeNull();
    expect(await store.events({ ...ref, run: "x", after: 2 ** 40 })).toEqual([]);
    expect((await store.listThreads({ owner: undefined })).items).toEqual([]);
    await expect(store.decide({ ...ref, callId: "\0", approved: true })).rejects.toMatchObject({ code: "not_found" });
    const refusals = [
      [() => store.send({ ...ref, content: "Hi" }), '"key" must be'],
      [() => store.send({ ...ref, key: "k", content: " \n" }), '"content" is empty'],
      [() => store.send({ ...ref, key: "k", content: [{ type: "tool_result" }] }), '"content" must be'],
      [() => store.createThread({ owner: "", agent: "a" }), '"owner" must be'],
      [() => store.createThread({ owner: "o", agent: "a", metadata: { a: "\0" } }), '"metadata" must be'],
      [() => store.history({ ...ref, cursor: "x" }), '"cursor" must be'],
      [() => store.inbox({ ...ref, status: "sent" }), '"status" must be'],
      [() => store.history({ ...ref, limit: 0 }), '"limit" must be'],
      [() => store.decide({ ...ref, callId: "a", approved: "false" }), '"approved" must be'],
      [() => store.pendingAcrossOwners({ metadata: { tenant: undefined } }), '"metadata.tenant" must be'],
    ];
    for (const [attempt, message] of refusals) await expect(attempt()).rejects.toThrow(message);
  });

  test("holds sessions, with their pauses", async () => {
    const refund = anyTool("refund", () => "paid\0", { needsApproval: true });
    const agent = new Agent({ model: agentOf([calling("refund"), "Paid."]).model, tools: [refund] });
    const open = () => new Session({ agent, id: "any \0 text", store: given.store.sessions });
    const { pending } = await open().send("Hi");
    await open().send({ decisions: { [pending[0].callId]: { approved: true } } });
    expect(lines(await open().history())).toEqual(["user Hi", "assistant refund()", "tool paid\0", "assistant Paid."]);
    await open().reset();
    expect(await open().history()).toEqual([]);
  });

  test("a session's retry is not taken for an earlier message with the same text", async () => {
    const agent = agentOf(["One.", new AgentError("provider_error", "down"), "Two.", "Again."]);
    const session = new Session({ agent, id: crypto.randomUUID(), store: given.store.sessions });
    await session.send("More");
    await expect(session.send("More")).rejects.toThrow("down");
    for (const answer of ["assistant Two.", "assistant Again."]) {
      await session.send({ message: "More", regenerate: true });
      expect(lines(await session.history())).toEqual(["user More", "assistant One.", "user More", answer]);
    }
  });
}
