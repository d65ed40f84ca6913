import { cpSync } from "node:fs";
import { join } from "node:path";
import { context, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { Agent, AgentError, tool, ToolError } from "agentflow";
import { tracing } from "agentflow/otel";
import { scriptedModel } from "agentflow/testing";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { repository, run, temporaryFolder } from "../support/project.js";

const exporter = new InMemorySpanExporter();
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
const tracer = trace.getTracer("app");

beforeEach(() => {
  exporter.reset();
  context.disable();
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
});
afterAll(() => trace.disable());

const spans = () => exporter.getFinishedSpans();
const spanNamed = (name) => spans().find((span) => span.name === name);

/** Each finished span as its ancestors' names and its own. */
function paths() {
  const byId = new Map(spans().map((span) => [span.spanContext().spanId, span]));
  function pathOf(span) {
    const parent = byId.get(span.parentSpanContext?.spanId);
    return parent ? `${pathOf(parent)} > ${span.name}` : span.name;
  }
  return spans().map(pathOf).sort();
}

const define = (name, run, more) => tool({ name, description: "Finds.", schema: { type: "object" }, run, ...more });
const calls = (...names) => ({ calls: names.map((name) => ({ name })) });

test("nests model calls, tools, subagents and the application's own spans", async () => {
  const find = define("find", async () => {
    await new Promise((resolve) => setTimeout(resolve));
    tracer.startSpan("SELECT").end();
  });
  const tracker = new Agent({ name: "tracker", description: "Tracks.", model: scriptedModel(["In transit."]) });
  const model = scriptedModel([{ calls: [{ name: "find" }, { name: "tracker", args: { task: "A-1" } }] }, "Soon."]);
  const agent = new Agent({ name: "support", model, tools: [find, tracker.asTool()], wrap: tracing() });
  await tracer.startActiveSpan("POST", (span) => agent.run("Where?").finally(() => span.end()));
  expect(paths()).toEqual([
    "POST",
    "POST > invoke_agent support",
    "POST > invoke_agent support > chat scripted",
    "POST > invoke_agent support > chat scripted",
    "POST > invoke_agent support > execute_tool find",
    "POST > invoke_agent support > execute_tool find > SELECT",
    "POST > invoke_agent support > execute_tool tracker",
    "POST > invoke_agent support > execute_tool tracker > invoke_agent tracker",
    "POST > invoke_agent support > execute_tool tracker > invoke_agent tracker > chat scripted",
  ]);
});

test.each([true, false])("keeps concurrent runs apart (context manager: %s)", async (hasManager) => {
  if (!hasManager) context.disable();
  const model = scriptedModel(({ messages }) => (messages.length === 1 ? calls("find") : "Done."));
  const wrap = tracing({ tracer, attributes: (run) => ({ "gen_ai.conversation.id": run.context }) });
  const agent = new Agent({ model, tools: [define("find", () => "found")], wrap });
  await Promise.all(["a", "b"].map((id) => agent.run({ message: "Hi", context: id })));
  const pairs = spans().map((span) => `${span.spanContext().traceId} ${span.attributes["gen_ai.conversation.id"]}`);
  expect([pairs.length, new Set(pairs).size]).toEqual([8, 2]);
});

test("describes each operation with the GenAI attributes", async () => {
  const usage = { inputTokens: 10, outputTokens: 2, cacheReadTokens: 4, cacheWriteTokens: 1 };
  const answer = { id: "r2", model: "neon-001", message: { role: "assistant", content: "Done." }, usage };
  const model = { ...scriptedModel([{ ...calls("find"), usage }, answer]), provider: "gemini", id: "neon" };
  await new Agent({ model, maxTokens: 99, tools: [define("find", () => "found")], wrap: tracing() }).run("Hi");

  const [first, found, last, whole] = spans();
  const { CLIENT, INTERNAL } = SpanKind;
  expect(spans().map(({ kind }) => kind)).toEqual([CLIENT, INTERNAL, CLIENT, INTERNAL]);
  expect(first.attributes["gen_ai.response.finish_reasons"]).toEqual(["tool_call"]);
  expect(last.attributes).toEqual({
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "gcp.gemini",
    "gen_ai.request.model": "neon",
    "gen_ai.request.max_tokens": 99,
    "gen_ai.response.id": "r2",
    "gen_ai.response.model": "neon-001",
    "gen_ai.response.finish_reasons": ["stop"],
    "gen_ai.usage.input_tokens": 10,
    "gen_ai.usage.output_tokens": 2,
    "gen_ai.usage.cache_read.input_tokens": 4,
    "gen_ai.usage.cache_write.input_tokens": 1,
  });
  expect(found.attributes).toEqual({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "find",
    "gen_ai.tool.description": "Finds.",
    "gen_ai.tool.type": "function",
    "gen_ai.tool.call.id": "call_1_1",
    "agentflow.tool.call_id": expect.any(String),
  });
  expect(whole.attributes).toMatchObject({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "agent",
    "gen_ai.usage.input_tokens": 20,
    "agentflow.run.status": "done",
  });
});

async function runWithSecrets(options) {
  const refuse = define("refuse", () => Promise.reject(new ToolError("secret failure")));
  const native = { provider: "scripted", model: "scripted", data: "signature" };
  const content = [
    { type: "thinking", text: "secret thought", native },
    { type: "tool_call", id: "1", name: "find", arguments: '{"q":"secret argument"}' },
    { type: "tool_call", id: "2", name: "refuse", arguments: "{}" },
    { type: "tool_call", id: "3", name: "secret_name", arguments: "{" },
  ];
  const model = scriptedModel([{ message: { role: "assistant", content } }, new AgentError("refusal", "secret error")]);
  const tools = [define("find", () => "secret result"), refuse];
  const image = { type: "image", source: { type: "base64", mediaType: "image/png", data: "Ynl0ZXM=" } };
  const message = [{ type: "text", text: "secret question" }, image];
  const agent = new Agent({ model, system: "secret prompt", tools, wrap: tracing(options) });
  await expect(agent.run({ message })).rejects.toMatchObject({ code: "refusal" });
  return JSON.stringify(spans().map(({ name, attributes, events, status }) => [name, attributes, events, status]));
}

test("marks failures, and by default records no content at all", async () => {
  expect(await runWithSecrets()).not.toContain("secret");
  const failed = spans().filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name, attributes }) => `${name}: ${attributes["error.type"]}`).sort()).toEqual([
    "chat scripted: refusal",
    "execute_tool refuse: tool_error",
    "execute_tool: tool_error",
    "invoke_agent agent: refusal",
  ]);
});

test("records content when asked, but no signatures or bytes", async () => {
  expect(await runWithSecrets({ recordContent: true })).not.toMatch(/signature|Ynl0ZXM/);
  const [first, second] = spans().filter(({ name }) => name === "chat scripted");
  const read = (span, name) => JSON.parse(span.attributes[`gen_ai.${name}`]);
  expect(read(first, "system_instructions")).toEqual([{ type: "text", content: "secret prompt" }]);
  expect(read(first, "output.messages")[0]).toMatchObject({
    role: "assistant",
    finish_reason: "tool_call",
    parts: [{ type: "reasoning" }, { type: "tool_call", arguments: { q: "secret argument" } }, {}, { arguments: "{" }],
  });
  const [question, , results] = read(second, "input.messages");
  expect(question.parts[0]).toEqual({ type: "text", content: "secret question" });
  expect(results.parts[0]).toEqual({ type: "tool_call_response", id: "1", response: "secret result" });
  expect(spanNamed("execute_tool find").attributes["gen_ai.tool.call.result"]).toBe("secret result");
  expect(second.status.message).toBe("secret error");
});

test("ends the spans of a stream that is left early", async () => {
  const generate = ({ onDelta, signal }) =>
    new Promise((_, reject) => {
      signal.addEventListener("abort", () => reject(new AgentError("aborted", "aborted")));
      onDelta({ type: "text", text: "Once" });
    });
  for await (const _ of new Agent({ model: { generate }, wrap: tracing() }).stream("Hi")) break;
  await vi.waitFor(() => expect(paths()).toEqual(["invoke_agent agent", "invoke_agent agent > chat"]), 60_000);
  expect(spanNamed("chat").attributes).toMatchObject({ "gen_ai.request.stream": true, "error.type": "aborted" });
});

test("a pause is no error, and the call has no span until it runs", async () => {
  const tools = [define("refund", () => "ok", { needsApproval: true })];
  await new Agent({ model: scriptedModel([calls("refund")]), tools, wrap: tracing() }).run("Hi");
  expect(spans().map(({ status }) => status.code)).toEqual([SpanStatusCode.UNSET, SpanStatusCode.UNSET]);
  expect(spanNamed("invoke_agent agent").attributes["agentflow.run.status"]).toBe("paused");
});

test("gives the install command when the OpenTelemetry API is missing", async () => {
  const cwd = temporaryFolder();
  for (const name of ["package.json", "dist/runtime"]) {
    cpSync(join(repository, name), join(cwd, "node_modules/agentflow", name), { recursive: true });
  }
  const program = `import { Agent } from "agentflow"; import { tracing } from "agentflow/otel";
    await new Agent({ model: { generate() {} }, wrap: tracing() }).run("Hi");`;
  const { stderr } = await run(process.execPath, ["--input-type=module", "-e", program], { cwd });
  expect(stderr).toContain("Install it with: npm install @opentelemetry/api");
});
