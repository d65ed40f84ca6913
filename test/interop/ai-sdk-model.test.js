import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { Agent, content, tool } from "agentflow";
import { aiSdkModel } from "agentflow/ai-sdk";
import { modelConformance } from "agentflow/testing";
import { APICallError, simulateReadableStream } from "ai";
import { MockLanguageModelV3, MockLanguageModelV4 } from "ai/test";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ask, once, servers } from "../providers/support.js";
import { gemini } from "../support/providers/gemini.js";

const providers = {
  anthropic: ({ model, apiKey, baseURL }) => createAnthropic({ apiKey, baseURL: `${baseURL}/v1` })(model),
  openaiResponses: ({ model, apiKey, baseURL }) => createOpenAI({ apiKey, baseURL }).responses(model),
  openaiChat: ({ model, apiKey, baseURL }) => createOpenAI({ apiKey, baseURL }).chat(model),
};

describe.each(Object.keys(providers))("the AI SDK's provider for %s", (api) => {
  const server = servers[api];
  const model = () => aiSdkModel(providers[api](server.options));
  // The server wants an id on the item after a reasoning item, and this provider's package does not send one.
  const reply = (next) => server.reply(api === "openaiResponses" ? { ...next, thinking: undefined } : next);
  const backend = () => ({ model: model(), reply, requests: () => server.requests });
  for (const { name, run } of modelConformance(backend)) test(name, run);

  test("runs an agent that thinks, calls a tool and answers with an output", async () => {
    reply({ thinking: "Hm.", calls: [{ name: "sky", args: { city: "Oslo" } }] });
    reply({ text: '{"degrees":3}' });
    const input = z.object({ city: z.string().min(2), day: z.string().optional() });
    const sky = tool({ name: "sky", description: "The sky.", input, run: ({ city }) => `cold in ${city}` });
    const agent = new Agent({ model: model(), tools: [sky], output: z.object({ degrees: z.int().min(-90) }) });
    expect((await agent.run("Oslo?")).output).toEqual({ degrees: 3 });
    expect(JSON.stringify(server.requests[1])).toContain("cold in Oslo");
    expect(server.rejections).toEqual([]);
  });
});

function streamOf(...chunks) {
  const usage = { inputTokens: { total: 3 }, outputTokens: { total: 1 } };
  const finish = { type: "finish", usage, finishReason: { unified: "stop", raw: "stop" } };
  return {
    stream: simulateReadableStream({ chunks: [...chunks, finish], initialDelayInMs: null, chunkDelayInMs: null }),
  };
}

test.each([
  [6, MockLanguageModelV3, "AAAA"],
  [7, MockLanguageModelV4, { type: "data", data: "AAAA" }],
])("a model for AI SDK %i gets its settings, its metadata back, and files in its own form", async (_, Mock, data) => {
  const providerMetadata = { acme: { signature: "s1" } };
  const replies = [
    streamOf({ type: "tool-call", toolCallId: "c1", toolName: "photo", input: "{}", providerMetadata }),
    streamOf({ type: "text-start", id: "t" }, { type: "text-delta", id: "t", delta: "A lamp." }),
  ];
  const mock = new Mock({ doStream: async () => replies.shift() });
  const image = { type: "image", source: { type: "base64", mediaType: "image/png", data: "AAAA" } };
  const photo = tool({ name: "photo", description: "Takes one.", run: () => content("Taken.", image) });
  const result = await new Agent({ model: aiSdkModel(mock, { temperature: 0 }), tools: [photo], maxTokens: 99 }).run(
    "Look.",
  );
  expect(result).toMatchObject({ text: "A lamp.", usage: { inputTokens: 6, outputTokens: 2 } });
  expect(mock.doStreamCalls[1]).toMatchObject({
    temperature: 0,
    maxOutputTokens: 99,
    prompt: [
      { role: "user" },
      { role: "assistant", content: [{ type: "tool-call", providerOptions: providerMetadata }] },
      { role: "tool", content: [{ output: { type: "text", value: "Taken." } }] },
      { role: "user", content: [{ type: "text" }, { type: "file", mediaType: "image/png", data }] },
    ],
  });
});

test.each([
  [{ status: 401 }, { code: "authentication_error", retryable: false }],
  [
    { status: 429, kind: "quota" },
    { code: "rate_limit_error", retryable: false },
  ],
  [
    { status: 429, retryAfterSeconds: 7 },
    { code: "rate_limit_error", retryable: true, retryAfterMs: 7000 },
  ],
])("what Google says only in an error's body is read: %j", async (failure, expected) => {
  const { error } = gemini.error(failure);
  const details = { message: error.message, statusCode: error.code, responseBody: JSON.stringify({ error }, null, 2) };
  const doStream = () => Promise.reject(new APICallError({ url: "", requestBodyValues: {}, ...details }));
  await expect(ask(once(aiSdkModel(new MockLanguageModelV4({ doStream }))))).rejects.toMatchObject(expected);
});

test("what is not a model is refused by name", () => {
  for (const wrong of ["openai/gpt", { specificationVersion: "v2" }, undefined]) {
    expect(() => aiSdkModel(wrong)).toThrow("a provider for AI SDK 6 or 7");
  }
});
