import { AgentError, textOf } from "agentflow";
import { ThreadStore } from "agentflow/thread";
import { expect, test, vi } from "vitest";
import { agentOf, anyTool, calling, echo, gate, isStep, openThread } from "./support.js";

const callsThen =
  (names, answer) =>
  ({ messages }) =>
    messages.at(-1).role === "user" ? calling(...names) : answer;

export function recoveryTests(given) {
  test("a crash at any write repeats only the unfinished call, with the same callId", async () => {
    let crashes = 0;
    for (let fatal = 1, hasCrashed = true; hasCrashed; fatal++) {
      const thread = await openThread(given.store, ["Hi"]);
      const ran = [];
      const tools = ["a", "b", "c"].map((name) => anyTool(name, (_, { callId }) => ran.push(callId) && name));
      const agent = agentOf(callsThen(["a", "b", "c"], "Done."), { tools, concurrency: 1 });
      let writes = 0;
      hasCrashed = await thread.crash(agent, (change) => isStep(change) && ++writes === fatal);
      crashes += hasCrashed;
      await thread.run(agent);
      expect(await thread.lines()).toEqual(["user Hi", "assistant a(),b(),c()", "tool a,b,c", "assistant Done."]);
      expect(await thread.history()).toEqual(["user Hi", "assistant Done."]);
      expect(await thread.runs()).toMatchObject([{ status: "done", turns: 2, toolCalls: 3 }]);
      expect(new Set(ran).size).toBe(3);
      expect(ran.length).toBeLessThanOrEqual(4);
    }
    expect(crashes).toBeGreaterThanOrEqual(6);
  });

  test("a stalled runner that wakes up can neither write nor call a tool", async () => {
    const { storage } = given.store;
    const thread = await openThread(given.store, ["Hi"]);
    const [started, wake] = [gate(), gate()];
    const ran = [];
    const stalling = () => {
      started.open();
      return wake.opened;
    };
    const unleased = { ...storage, save: (ref, claim, change) => storage.save(ref, claim, { ...change, leaseMs: 0 }) };
    const agent = agentOf(stalling, { tools: [anyTool("pay", () => ran.push("pay"))] });
    const stalled = thread.run(agent, { store: new ThreadStore(unleased) }).catch((error) => error);
    await started.opened;
    await thread.run(echo());
    wake.open(calling("pay"));
    expect(await stalled).toMatchObject({ code: "lease_lost" });
    expect([ran, await thread.lines()]).toEqual([[], ["user Hi", "assistant re: Hi"]]);
  });

  test("a message that keeps crashing its run is failed, and those behind it are answered", async () => {
    const thread = await openThread(given.store, ["poison"]);
    for (const content of ["a", "b", "c"]) {
      expect(await thread.crash(echo(), ({ status }) => status === "done", { maxAttempts: 3 })).toBe(true);
      await thread.send(content);
    }
    expect((await thread.run(echo(), { maxAttempts: 3 })).text).toBe("re: c");
    expect(await thread.statuses()).toEqual(["failed", "done", "done", "done"]);
    expect(await thread.lines()).toEqual(["user a", "user b", "user c", "assistant re: c"]);
    expect((await thread.runs())[0].error.code).toBe("crashed");
  });

  test("runs that keep crashing take turns, and a crash counts only against the one whose turn it is", async () => {
    const dies = ({ status }) => status === "done";
    const threads = await Promise.all(["poison", "innocent"].map((text) => openThread(given.store, [text])));
    const [poison, innocent] = threads;
    for (const thread of [...threads, ...threads]) await thread.crash(echo(), dies);

    const [started, finish] = [gate(), gate()];
    const turn = poison.run(agentOf(() => started.open() ?? finish.opened));
    await started.opened;
    // Each of these is claimed, waits behind the poison, and then dies with its process.
    for (let crashes = 0; crashes < 3; crashes++) {
      expect(await innocent.crash(echo(), () => true, { leaseMs: 3, maxAttempts: 3 })).toBe(true);
    }
    const model = vi.fn(() => "Done.");
    const waiting = innocent.run(agentOf(model), { maxAttempts: 3 });
    await (await openThread(given.store, ["fresh"])).run(echo());
    expect(model).not.toHaveBeenCalled();
    finish.open("Done.");
    await Promise.all([turn, waiting]);
    expect(await innocent.statuses()).toEqual(["done"]);
  });

  test("runs that met a provider's outage carry on together", async () => {
    const threads = await Promise.all(["a", "b"].map((text) => openThread(given.store, [text])));
    const overloaded = agentOf(() => new AgentError("overloaded_error", "busy", { retryable: true }));
    for (const thread of [...threads, ...threads]) await expect(thread.run(overloaded)).rejects.toThrow("busy");
    const both = gate();
    let calls = 0;
    const agent = agentOf(() => {
      if (++calls === 2) both.open("Done.");
      return both.opened;
    });
    await Promise.all(threads.map((thread) => thread.run(agent)));
    const events = await given.store.events(threads[0].ref);
    expect(events.flatMap(({ attempt, error }) => attempt ?? error?.message ?? [])).toEqual([1, "busy", 2, "busy", 3]);
  });

  test("a run that gets further between crashes is never given up", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const script = ({ messages }) => (messages.length < 9 ? calling("step") : "Done.");
    const agent = agentOf(script, { tools: [anyTool("step", () => "ok")] });
    let [writes, crashes] = [0, 0];
    while (await thread.crash(agent, (change) => isStep(change) && ++writes % 4 === 0, { maxAttempts: 2 })) crashes++;
    expect(crashes).toBeGreaterThan(2);
    expect(await thread.statuses()).toEqual(["done"]);
  });

  test("pauses for approval, runs the stored call once, and keeps who decided", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const ran = [];
    const refund = anyTool("refund", ({ n }, { decision }) => ran.push([n, decision]) && "paid", {
      needsApproval: true,
    });
    const calls = [1, 2].map((n) => ({ name: "refund", args: { n } }));
    const { pending } = await thread.run(agentOf([{ calls }], { tools: [refund] }));
    expect(await given.store.pending(thread.ref)).toMatchObject(pending);
    await thread.send("Well?");
    const later = echo({ tools: [refund] });
    expect(await thread.run(later)).toBeUndefined();

    await thread.decide(pending[0].callId, { by: "staff", reason: "lost" });
    expect(await thread.run(later)).toMatchObject({ status: "paused", pending: [pending[1]] });
    await thread.decide(pending[1].callId, { approved: false });
    await thread.crash(later, () => true);
    await thread.run(later);
    expect(ran).toEqual([[1, { approved: true, by: "staff", reason: "lost" }]]);
    expect((await thread.lines()).slice(2)).toEqual([
      "tool paid,This call was denied, so the tool did not run.",
      "user Well?",
      "assistant re: Well?",
    ]);
    const decisions = (await given.store.events(thread.ref)).filter(({ type }) => type === "decision");
    expect(decisions).toMatchObject([{ approved: true, by: "staff", reason: "lost" }, { approved: false }]);
  });

  test("a subagent's gated call pauses the thread", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const tools = [anyTool("refund", () => "paid", { needsApproval: true })];
    const billing = agentOf(callsThen(["refund"], "Refunded."), { name: "billing", description: "Bills.", tools });
    const script = [{ calls: [{ name: "billing", args: { task: "Refund." } }] }, "Done."];
    const agent = agentOf(script, { tools: [billing.asTool()] });
    await thread.run(agent);
    const [call] = await given.store.pending(thread.ref);
    expect(call).toMatchObject({ name: "refund", path: ["billing"] });
    await thread.decide(call.callId);
    const { messages } = await thread.run(agent);
    expect(textOf(messages[2].content[0])).toBe("Refunded.");
  });

  test("cancelling a paused run withdraws its calls", async () => {
    const thread = await openThread(given.store, ["Hi"]);
    const tools = [anyTool("refund", () => "paid", { needsApproval: true })];
    const { pending } = await thread.run(agentOf([calling("refund")], { tools }));
    await given.store.cancel(thread.ref);
    await thread.send("Never mind");
    await thread.run(echo({ tools }));
    expect((await thread.lines())[2]).toContain("did not run");
    expect(await thread.statuses()).toEqual(["cancelled", "done"]);
    await expect(thread.decide(pending[0].callId)).rejects.toMatchObject({ code: "not_found" });
  });
}
