import { Agent, AgentError, content, FatalError, tool } from "agentflow";
import { compactor, windowCompactor } from "agentflow/compact";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { apis } from "../support/providers/index.js";
import { ask, everyServer, once, servers } from "./support.js";

const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, arbitrary);
const half = "😀".slice(0, 1);

const call = fc.record({
  name: fc.constantFrom("act", "act", "act", "act", "no.such tool"),
  id: rarely(fc.constantFrom("same", "odd:id")),
  args: fc.oneof(
    { arbitrary: fc.record({ how: fc.constantFrom("long", "long", "empty", "half", "image", "throw") }), weight: 6 },
    fc.record({ how: fc.constantFrom("fatal", "abort") }),
    fc.constantFrom("", '{"how":'),
  ),
});

const reply = fc.record({
  text: fc.constantFrom(undefined, "", " ", "Some words."),
  thinking: fc.constantFrom(undefined, "", "Hmm."),
  calls: fc.array(call, { maxLength: 3 }),
  mishap: rarely(
    fc.constantFrom(
      { fault: "cut" },
      { fault: "reset" },
      { fault: "error" },
      { fault: "stall" },
      { stop: "max_tokens" },
      { stop: "refusal" },
      { error: { status: 503 } },
    ),
  ),
});

const run = fc.record({
  api: fc.constantFrom(...apis),
  system: fc.constantFrom("Be brief.", "Be brief.", "Be kind."),
  message: fc.constantFrom("Hi", `Cut ${half}`),
  note: rarely(fc.constant("Hurry.")),
  replies: fc.array(reply, { minLength: 1, maxLength: 4 }),
  isStreamed: fc.boolean(),
  abortAtEvent: rarely(fc.nat(20)),
  compactAtTurn: fc.integer({ min: 1, max: 5 }),
  compaction: fc.constantFrom("window", "budget", "rewrite"),
});

const compactions = {
  window: windowCompactor(4),
  budget: compactor({ budget: 400, summarize: async () => "Earlier, things happened." }),
  // A user's own, which knows nothing of signatures.
  rewrite: (messages) => messages.with(0, { role: "user", content: "Rewritten." }),
};

function actTool(controller) {
  const image = { type: "image", source: { type: "base64", mediaType: "image/png", data: "iVBORw0K" } };
  const results = { long: "word ".repeat(200), empty: "", half, image: content(image) };
  return tool({
    name: "act",
    description: "Acts.",
    input: z.object({ how: z.string().optional() }),
    run({ how }) {
      if (how === "throw") throw new Error("Broken.");
      if (how === "fatal") throw new FatalError("Fatal.");
      if (how === "abort") controller.abort();
      return results[how];
    },
  });
}

/** Plays one run, and gives the conversation that it leaves and how it ended. */
async function play(plan, messages) {
  const server = servers[plan.api];
  const controller = new AbortController();
  for (const { mishap, ...scripted } of plan.replies) {
    server.reply(() => {
      if (mishap?.fault === "stall") setImmediate(() => controller.abort());
      return { ...scripted, ...mishap };
    });
  }
  server.always("Done.");
  let events = 0;
  const agent = new Agent({
    model: once(server.model()),
    system: plan.system,
    tools: [actTool(controller)],
    maxTurns: 4,
    beforeTurn: (list, { turn }) => (turn === plan.compactAtTurn ? compactions[plan.compaction](list) : list),
    onEvent: () => void (events++ === plan.abortAtEvent && controller.abort()),
    onError() {},
  });
  const options = { messages, message: plan.message, note: plan.note, signal: controller.signal };
  try {
    const result = plan.isStreamed ? await resultOf(agent.stream(options)) : await agent.run(options);
    return { messages: result.messages, ending: "done" };
  } catch (error) {
    expect(error).toBeInstanceOf(AgentError);
    expect(error.code === "unknown_error" ? error.cause : new FatalError()).toBeInstanceOf(FatalError);
    return { messages: error.messages, ending: error.code };
  }
}

async function resultOf(events) {
  for await (const event of events) if (event.type === "done") return event.result;
}

test("whatever befalls a conversation, all four providers accept what is left of it", async () => {
  const endings = new Set();
  const property = fc.asyncProperty(fc.array(run, { minLength: 2, maxLength: 5 }), async (plans) => {
    let messages = [];
    for (const plan of plans) {
      const played = await play(plan, messages);
      endings.add(played.ending);
      messages = JSON.parse(JSON.stringify(played.messages));
      expect(servers[plan.api].rejections).toEqual([]);
      servers[plan.api].reset();
    }
    for (const server of everyServer) {
      server.always("Fine.");
      await ask(once(server.model()), { system: [{ text: "Be brief." }], tools: [actTool()], messages });
      expect(server.rejections).toEqual([]);
      server.reset();
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 120 });
  const expected = ["aborted", "done", "overloaded_error", "provider_error", "refusal", "truncated", "unknown_error"];
  expect([...endings]).toEqual(expect.arrayContaining(expected));
  expect([...endings]).not.toContain("invalid_request_error");
});
