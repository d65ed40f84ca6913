import { expect, test } from "vitest";
import { anyTool, calls, collect, contentsOf, scripted, viaJson } from "./support.js";

test("a paused run resumes and streams its answer", async () => {
  const tools = [anyTool("a", () => 1), anyTool("b", async () => "B", { needsApproval: true })];
  const { agent } = scripted([calls("a", "b"), "All done"], { tools });
  const paused = await agent.run("Hi");
  const decisions = { [paused.pending[0].callId]: { approved: true } };
  const events = await collect(agent.stream({ state: viaJson(paused.state), decisions, checkpoint() {} }));
  expect(events.map(({ type }) => type)).toEqual(["tool_result", "text", "text", "turn_end", "done"]);
  expect(contentsOf(events.at(-1).result.messages)).toEqual(["1", "B"]);
});
