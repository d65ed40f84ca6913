import { userMessage } from "agentflow";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { anyTool, calls, contentsOf, failureOf, never, scripted, tick, viaJson } from "./support.js";

const ping = anyTool("ping", () => "pong");

/** Keeps a run as a database would: messages appended as rows, and the rest overwritten. */
function rowStore() {
  const rows = [];
  let rest;
  return {
    load: () => rest && { ...JSON.parse(rest), messages: rows.map((row) => JSON.parse(row)) },
    /** Gives the number of characters written. */
    save(state, { kept }) {
      const added = state.messages.slice(kept).map((message) => JSON.stringify(message));
      rows.splice(kept, Infinity, ...added);
      rest = JSON.stringify({ ...state, messages: undefined });
      return added.join("").length + rest.length;
    },
  };
}

test("a checkpoint follows each step and says how much of the history is unchanged", async () => {
  const steps = [];
  const { agent } = scripted([calls("ping", "ping"), calls("ping"), "Done"], {
    tools: [ping],
    beforeTurn: (messages, { turn }) => (turn === 3 ? [messages[0], userMessage("Summary")] : messages),
    checkpoint: (state, { type, kept }) => steps.push(`${type} ${kept}/${state.messages.length}`),
  });
  await agent.run({ messages: [userMessage("A")], message: "B" });
  expect(steps.join(", ")).toBe(
    "turn 1/2, calls 2/2, result 2/2, result 2/2, turn 2/4, calls 4/4, result 4/4, turn 1/2, done 2/3",
  );
});

test("a step writes about as much at turn 200 as at turn 10", async () => {
  const store = rowStore();
  const written = [];
  const checkpoint = (state, step, { turn }) => (written[turn] = (written[turn] ?? 0) + store.save(state, step));
  const script = ({ toolChoice }) => (toolChoice ? "Done" : calls("ping"));
  await scripted(script, { tools: [ping], maxTurns: 201, checkpoint }).agent.run("Go");
  expect(written[200] / written[10]).toBeLessThan(1.05);
});

test("a checkpoint that fails ends the run before the calls, and is the last", async () => {
  const run = vi.fn();
  const cause = new Error("lease lost");
  const checkpoint = vi.fn((_, { type }) => type === "calls" && Promise.reject(cause));
  const error = await failureOf(
    scripted([calls("work")], { tools: [anyTool("work", run)], checkpoint }).agent.run("Go"),
  );
  expect(error.cause).toBe(cause);
  expect(run).not.toHaveBeenCalled();
  expect(checkpoint).toHaveBeenCalledTimes(2);
});

test("an aborted run waits for the write under way, and writes nothing once it has failed", async () => {
  const controller = new AbortController();
  const log = [];
  let finishLate;
  const tools = [ping, anyTool("late", () => new Promise((resolve) => (finishLate = resolve)))];
  async function checkpoint(_, { type }) {
    if (type !== "result") return;
    controller.abort();
    await new Promise((resolve) => setTimeout(resolve, 10));
    log.push("written");
  }
  const { agent } = scripted([calls("ping", "late")], { tools, checkpoint });
  log.push((await failureOf(agent.run({ message: "Go", signal: controller.signal }))).code);
  finishLate("too late");
  await new Promise((resolve) => setTimeout(resolve, 20));
  expect(log).toEqual(["written", "aborted"]);
});

test("a state that is done gives its result without calling the model", async () => {
  let state;
  const { agent } = scripted(["Hi"], { checkpoint: (current) => (state = viaJson(current)) });
  const { text, messages, turns } = await agent.run("Go");
  expect(await agent.run({ state })).toMatchObject({ status: "done", text, messages, turns });
});

/** Plays one turn for each list of calls, chosen by the conversation alone, so it is the same after a crash. */
function playing(turns) {
  return ({ messages }) => {
    const turn = messages.filter(({ role }) => role === "tool").length;
    const planned = turns[turn]?.map(({ name, ticks }, index) => [
      name,
      name === "child" ? { task: `${turn}.${index}` } : { key: `${messages[0].content}/${turn}.${index}`, ticks },
    ]);
    return planned ? calls(...planned) : contentsOf(messages).join();
  };
}

const savedCalls = (state) =>
  (state?.pending?.calls ?? []).flatMap((call) => [
    call,
    ...(call.subagents ?? []).flatMap((run) => savedCalls(run.state)),
  ]);

/** Runs to the end through pauses and kills. A killed process does nothing more, and only the store survives. */
async function runThrough(kills, { turns, childTurns, concurrency }) {
  const store = rowStore();
  const callIds = new Map();
  const finished = new Set();
  const faults = [];
  let decisions;
  for (let life = 0; ; life++) {
    let stepsLeft = kills[life] ?? Infinity;
    let die;
    const killed = new Promise((resolve) => (die = resolve));
    const live = () => (stepsLeft-- > 0 ? undefined : (die(), never()));

    async function work({ key, ticks }, { callId, decision }) {
      await live();
      if (finished.has(callId)) faults.push(`${key} ran again after its result was saved`);
      if (!savedCalls(store.load()).some((call) => call.callId === callId)) faults.push(`${key} ran unsaved`);
      if ((callIds.get(key) ?? callId) !== callId) faults.push(`${key} changed its callId`);
      callIds.set(key, callId);
      for (let count = 0; count < ticks; count++) await tick();
      return `${key}${decision ? " approved" : ""}`;
    }
    let isWriting = false;
    async function checkpoint(state, step) {
      if (isWriting) faults.push("checkpoints overlapped");
      isWriting = true;
      await live();
      store.save(state, step);
      for (const call of savedCalls(state)) if (call.result) finished.add(call.callId);
      await Promise.all([tick(), live()]);
      isWriting = false;
    }

    const tools = [anyTool("work", work), anyTool("gated", work, { needsApproval: true })];
    const child = scripted(playing(childTurns), { name: "child", tools }).agent;
    const { agent } = scripted(playing(turns), { tools: [...tools, child.asTool()], concurrency, checkpoint });
    const state = store.load();
    const result = await Promise.race([killed, agent.run(state ? { state, decisions } : { message: "top" })]);
    stepsLeft = 0;
    if (result?.status === "done")
      return { messages: contentsOf(result.messages), text: result.text, turns: result.turns, faults };
    decisions = result && { [result.pending.at(-1).callId]: { approved: true } };
  }
}

test("killed at random steps, a run ends as it would have, and repeats only unfinished calls", async () => {
  const turnsOf = (...names) => {
    const call = fc.record({ name: fc.constantFrom(...names), ticks: fc.nat(3) });
    return fc.array(fc.array(call, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
  };
  const plans = fc.record({
    turns: turnsOf("work", "gated", "child"),
    childTurns: turnsOf("work", "work", "gated"),
    concurrency: fc.integer({ min: 1, max: 3 }),
  });
  const property = fc.asyncProperty(
    plans,
    fc.array(fc.nat(12), { maxLength: 30, size: "max" }),
    async (plan, kills) => {
      const undisturbed = await runThrough([], plan);
      expect(await runThrough(kills, plan)).toEqual({ ...undisturbed, faults: [] });
      expect(undisturbed.faults).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 200 });
});
