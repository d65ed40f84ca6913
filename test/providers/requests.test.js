import { describe, expect, test } from "vitest";
import { apis } from "../support/providers/index.js";
import { ask, bodyOf, lookup, servers, user } from "./support.js";

const base64 = (mediaType, text) => ({ type: "base64", mediaType, data: Buffer.from(text).toString("base64") });
const pdf = { type: "document", title: "Invoice", source: base64("application/pdf", "%PDF-1.7") };
const csv = { type: "document", source: base64("text/csv", "café,3") };
const photo = { type: "image", source: { type: "url", url: "https://example.com/a.png" } };

describe("thinking becomes the nearest setting that the model takes", () => {
  const settingOf = {
    anthropic: (body) => [body.thinking?.type, body.thinking?.budget_tokens ?? body.output_config?.effort],
    openaiResponses: (body) => [body.reasoning?.effort, body.reasoning?.summary],
    openaiChat: (body) => [body.reasoning_effort],
    gemini: ({ generationConfig: { thinkingConfig: config } }) => [config.thinkingLevel ?? config.thinkingBudget],
  };
  test.each([
    ["anthropic", "claude-opus-5-6", "off", [undefined, "low"]],
    ["anthropic", "claude-opus-4-8", "off", ["disabled", undefined]],
    ["anthropic", "claude-opus-5-6", { effort: "high" }, ["adaptive", "high"]],
    ["anthropic", "claude-sonnet-5", { budgetTokens: 2000 }, ["adaptive", undefined]],
    ["anthropic", "claude-haiku-4-5-20251001", { budgetTokens: 30_000 }, ["enabled", 30_000]],
    ["anthropic", "claude-haiku-4-5", { budgetTokens: 10 }, ["enabled", 1024]],
    ["anthropic", "claude-haiku-4-5", "adaptive", ["enabled", 8192]],
    ["openaiResponses", "gpt-6.2-sol", "off", ["low", undefined]],
    ["openaiResponses", "gpt-6.1-terra", "off", ["none", undefined]],
    ["openaiResponses", "gpt-6.2-sol", { effort: "high" }, ["high", "auto"]],
    ["openaiChat", "gpt-4.1", "off", [undefined]],
    ["openaiChat", "qwen3", { effort: "low" }, ["low"]],
    ["gemini", "gemini-4-neon", "off", ["LOW"]],
    ["gemini", "gemini-4-neon", { budgetTokens: 2000 }, [undefined]],
    ["gemini", "gemini-4-neon", { effort: "medium" }, ["MEDIUM"]],
    ["gemini", "gemini-2.5-flash", "off", [0]],
    ["gemini", "gemini-2.5-pro", { budgetTokens: 2000 }, [2000]],
  ])("%s, %s, %j", async (api, model, thinking, expected) => {
    expect(settingOf[api](await bodyOf(servers[api], { thinking }, { model }))).toEqual(expected);
  });
});

test.each([
  [
    "anthropic",
    "claude-haiku-5-5",
    { max_tokens: 5, tool_choice: { type: "tool", name: "lookup" }, metadata: { user_id: "u1" } },
  ],
  [
    "openaiResponses",
    "gpt-6.2-sol",
    { max_output_tokens: 16, tool_choice: { name: "lookup" }, metadata: { user_id: "u1" } },
  ],
  ["openaiChat", "gpt-5.6-terra", { max_completion_tokens: 5, safety_identifier: "u1", reasoning_effort: "none" }],
  [
    "openaiChat",
    "llama4",
    { max_tokens: 5, tool_choice: { function: { name: "lookup" } }, tools: [{ function: { strict: false } }] },
  ],
  [
    "gemini",
    "gemini-4-neon",
    {
      generationConfig: { maxOutputTokens: 5 },
      toolConfig: { functionCallingConfig: { mode: "ANY", allowedFunctionNames: ["lookup"] } },
    },
  ],
])("%s sends %s the token limit, tool choice and metadata", async (api, model, expected) => {
  const request = { tools: [lookup], toolChoice: { name: "lookup" }, maxTokens: 5, metadata: { user_id: "u1" } };
  expect(await bodyOf(servers[api], request, { model })).toMatchObject(expected);
});

test.each(apis)("%s sends images and documents", async (api) => {
  const dataUrl = { type: "image", source: { type: "url", url: "data:image/png;base64,iVBORw0K" } };
  const sent = JSON.stringify(await bodyOf(servers[api], { messages: [user([photo, dataUrl, pdf, csv])] }));
  for (const text of [photo.source.url, "iVBORw0K", pdf.source.data]) expect(sent).toContain(text);
  expect(sent).toContain(api === "gemini" ? csv.source.data : "café,3");
});

test("media that a model cannot read is an error in a new message, and a mention in history", async () => {
  const server = servers.openaiChat;
  const linked = user([{ type: "document", source: { type: "url", url: "https://example.com/a.pdf" } }]);
  await expect(ask(server.model(), { messages: [linked] })).rejects.toThrow(
    "messages[0] has an attached document (given by URL) that gpt-5.6-terra cannot read",
  );
  const { messages } = await bodyOf(server, {
    messages: [linked, { role: "assistant", content: "Read." }, user("More")],
  });
  expect(messages[0].content).toContain("is left out");
});

test("a text document that is not base64 is refused, with the cause", async () => {
  const messages = [user([{ type: "document", source: { ...csv.source, data: "café,3" } }])];
  await expect(ask(servers.anthropic.model(), { messages })).rejects.toThrow(
    "an attached document's data is not base64",
  );
});

describe("anthropic", () => {
  const server = servers.anthropic;

  test("has a default model and token limit, streams and caches", async () => {
    expect(await bodyOf(server, { system: [{ text: "Be brief." }] }, { model: undefined })).toMatchObject({
      model: "claude-opus-5-5",
      max_tokens: 16_000,
      stream: true,
      cache_control: { type: "ephemeral" },
      system: [{ cache_control: { type: "ephemeral" } }],
    });
    const uncached = await bodyOf(
      server,
      { system: [{ text: "Hi", cache: true }] },
      { capabilities: { promptCaching: false } },
    );
    expect(JSON.stringify(uncached)).not.toContain("cache_control");
  });

  test("keeps the system prompt's text whole, with its last three breakpoints", async () => {
    const system = [..."a\nbcde"].map((text) => ({ text, cache: true })).concat({ text: "f" });
    const body = await bodyOf(server, { system });
    expect(body.system.map((block) => block.text + (block.cache_control ? "|" : "")).join("")).toBe("a\nbc|d|e|f");
  });

  test("sends a note in the system role only to a model that has one", async () => {
    const messages = [{ role: "system", content: "Be kind." }, user("Hi")];
    const rolesFor = async (model) => (await bodyOf(server, { messages }, { model })).messages.map(({ role }) => role);
    expect(await rolesFor("claude-opus-5-6")).toEqual(["user", "system"]);
    expect(await rolesFor("claude-haiku-4-5")).toEqual(["user"]);
  });

  test("fits a thinking budget to the token limit, and leaves it out of a forced call", async () => {
    const send = (request) =>
      bodyOf(server, { thinking: { budgetTokens: 9000 }, ...request }, { model: "claude-haiku-4-5" });
    expect((await send({ maxTokens: 4000 })).thinking.budget_tokens).toBe(2000);
    expect((await send({ tools: [lookup], toolChoice: "required" })).thinking).toBeUndefined();
    await expect(send({ maxTokens: 500 })).rejects.toThrow("needs maxTokens above 1024");
  });

  test("refuses, with the reason, what the API would refuse", async () => {
    const either = { ...lookup, schema: { type: "object", anyOf: [{ required: ["a"] }, { required: ["b"] }] } };
    const tree = { ...lookup, schema: { type: "object", properties: { child: { $ref: "#" } } } };
    await expect(ask(server.model(), { tools: [either] })).rejects.toThrow('tool "lookup": it has anyOf at its root');
    await expect(ask(server.model(), { output: tree })).rejects.toThrow("it is recursive");
    await expect(ask(server.model(), { tools: [lookup], toolChoice: "required" })).rejects.toThrow("cannot be forced");
    expect(server.requests).toEqual([]);
  });
});
