// Replies that are unusual but real, event by event.
import { textOf, toolCallsOf } from "agentflow";
import { describe, expect, test } from "vitest";
import { ask, bodyOf, failureOf, once, resultsFor, servers, user } from "./support.js";

async function stream(server, events, request, options) {
  server.reply({ events });
  const deltas = [];
  const response = await ask(once(server.model(options)), { onDelta: (delta) => deltas.push(delta), ...request });
  const heard = (type) => deltas.map((delta) => (delta.type === type ? delta.text : "")).join("");
  return { ...response, heard };
}

describe("gateways that speak Chat Completions", () => {
  const server = servers.openaiChat;
  const chunk = (delta, finish_reason) => ({ choices: [{ delta, finish_reason }] });
  const piece = (index, id, name, written) =>
    chunk({ tool_calls: [{ index, id, function: { name, arguments: written } }] });
  const [A, B, none] = ['{"n":1}', '{"n":2}', undefined];

  test.each([
    ["no index", [piece(none, "a", "f", '{"n"'), piece(none, none, none, ":1}"), piece(none, "b", "g", B)]],
    ["an index that is always 0", [piece(0, "a", "f", A), piece(0, "b", "g", B)]],
    ["no ids", [piece(0, none, "f", A), piece(0, none, "g", B)]],
    ["one id for all", [piece(0, "a", "f", A), piece(1, "a", "g", B)]],
    [
      "empty names and ids later",
      [piece(1, "a", "f", ""), piece(1, "", "", A), piece(2, "b", "g", ""), piece(2, "", "", B)],
    ],
    [
      "repeated names and ids",
      [piece(0, "a", "f", '{"n"'), piece(0, "a", "f", ":1}"), piece(0, "a", "f", ""), piece(1, "b", "g", B)],
    ],
    [
      "interleaved pieces",
      [piece(0, "a", "f", ""), piece(1, "b", "g", ""), piece(0, none, none, A), piece(1, none, none, B)],
    ],
    ["arguments as objects", [piece(0, "a", "f", { n: 1 }), piece(1, "b", "g", { n: 2 })]],
  ])("calls are told apart with %s, and no finish reason", async (_, pieces) => {
    const { message, stopReason, heard } = await stream(server, [{ choices: [] }, ...pieces, "[DONE]"]);
    expect(toolCallsOf(message).map((call) => call.name + call.arguments)).toEqual([`f${A}`, `g${B}`]);
    expect([stopReason, heard("tool_call_delta")]).toEqual(["tool_use", A + B]);
    await bodyOf(server, { messages: [user("Hi"), message, resultsFor(message)] });
  });

  test("a server gets its own call ids back, however odd", async () => {
    const { message } = await stream(server, [piece(0, "functions.f:0", "f", '{}""'), chunk({}, "stop")]);
    const { messages } = await bodyOf(server, { messages: [user("Hi"), message, resultsFor(message)] });
    expect(toolCallsOf(message)[0].arguments).toBe("{}");
    expect(messages[2].tool_call_id).toBe("functions.f:0");
  });

  test("a call that used up the limit is truncated, whatever the finish reason says", async () => {
    const end = { ...chunk({}, "tool_calls"), usage: { prompt_tokens: 5, completion_tokens: 20 } };
    const error = await failureOf(stream(server, [piece(0, "a", "f", ""), end], { maxTokens: 20 }));
    expect(error).toMatchObject({ code: "truncated", usage: { outputTokens: 20 } });
  });

  test("reasoning that only the total counts is output", async () => {
    const end = {
      ...chunk({ content: "Hi" }, "stop"),
      usage: { prompt_tokens: 5, completion_tokens: 2, total_tokens: 50 },
    };
    expect((await stream(server, [end])).usage.outputTokens).toBe(45);
  });

  test.each([1, 3, 100])("<think> tags are thinking, in pieces of %i", async (size) => {
    const pieces = "\n<think>a < b</think>\n\nSee <think>.".match(new RegExp(`.{1,${size}}`, "gs"));
    const { message, heard } = await stream(server, [...pieces.map((content) => chunk({ content })), "[DONE]"]);
    expect(message.content.map(({ text }) => text)).toEqual(["a < b", "See <think>."]);
    expect([heard("thinking"), heard("text")]).toEqual(["a < b", "See <think>."]);
  });

  test("text that only starts like a tag is kept", async () => {
    const { message, heard } = await stream(server, [chunk({ content: " <th" }), chunk({}, "stop")]);
    expect([textOf(message), heard("text")]).toEqual([" <th", " <th"]);
  });

  test("DeepSeek gets its reasoning back, even after the conversation has changed", async () => {
    const options = { model: "deepseek-reasoner" };
    const { message } = await stream(
      server,
      [chunk({ reasoning_content: "Hmm." }), piece(0, "a", "f", A), "[DONE]"],
      {},
      options,
    );
    const { messages } = await bodyOf(server, { messages: [user("Changed"), message, resultsFor(message)] }, options);
    expect(messages[1].reasoning_content).toBe("Hmm.");
  });

  test("errors inside a 200 are errors, streamed or not", async () => {
    server.reply({ json: { error: { code: 402, message: "Insufficient credits" } } });
    expect(await failureOf(ask(server.model()))).toMatchObject({ code: "rate_limit_error", retryable: false });
    const limited = await failureOf(stream(server, [{ error: { code: 429, message: "Slow down" } }]));
    expect(limited).toMatchObject({ code: "rate_limit_error", retryable: true, message: "openai: Slow down" });
  });

  test.each(["This model's maximum context length is 8192", "exceeds the available context size", "prompt too long"])(
    "%j is an overflow",
    async (message) => {
      server.reply({ error: { status: 400, message } });
      expect((await failureOf(ask(server.model()))).code).toBe("context_length_exceeded");
    },
  );
});

describe("Responses", () => {
  const server = servers.openaiResponses;
  const quota = { code: "insufficient_quota", message: "No quota." };

  test.each([
    { type: "error", ...quota },
    { type: "error", error: quota },
    { type: "response.failed", response: { status: "failed", error: quota } },
  ])("an exhausted quota inside a stream is final: %j", async (event) => {
    expect(await failureOf(stream(server, [event]))).toMatchObject({ code: "rate_limit_error", retryable: false });
  });

  test("reasoning without encrypted content is not sent back, nor the ids that depend on it", async () => {
    const output = [
      { type: "reasoning", id: "rs_1", summary: [] },
      { type: "function_call", id: "fc_1", call_id: "a", name: "f", arguments: "" },
    ];
    const { message } = await stream(server, [
      { type: "response.completed", response: { status: "completed", output } },
    ]);
    const { input } = await bodyOf(server, { messages: [user("Hi"), message, resultsFor(message)] });
    expect(input[1]).toEqual({ type: "function_call", call_id: "a", name: "f", arguments: "{}" });
  });
});

describe("Anthropic", () => {
  const server = servers.anthropic;
  const start = (id = "m") => ({ type: "message_start", message: { id, content: [], usage: { input_tokens: 7 } } });
  const block = (content_block, index = 0) => ({ type: "content_block_start", index, content_block });
  const end = (stop_reason, usage) => [
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 3, ...usage } },
    { type: "message_stop" },
  ];
  const hello = block({ type: "text", text: "Hello." }, 1);

  test("unknown events, a repeated start and revised usage are taken in stride", async () => {
    const events = [{ type: "novelty" }, start(), start(), hello, ...end("end_turn", { input_tokens: 9 })];
    const { message, usage } = await stream(server, events);
    expect([textOf(message), usage.inputTokens, usage.outputTokens]).toEqual(["Hello.", 9, 3]);
  });

  test("two spliced responses, or a reply that timed out or broke its schema, are no answer", async () => {
    for (const events of [
      [hello, start("other"), ...end("end_turn")],
      [hello, ...end("server_timeout")],
      [hello, ...end("schema_enforcement_failed")],
    ]) {
      const error = await failureOf(stream(server, [start(), ...events]));
      expect(error).toMatchObject({ code: "provider_error", retryable: true, usage: { inputTokens: 7 } });
    }
  });

  test("a paused turn is resumed, and the provider's own blocks are replayed", async () => {
    const redacted = { type: "redacted_thinking", data: "opaque" };
    const search = { type: "server_tool_use", id: "s", name: "web_search", input: {} };
    server.reply({ events: [start(), block(redacted), block(search, 1), ...end("pause_turn")] });
    server.reply({ events: [start(), hello, ...end("end_turn")] });
    const { message, usage } = await ask(server.model());
    expect(server.requests[1].messages[1]).toEqual({ role: "assistant", content: [redacted, search] });
    expect(usage).toMatchObject({ inputTokens: 14, outputTokens: 6 });
    const { messages } = await bodyOf(server, { messages: [user("Hi"), message, user("More")] });
    expect(messages[1].content).toEqual([redacted, search, hello.content_block]);
  });
});

describe("Gemini", () => {
  const server = servers.gemini;
  const usageMetadata = { promptTokenCount: 7, candidatesTokenCount: 3 };
  const frame = (parts, finishReason, more) => ({
    candidates: [{ content: { parts }, finishReason, ...more }],
    usageMetadata,
  });

  test("a continued turn is one answer that counts both requests", async () => {
    server.reply({ events: [frame([{ text: "One, " }], "CONTINUATION", { continuationToken: "dG9r" })] });
    const { message, usage } = await stream(server, [frame([{ text: "two." }], "STOP")]);
    expect([textOf(message), usage.inputTokens]).toEqual(["One, two.", 14]);
    expect(JSON.stringify(server.requests[1])).toContain("dG9r");
  });

  test("a blocked prompt is a refusal, and a malformed call a transient failure", async () => {
    const blocked = await failureOf(stream(server, [{ promptFeedback: { blockReason: "OTHER" }, usageMetadata }]));
    expect(blocked).toMatchObject({ code: "refusal", usage: { inputTokens: 7 } });
    const malformed = await failureOf(stream(server, [frame(undefined, "MALFORMED_FUNCTION_CALL")]));
    expect(malformed).toMatchObject({ code: "provider_error", retryable: true, usage: { outputTokens: 3 } });
  });

  test("calls without ids get their own, which are not sent back", async () => {
    const call = { functionCall: { name: "f" } };
    const { message } = await stream(server, [frame([call, call], "STOP")]);
    expect(new Set(toolCallsOf(message).map(({ id }) => id)).size).toBe(2);
    const { contents } = await bodyOf(server, { messages: [user("Hi"), message, resultsFor(message, '{"$ref":"#"}')] });
    expect(contents[2].parts[0]).toEqual({ functionResponse: { name: "f", response: { output: '{"$ref":"#"}' } } });
  });
});
