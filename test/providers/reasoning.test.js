import { PGlite } from "@electric-sql/pglite";
import { describe, expect, test } from "vitest";
import { apis } from "../support/providers/index.js";
import { ask, bodyOf, lookup, resultsFor, servers, user } from "./support.js";

const settings = { system: [{ text: "Be brief." }], tools: [lookup] };
const countSignatures = (body) =>
  JSON.stringify(body).match(/(signature|encrypted_content)":"[\w+/]{43}=/gi)?.length ?? 0;

/** Adds a step in which the model thinks and calls a tool. */
async function step(server, messages, request = settings) {
  server.reply({ thinking: `Thought ${messages.length}`, calls: [{ name: "lookup", args: { id: "7", a: 1 } }] });
  const { message } = await ask(server.model(), { ...request, messages, onDelta() {} });
  return [...messages, message, resultsFor(message)];
}

const twoSteps = async (server) => step(server, await step(server, [user("Where is order 7?")]));

describe.each(apis)("%s", (api) => {
  const server = servers[api];
  const replayed = async (request, options) =>
    countSignatures(await bodyOf(server, { ...settings, ...request }, options));

  test("signed reasoning is replayed while nothing before it has changed", async () => {
    const messages = await twoSteps(server);
    expect(await replayed({ messages })).toBe(2);
    expect(await replayed({ messages: [...messages, user("And 8?")], toolChoice: "none" })).toBe(2);
  });

  test("a change to the system prompt, the tools or the model drops all of it", async () => {
    const messages = await twoSteps(server);
    expect(await replayed({ messages, system: [{ text: "Be kind." }] })).toBe(0);
    expect(await replayed({ messages, tools: [{ ...lookup, description: "Finds." }] })).toBe(0);
    expect(await replayed({ messages }, { model: `${server.options.model}-0102` })).toBe(0);
  });

  test("a change to a message drops the reasoning after it", async () => {
    const messages = await twoSteps(server);
    expect(await replayed({ messages: messages.with(2, resultsFor(messages[1], "[cleared]")) })).toBe(1);
    expect(await replayed({ messages: messages.with(0, user("A summary.")) })).toBe(0);
    const [thought, ...rest] = messages[1].content;
    const edited = { role: "assistant", content: [{ ...thought, text: "Edited" }, ...rest] };
    expect(await replayed({ messages: messages.with(1, edited) })).toBe(0);
  });

  test("a message that is changed in place is sent as it now is, without the reasoning after it", async () => {
    const messages = await twoSteps(server);
    expect(await replayed({ messages })).toBe(2);
    messages[2].content[0].content = "[cleared]";
    expect(await replayed({ messages })).toBe(1);
    messages[1].content.find((part) => part.type === "tool_call").arguments = '{"id":"[redacted]"}';
    expect(await replayed({ messages })).toBe(0);
    expect(JSON.stringify(server.requests.at(-1))).toContain("[redacted]");
  });

  test("reasoning made after a change is replayed, and the reasoning from before it is not", async () => {
    const changed = { ...settings, system: [{ text: "Be kind." }] };
    const messages = await step(server, await twoSteps(server), changed);
    expect(await replayed({ ...changed, messages })).toBe(1);
    expect(await replayed({ messages })).toBe(2);
  });

  test("no other provider is sent it, and it is still valid on return", async () => {
    const messages = await twoSteps(server);
    for (const other of apis.filter((name) => name !== api)) {
      const body = await bodyOf(servers[other], { ...settings, messages });
      expect(countSignatures(body)).toBe(0);
      expect(JSON.stringify(body)).not.toContain("Thought");
      expect(await replayed({ messages: await step(servers[other], messages) })).toBe(2);
    }
  });

  test("when the provider refuses its own reasoning, the call is made once more without it", async () => {
    const messages = await twoSteps(server);
    server.reply({
      error: { status: 400, message: "Invalid signature, or the encrypted content cannot be verified." },
    });
    expect(await replayed({ messages })).toBe(0);
    expect(countSignatures(server.requests.at(-2))).toBe(2);
  });
});

test("reasoning survives a round trip through Postgres jsonb, which reorders keys", async () => {
  const db = new PGlite();
  for (const server of Object.values(servers)) {
    const messages = await twoSteps(server);
    const { rows } = await db.query("select $1::text::jsonb as stored", [JSON.stringify(messages)]);
    expect(JSON.stringify(rows[0].stored)).not.toBe(JSON.stringify(messages));
    expect(countSignatures(await bodyOf(server, { ...settings, messages: rows[0].stored }))).toBe(2);
  }
  await db.close();
});

test("Gemini gets the placeholder signature on the first foreign call of a step, and only there", async () => {
  servers.anthropic.reply({ calls: [{ name: "lookup" }, { name: "lookup" }] });
  const { message } = await ask(servers.anthropic.model(), settings);
  const { contents } = await bodyOf(servers.gemini, {
    ...settings,
    messages: [user("Hi"), message, resultsFor(message)],
  });
  expect(contents[1].parts.map((part) => part.thoughtSignature)).toEqual([
    "skip_thought_signature_validator",
    undefined,
  ]);
});

test.each(["anthropic", "gemini"])("%s gets back a signature that came with no text", async (api) => {
  servers[api].reply({ thinking: "", text: "Hello." });
  const { message } = await ask(servers[api].model(), { onDelta() {} });
  expect(countSignatures(await bodyOf(servers[api], { messages: [user("Hi"), message, user("More")] }))).toBe(1);
});

test("one server's two protocols do not read each other's reasoning", async () => {
  const options = { model: "deepseek-reasoner" };
  servers.openaiChat.reply({ thinking: "Hmm.", text: "Hello." });
  const { message } = await ask(servers.openaiChat.model(options));
  const { input } = await bodyOf(servers.openaiResponses, { messages: [user("Hi"), message, user("More")] }, options);
  expect(input.map(({ content }) => content)).toEqual(["Hi", "Hello.", "More"]);
});

test("Responses gets a message's phase back even when its reasoning is dropped", async () => {
  const server = servers.openaiResponses;
  server.reply({ thinking: "Hmm.", text: "Hello." });
  const { message } = await ask(server.model());
  const { input } = await bodyOf(server, { messages: [user("Changed"), message, user("More")] });
  expect(input[1]).toEqual({ role: "assistant", phase: "final_answer", content: "Hello." });
});
