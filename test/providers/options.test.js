import { inspect } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { Agent, textOf, tool } from "agentflow";
import { retry } from "agentflow/model";
import OpenAI from "openai";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { temporaryFolder } from "../support/project.js";
import { adapters, apis, startProvider } from "../support/providers/index.js";
import { ask, bodyOf, failureOf, lookup, once, servers, user } from "./support.js";

const openai = ({ apiKey, baseURL }) => new OpenAI({ apiKey, baseURL, maxRetries: 5 });
const retryingClients = {
  anthropic: ({ apiKey, baseURL }) => new Anthropic({ apiKey, baseURL, maxRetries: 5 }),
  openaiResponses: openai,
  openaiChat: openai,
  gemini: ({ apiKey, baseURL }) =>
    new GoogleGenAI({ apiKey, httpOptions: { baseUrl: baseURL, retryOptions: { attempts: 5 } } }),
};
const overloaded = { error: { status: 503 } };

describe.each(apis)("%s", (api) => {
  const server = servers[api];

  test("an agent calls a tool and gives a typed answer", async () => {
    server.reply({ calls: [{ name: "double", args: { n: 21 } }] }, '{"result":42}');
    const double = tool({
      name: "double",
      description: "Doubles.",
      input: z.object({ n: z.int() }),
      run: ({ n }) => n * 2,
    });
    const agent = new Agent({ model: server.model(), tools: [double], output: z.object({ result: z.int().min(0) }) });
    const result = await agent.run("Double 21.");
    expect(result).toMatchObject({ output: { result: 42 }, usage: { inputTokens: 20, outputTokens: 10 } });
    expect(JSON.stringify(server.requests[1])).toMatch(/json_schema|responseJsonSchema/);
    expect(JSON.stringify(result.response.raw)).toContain("42");
    expect(JSON.stringify(server.headers)).toContain("test-key");
  });

  test("a transient failure is retried by default, and an explicit retry replaces that", async () => {
    server.reply(overloaded, "Back.");
    expect(textOf((await ask(server.model())).message)).toBe("Back.");
    server.reset();
    server.always(overloaded);
    await failureOf(ask(retry(server.model(), { maxRetries: 3, baseDelayMs: 0 })));
    expect(server.requests).toHaveLength(4);
  });

  test("a client of the user's own is used, and does not retry", async () => {
    const model = once(adapters[api]({ model: server.options.model, client: retryingClients[api](server.options) }));
    server.reply("Hello.", overloaded);
    expect(textOf((await ask(model)).message)).toBe("Hello.");
    expect(await failureOf(ask(model))).toMatchObject({ code: "overloaded_error", status: 503 });
    expect(server.requests).toHaveLength(2);
  });

  test.each([undefined, () => {}])("a stalled response fails, and its connection is closed", async (onDelta) => {
    server.reply({ text: "It is", fault: "stall" });
    const error = await failureOf(ask(once(server.model({ idleTimeoutMs: 100 })), { onDelta }));
    expect(error).toMatchObject({
      code: "provider_error",
      retryable: true,
      message: expect.stringMatching(/idleTimeout/i),
    });
    await vi.waitFor(() => expect(server.openResponses()).toBe(0), 5000);
  });

  test("leaving a stream early closes the connection", async () => {
    server.reply({ text: "It is a long story", fault: "stall" });
    for await (const event of new Agent({ model: server.model() }).stream("Hi")) if (event.type === "text") break;
    await vi.waitFor(() => expect(server.openResponses()).toBe(0), 5000);
  });

  test("no delta follows an abort, even when more have arrived", async () => {
    server.reply("A whole answer in one packet.");
    const controller = new AbortController();
    const onDelta = vi.fn(() => controller.abort());
    expect((await failureOf(ask(server.model(), { signal: controller.signal, onDelta }))).code).toBe("aborted");
    expect(onDelta).toHaveBeenCalledOnce();
  });

  test("a listener's exception is not taken for the provider's", async () => {
    server.reply("Hello.");
    const mistake = new TypeError("connection is undefined");
    const onDelta = () => {
      throw mistake;
    };
    expect(await failureOf(ask(server.model(), { onDelta }))).toBe(mistake);
  });

  test("a server that has gone is a transient failure", async () => {
    const gone = await startProvider(api);
    await gone.close();
    expect(await failureOf(ask(once(gone.model())))).toMatchObject({ code: "provider_error", retryable: true });
  });

  test("params changes one request and no other", async () => {
    const params = (body) => JSON.parse(JSON.stringify(body).replace("Hi", "Hallo"));
    expect(JSON.stringify(await bodyOf(server, {}, { params }))).toContain("Hallo");
    const rename = (body) => {
      const [entry] = body.tools ?? body.config.tools[0].functionDeclarations;
      (entry.function ?? entry).description = "Changed.";
    };
    expect(JSON.stringify(await bodyOf(server, { tools: [lookup] }, { params: rename }))).toContain("Changed.");
    expect(JSON.stringify(await bodyOf(server, { tools: [lookup] }))).not.toContain("Changed.");
  });

  test("without native structured output, the schema is in the system prompt, once", async () => {
    const options = { capabilities: { structuredOutput: false } };
    const output = z.object({ degrees_celsius: z.int() });
    server.reply('Sure:\n```json\n{"degrees_celsius":3}\n```');
    expect((await new Agent({ model: server.model(options), output }).run("Hi")).output).toEqual({
      degrees_celsius: 3,
    });
    await bodyOf(server, { output: { name: "report", description: "", schema: z.toJSONSchema(output) } }, options);
    for (const sent of server.requests.map((body) => JSON.stringify(body))) {
      expect(sent).not.toMatch(/json_schema|responseJsonSchema/);
      expect(sent.match(/JSON Schema.*?degrees_celsius/g)).toHaveLength(1);
    }
  });

  test("a schema that the provider cannot take fails before any request", async () => {
    const schema = { type: "object", properties: { a: { $ref: "other.json" } }, required: ["a"] };
    const error = await failureOf(ask(server.model(), { output: { name: "report", description: "", schema } }));
    expect(error).toMatchObject({ code: "invalid_request_error", message: expect.stringMatching(/"report".*\$ref/) });
    expect(server.requests).toEqual([]);
  });

  test("calls and results that do not pair are refused with their place", async () => {
    const call = { role: "assistant", content: [{ type: "tool_call", id: "a", name: "lookup", arguments: "{}" }] };
    const result = { role: "tool", content: [{ type: "tool_result", id: "a", name: "lookup", content: "" }] };
    await expect(ask(server.model(), { messages: [user("Hi"), call] })).rejects.toThrow('messages[1] has a call, "a"');
    await expect(ask(server.model(), { messages: [result] })).rejects.toThrow('messages[0] has a result for "a"');
  });

  test("a missing key is an authentication error, found before any request", async ({ onTestFinished }) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of Object.keys(process.env))
      if (/^(ANTHROPIC|OPENAI|GEMINI|GOOGLE)_/.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv("ANTHROPIC_CONFIG_DIR", temporaryFolder());
    vi.spyOn(console, "warn").mockImplementation(() => {});
    const error = await failureOf(ask(server.model({ apiKey: undefined })));
    expect(error).toMatchObject({ code: "authentication_error", retryable: false });
    expect(server.requests).toEqual([]);
  });

  test("options that cannot work are refused at once", () => {
    expect(() => server.model({ model: "" })).toThrow(`${api}: model must be the name of a model`);
    expect(() => server.model({ client: {} })).toThrow("give either client, or apiKey and baseURL");
    expect(() => server.model({ idleTimeoutMs: 0 })).toThrow("idleTimeoutMs must be above 0");
  });
});

test.each(["anthropic", "openaiResponses", "gemini"])("%s counts the system prompt and the tools too", async (api) => {
  const count = (more) => servers[api].model().countTokens({ system: [], messages: [user("Hi")], tools: [], ...more });
  const bare = await count({});
  expect(await count({ system: [{ text: "Be brief." }] })).toBeGreaterThan(bare);
  expect(await count({ tools: [lookup] })).toBeGreaterThan(bare);
});

test("Retry-After is read as milliseconds or a date, and x-should-retry is obeyed", async () => {
  const server = servers.openaiChat;
  const failWith = (headers) => {
    server.reply({ error: { status: 429, headers } });
    return failureOf(ask(once(server.model())));
  };
  expect((await failWith({ "retry-after-ms": "250", "retry-after": "9" })).retryAfterMs).toBe(250);
  expect(
    (await failWith({ "retry-after": new Date(Date.now() + 3_600_000).toUTCString() })).retryAfterMs,
  ).toBeGreaterThan(3e6);
  expect((await failWith({ "retry-after": "soon" })).retryAfterMs).toBeUndefined();
  expect((await failWith({ "x-should-retry": "false" })).retryable).toBe(false);
});

test("a truncated reply is kept as it was written, out of the logs", async () => {
  servers.anthropic.reply({ calls: [{ name: "lookup", args: '{"id":"sec' }], stop: "max_tokens" });
  const error = await failureOf(ask(servers.anthropic.model()));
  expect(error.cause.response.message.content[0].arguments).toBe('{"id":"sec');
  expect(inspect(error, { depth: 9 })).not.toContain('"sec');
});
