// Outputs as users write them in code, on every provider.
import { Agent } from "agentflow";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { apis } from "../support/providers/index.js";
import { servers } from "./support.js";

const line = z.object({ sku: z.string(), note: z.string().optional() });
const output = z.object({
  order: z.string().optional(),
  size: z.enum(["s", "m"]).default("m"),
  owner: z.string().nullish(),
  lines: z.array(line),
  first: line.optional(),
  action: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("refund"), reason: z.string().optional() }),
    z.object({ kind: z.literal("wait"), reason: z.string().nullable() }),
  ]),
});
const written = { order: null, size: null, owner: null, lines: [{ sku: "a", note: null }], first: null };
const meant = { size: "m", owner: null, lines: [{ sku: "a" }] };

describe.each(apis)("%s", (api) => {
  const server = servers[api];

  test.each([
    [{ kind: "refund", reason: null }, { kind: "refund" }],
    [
      { kind: "wait", reason: null },
      { kind: "wait", reason: null },
    ],
  ])(
    "takes optional properties, and reads null as absent only where it cannot be a value: %j",
    async (said, action) => {
      server.reply(JSON.stringify({ ...written, action: said }));
      const events = [];
      for await (const event of new Agent({ model: server.model(), output }).stream("Go")) events.push(event);
      expect(events.at(-1).result.output).toStrictEqual({ ...meant, action });
      expect(events.findLast(({ type }) => type === "partial_output").output).not.toHaveProperty("order");
    },
  );
});

test("OpenAI is still held to the schema", async () => {
  const server = servers.openaiResponses;
  server.reply('{"sku":null,"note":null}', '{"sku":"a","note":"b"}');
  const result = await new Agent({ model: server.model(), output: line }).run("Go");
  expect(result).toMatchObject({ turns: 2, output: { sku: "a", note: "b" } });
  expect(server.requests[0].text.format).toMatchObject({ strict: true, schema: { required: ["sku", "note"] } });
});
