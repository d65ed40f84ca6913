import { Agent, AgentError, cacheable, content, noteMessage, tool, toolSet, userMessage } from "agentflow";
import { scriptedModel } from "agentflow/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { anyTool, calls, contentsOf, failureOf, never, rolesOf, scripted, tick } from "./support.js";

const ping = anyTool("ping", () => "pong");
const image = { type: "image", source: { type: "url", url: "https://example.com/a.png" } };

describe("a run", () => {
  test("calls tools until the model answers, and adds up its usage", async () => {
    const input = z.object({ a: z.number(), b: z.number() });
    const add = tool({ name: "add", description: "Adds.", input, run: ({ a, b }) => ({ sum: a + b }) });
    const usage = { inputTokens: 10, outputTokens: 2 };
    const { agent } = scripted(
      [
        { ...calls(["add", { a: 1, b: 2 }]), usage },
        { text: "3", usage },
      ],
      { tools: [add] },
    );
    const result = await agent.run("1 + 2?");
    expect(result).toMatchObject({ status: "done", text: "3", turns: 2, stopReason: "end_turn", pending: [] });
    expect(result).toMatchObject({ outOfTurns: false, outOfToolCalls: false });
    expect(result.usage).toEqual({ inputTokens: 20, outputTokens: 4, cacheReadTokens: 0, cacheWriteTokens: 0 });
    expect(rolesOf(result.messages)).toEqual(["user", "assistant", "tool", "assistant"]);
    expect(contentsOf(result.messages)).toEqual(['{"sum":3}']);
  });

  test("continues a conversation without changing the list it was given", async () => {
    const { agent } = scripted(["One", "Two"]);
    const messages = Object.freeze((await agent.run("A")).messages);
    const result = await agent.run({ messages, message: [{ type: "text", text: "B" }, image], note: "Be brief." });
    expect(result.messages.slice(0, 4)).toEqual([...messages, userMessage("B", image), noteMessage("Be brief.")]);
  });

  test("opens only a new conversation with the user prompt", async () => {
    const { agent } = scripted(["One", "Two"], { user: ({ input }) => `Ticket ${input.id}` });
    const { messages } = await agent.run({ input: { id: 7 } });
    const result = await agent.run({ input: { id: 7 }, messages, message: "More" });
    const said = result.messages.filter(({ role }) => role === "user").map((message) => message.content);
    expect(said).toEqual(["Ticket 7", "More"]);
  });

  test("composes the system prompt once, with a blank line between parts", async () => {
    let renders = 0;
    const system = ["Be kind.", cacheable("Policy"), () => "", async ({ context }) => `User ${context} ${++renders}`];
    const { agent, model } = scripted([calls("ping"), "Hi"], { system, tools: [ping] });
    await agent.run({ message: "Hi", context: "Ada" });
    const blocks = [{ text: "Be kind." }, { text: "\n\nPolicy", cache: true }, { text: "\n\nUser Ada 1" }];
    expect(model.requests.map((request) => request.system)).toEqual([blocks, blocks]);
  });

  test("leaves the blocks of one computed part exactly as they are", async () => {
    const blocks = [{ text: "a", cache: true }, { text: "b" }];
    const { agent, model } = scripted(["Hi"], { system: () => blocks });
    await agent.run("Hi");
    expect(model.requests[0].system).toEqual(blocks);
  });

  test("passes settings, metadata and context to the model", async () => {
    const { agent, model } = scripted(["Hi"], { maxTokens: 50, thinking: "adaptive", metadata: { a: "1", b: "1" } });
    await agent.run({ message: "Hi", context: 5, metadata: { b: "2" } });
    const expected = { maxTokens: 50, thinking: "adaptive", metadata: { a: "1", b: "2" }, context: 5 };
    expect(model.requests[0]).toMatchObject({ ...expected, onDelta: undefined });
  });

  test("shares an agent with concurrent runs, and a signal too without a warning", async () => {
    const warnings = [];
    const listen = (warning) => warnings.push(warning);
    process.on("warning", listen);
    const who = anyTool("who", async (_, ctx) => (await tick(), ctx.context));
    const { agent } = scripted(({ messages }) => contentsOf(messages)[0] ?? calls("who"), { tools: [who] });
    const { signal } = new AbortController();
    const names = Array.from({ length: 50 }, (_, index) => `user ${index}`);
    const results = await Promise.all(names.map((context) => agent.run({ message: "Who?", context, signal })));
    process.off("warning", listen);
    expect(results.map(({ text }) => text)).toEqual(names);
    expect(warnings).toEqual([]);
  });
});

describe("limits", () => {
  const untilForbidden = ({ toolChoice }) => (toolChoice === "none" ? "Enough" : calls("ping", "ping"));

  test("the tenth turn lists the tools but forbids them", async () => {
    const { agent, model } = scripted(untilForbidden, { tools: [ping] });
    expect(await agent.run("Go")).toMatchObject({ text: "Enough", turns: 10, outOfTurns: true });
    expect(model.requests.at(-1).tools).toHaveLength(1);
  });

  test("calls on the last turn are not run, and fail the run", async () => {
    const { agent } = scripted(() => calls("ping"), { tools: [ping], maxTurns: 2 });
    const error = await failureOf(agent.run("Go"));
    expect(error.code).toBe("max_iterations_exceeded");
    expect(contentsOf(error.messages)).toEqual(["pong", expect.stringContaining("did not run")]);
  });

  test("calls past maxToolCalls are refused, and the model answers without tools", async () => {
    const { agent } = scripted(untilForbidden, { tools: [ping], maxToolCalls: 3 });
    const result = await agent.run("Go");
    expect(result).toMatchObject({ turns: 3, outOfToolCalls: true, outOfTurns: false });
    expect(contentsOf(result.messages)).toEqual(["pong", "pong", "pong", expect.stringContaining("limit")]);
  });

  test("a forced tool choice holds only until a call is made", async () => {
    const { agent, model } = scripted([calls("ping"), "Done"], { tools: [ping], toolChoice: { name: "ping" } });
    await agent.run("Go");
    expect(model.requests.map(({ toolChoice }) => toolChoice)).toEqual([{ name: "ping" }, undefined]);
  });
});

describe("failures", () => {
  test.each([
    ["max_tokens", "truncated"],
    ["refusal", "refusal"],
    ["content_filter", "refusal"],
  ])("a %s stop is a %s error, and its calls never run", async (stopReason, code) => {
    const { agent } = scripted([{ ...calls("ping"), stopReason, usage: { outputTokens: 9 } }], { tools: [ping] });
    const error = await failureOf(agent.run("Go"));
    expect(error).toMatchObject({ code, usage: { outputTokens: 9 } });
    expect(rolesOf(error.messages)).toEqual(["user"]);
  });

  test("a model's error keeps its details and gains the run's messages and usage", async () => {
    const details = { retryable: true, retryAfterMs: 5, status: 429, provider: "p", cause: "why" };
    const thrown = new AgentError("rate_limit_error", "slow down", { ...details, usage: { inputTokens: 1 } });
    const { agent, model } = scripted([{ ...calls("ping"), usage: { inputTokens: 2 } }, thrown], { tools: [ping] });
    const error = await failureOf(agent.run("Go"));
    expect(error).toMatchObject({ ...details, code: "rate_limit_error", usage: { inputTokens: 3 } });
    expect(rolesOf(error.messages)).toEqual(["user", "assistant", "tool"]);
    expect(model.requests).toHaveLength(2);
  });

  test("any other exception becomes an AgentError with it as the cause", async () => {
    const cause = new RangeError("boom");
    const error = await failureOf(scripted([cause]).agent.run("Go"));
    expect(error).toBeInstanceOf(AgentError);
    expect(error).toMatchObject({ code: "unknown_error", cause });
  });

  test("an abort ends a run whose model ignores the signal", async () => {
    const controller = new AbortController();
    const { agent, model } = scripted(() => (controller.abort("bye"), never()));
    const error = await failureOf(agent.run({ message: "Go", signal: controller.signal }));
    expect(error).toMatchObject({ code: "aborted", cause: "bye" });
    expect(model.requests[0].signal.aborted).toBe(true);
  });

  const history = [userMessage("A"), { role: "assistant", content: "B" }];
  const call = { role: "assistant", content: [{ type: "tool_call", id: "1", name: "ping", arguments: "{}" }] };
  const result = { role: "tool", content: [{ type: "tool_result", id: "1", name: "ping", content: "pong" }] };

  test.each([
    [{ message: "C", signal: AbortSignal.abort() }, "aborted"],
    [{}, "nothing for the model to answer"],
    [{ message: " " }, '"message" is empty'],
    [{ message: [image] }, "messages[2] has images"],
    [{ message: "C", decisions: {} }, "needs the paused run"],
    [{ message: "C", messages: [...history, call] }, "messages[2] calls ping"],
    [{ messages: [...history, result] }, "messages[2] has a result with no call"],
    [{ messages: [...history, { role: "human", content: "C" }] }, "messages[2] needs a role"],
  ])("a run that cannot start says why and gives its history back: %#", async (options, message) => {
    const { agent, model } = scripted([], { capabilities: { images: false } });
    const error = await failureOf(agent.run({ messages: history, ...options }));
    expect(error.message).toContain(message);
    expect(error.messages.slice(0, 2)).toEqual(history);
    expect(model.requests).toEqual([]);
  });
});

describe("setting up", () => {
  test.each([
    [{ model: undefined }, "generate method"],
    [{ maxTurns: 0 }, '"maxTurns" must be a whole number'],
    [{ concurrency: NaN }, '"concurrency" must be a whole number'],
    [{ tools: [ping, ping] }, 'two tools are named "ping"'],
    [{ toolChoice: { name: "pong" } }, "not one of its tools"],
    [{ tools: [ping], capabilities: { tools: false } }, "cannot call tools"],
    [{ thinking: "adaptive", capabilities: { thinking: false } }, "thinking"],
    [{ tools: [ping], toolChoice: "required", capabilities: { forcedToolChoice: false } }, "cannot be forced"],
    [{ maxTokens: 9, capabilities: { maxOutputTokens: 8 } }, "at most 8 tokens"],
    [{ preflight: true }, "needs countTokens"],
  ])("a mistake fails in the constructor: %#", (options, message) => {
    expect(() => scripted([], options)).toThrow(message);
  });

  test("in a tool set, a tool replaces an earlier one in its place", () => {
    const [other, newer] = [anyTool("other", never), anyTool("ping", never)];
    expect(toolSet([ping, other], newer)).toEqual([newer, other]);
  });

  test("tokens are counted on the request that would be sent, and preflight holds back one too large", async () => {
    const scriptedPart = scriptedModel([calls("ping")], { capabilities: { maxContextTokens: 4 } });
    const countTokens = async ({ system, messages, tools }) => system.length + messages.length + tools.length;
    const agent = new Agent({ model: { ...scriptedPart, countTokens }, system: "S", tools: [ping], preflight: true });
    expect(await agent.countTokens("Hi")).toBe(3);
    expect((await failureOf(agent.run("Hi"))).code).toBe("context_length_exceeded");
    expect(scriptedPart.requests).toHaveLength(1);
  });

  test("media in a result reaches a model that reads it, and is an error result for one that cannot", async () => {
    const tools = [anyTool("photo", () => content("Here", image))];
    const resultWith = async (capabilities) =>
      contentsOf((await scripted([calls("photo"), "Ok"], { tools, capabilities }).agent.run("Go")).messages)[0];
    expect(await resultWith({})).toEqual([{ type: "text", text: "Here" }, image]);
    expect(await resultWith({ images: false })).toContain("cannot read");
  });
});
