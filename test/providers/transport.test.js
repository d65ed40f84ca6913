// An adapter reads the streams of the client that it makes. The SDK reads those of a user's, or of a traced one.
import Anthropic from "@anthropic-ai/sdk";
import { textOf } from "agentflow";
import { modelConformance } from "agentflow/testing";
import OpenAI from "openai";
import { afterEach, describe, expect, test, vi } from "vitest";
import { adapters } from "../support/providers/index.js";
import { ask, failureOf, once, servers } from "./support.js";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
});

/** Rewrites each response's text, and delivers it in chunks of `size` bytes. */
function reframe(rewrite, size) {
  const realFetch = fetch;
  vi.stubGlobal("fetch", async (...request) => {
    const response = await realFetch(...request);
    const bytes = new TextEncoder().encode(rewrite(await response.text()));
    const count = Math.ceil(bytes.length / size);
    const chunks = Array.from({ length: count }, (_, index) => bytes.slice(index * size, (index + 1) * size));
    return new Response(ReadableStream.from(chunks), response);
  });
}

const framings = {
  "LF line ends": (text) => text,
  "CRLF line ends": (text) => text.replaceAll("\n", "\r\n"),
  "CR line ends": (text) => text.replaceAll("\n", "\r"),
  "a byte order mark": (text) => `\ufeff${text}`,
  "comments, ids and no spaces": (text) => text.replace(/^(data|event): /gm, ": alive\nid: 1\n$1:"),
  "data on several lines": (text) => text.replace(/^data: \{/gm, "data: {\ndata: "),
  "no blank line at the end": (text) => text.trimEnd(),
};

describe.each([
  ["anthropic", Anthropic, Anthropic.Messages],
  ["openaiResponses", OpenAI, OpenAI.Responses],
  ["openaiChat", OpenAI, OpenAI.Chat.Completions],
])("%s", (api, Sdk, Resource) => {
  const server = servers[api];
  const { model, ...connection } = server.options;
  const onDelta = () => {};

  test.each(Object.keys(framings))("reads a stream with %s, wherever it is split", async (framing) => {
    const answer = "Blåbær, \ufeff日本語 and more.";
    for (const size of [1, 7, 100_000]) {
      reframe(framings[framing], size);
      server.reply(answer);
      let heard = "";
      const { message } = await ask(once(server.model()), { onDelta: ({ text }) => (heard += text) });
      expect([textOf(message), heard]).toEqual([answer, answer]);
      vi.unstubAllGlobals();
    }
  });

  test("a stream that ends inside an event is a transient failure", async () => {
    reframe((text) => text.slice(0, text.indexOf("Hel")), 7);
    server.reply("Hello.");
    const error = await failureOf(ask(once(server.model()), { onDelta }));
    expect(error).toMatchObject({ code: "provider_error", retryable: true });
  });

  test("an error event has the SDK's own error as its cause", async () => {
    server.reply({ text: "It is", fault: "error" });
    const error = await failureOf(ask(once(server.model()), { onDelta }));
    expect(error).toMatchObject({ retryable: true, message: expect.stringContaining("Something went wrong.") });
    expect(error.cause).toBeInstanceOf(Sdk.APIError);
  });

  test("a library that has patched the SDK sees every event", async () => {
    const { create } = Resource.prototype;
    const seen = [];
    async function* watched(events) {
      for await (const event of events) yield seen[seen.push(event) - 1];
    }
    vi.spyOn(Resource.prototype, "create").mockImplementation(async function (...request) {
      return watched(await create.apply(this, request));
    });
    server.reply("Hi.");
    expect(textOf((await ask(server.model(), { onDelta })).message)).toBe("Hi.");
    expect(JSON.stringify(seen)).toContain("Hi.");
  });

  describe("with a client of the user's own", () => {
    const backend = () => ({
      model: adapters[api]({ model, client: new Sdk(connection) }),
      reply: server.reply,
      requests: () => server.requests,
    });
    for (const { name, run } of modelConformance(backend)) test(name, run);
  });
});

test("a user's client also takes [DONE] for the end of a chat with no finish reason", async () => {
  const { options, reply } = servers.openaiChat;
  const client = new OpenAI({ apiKey: options.apiKey, baseURL: options.baseURL });
  reply({ events: [{ choices: [{ delta: { content: "Hi." } }] }, "[DONE]"] });
  const { message } = await ask(once(adapters.openaiChat({ model: options.model, client })), { onDelta() {} });
  expect(textOf(message)).toBe("Hi.");
});
