import { retry } from "agentflow/model";
import { afterAll, afterEach, expect } from "vitest";
import { apis, startProvider } from "../support/providers/index.js";

/** A server for each API. They are reset after each test, which fails if one of them refused a request. */
export const servers = Object.fromEntries(await Promise.all(apis.map(async (api) => [api, await startProvider(api)])));
export const everyServer = Object.values(servers);

afterAll(() => Promise.all(everyServer.map((server) => server.close())));
afterEach(() => {
  const rejections = everyServer.flatMap((server) => server.rejections);
  for (const server of everyServer) server.reset();
  expect(rejections).toEqual([]);
});

export const user = (content) => ({ role: "user", content });
export const once = (model) => retry(model, { maxRetries: 0 });

export const lookup = {
  name: "lookup",
  description: "Finds an order.",
  schema: { type: "object", properties: { id: { type: "string" } }, additionalProperties: false },
};

export function ask(model, request = {}) {
  return model.generate({ system: [], messages: [user("Hi")], tools: [], ...request });
}

export function failureOf(promise) {
  return promise.then(
    () => expect.unreachable("the call should have failed"),
    (error) => error,
  );
}

/** The body that a request becomes. */
export async function bodyOf(server, request, options) {
  server.reply("Fine.");
  await ask(server.model(options), request);
  return server.requests.at(-1);
}

export function resultsFor(message, content = "Found.") {
  const calls = message.content.filter((part) => part.type === "tool_call");
  return { role: "tool", content: calls.map(({ id, name }) => ({ type: "tool_result", id, name, content })) };
}
