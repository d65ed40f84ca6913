// A second opinion: a mock of the four APIs that was written by others.
import { LLMock } from "@copilotkit/aimock";
import { Agent, tool } from "agentflow";
import { afterAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { adapters, apis, modelNames } from "../support/providers/index.js";

const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 5 });
mock.on({ toolResultContains: "Sunny in Paris" }, { content: "Take sunglasses." });
mock.onMessage("weather", { toolCalls: [{ name: "get_weather", arguments: '{"city":"Paris"}' }] });
mock.onMessage("temperature", { content: '{"degrees":21}' });
mock.onMessage("forbidden", { error: { message: "Not for you." }, status: 403 });
await mock.start();
afterAll(() => mock.stop());

const getWeather = tool({
  name: "get_weather",
  description: "Tells the weather.",
  input: z.object({ city: z.string() }),
  run: ({ city }) => `Sunny in ${city}`,
});

describe.each(apis)("%s", (api) => {
  const baseURL = api.startsWith("openai") ? `${mock.url}/v1` : mock.url;
  const model = adapters[api]({ model: modelNames[api], apiKey: "test-key", baseURL });
  const agent = new Agent({ model, system: "Be brief.", tools: [getWeather] });

  test("completes a tool call", async () => {
    expect(await agent.run("How is the weather?")).toMatchObject({ text: "Take sunglasses.", turns: 2 });
  });

  test("streams a tool call and its answer", async () => {
    const heard = { text: [], tool_call_delta: [] };
    for await (const event of agent.stream("How is the weather?")) heard[event.type]?.push(event.text);
    expect(heard.tool_call_delta.join("")).toBe('{"city":"Paris"}');
    expect(heard.text).toEqual(["Take ", "sungl", "asses", "."]);
  });

  test("gives structured output", async () => {
    const typed = new Agent({ model, output: z.object({ degrees: z.number() }) });
    expect((await typed.run("What is the temperature?")).output).toEqual({ degrees: 21 });
  });

  test("maps an error", async () => {
    await expect(agent.run("Something forbidden")).rejects.toMatchObject({ code: "permission_error", status: 403 });
  });
});
