import { Agent, assistantMessage, defineOutput } from "agentflow";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { collect, failureOf, scripted } from "./support.js";

const output = z.object({ kind: z.enum(["refund", "refund_later"]), note: z.string().nullish() });
const json = '{"kind":"refund","note":"a } \\" {"}';
const anything = z.looseObject({});

describe("an answer", () => {
  test.each([
    json,
    `\uFEFF${json}\r\n`,
    `\`\`\`json\n${json}\n\`\`\``,
    `Here is the {triage} you asked for:\n\n${json}\nHope it's "useful"!`,
  ])("is accepted as %j", async (text) => {
    const result = await scripted([text], { output }).agent.run("Go");
    expect(result).toMatchObject({ text, output: JSON.parse(json), turns: 1 });
  });

  test.each([
    ["", "expected a JSON object"],
    ["No idea.", "expected a JSON object"],
    ['{"inner":{"kind":"refund"},"more":', "cut off"],
    ['For example {"a":1}. Mine: ```json\n{"a":', "cut off"],
    ['[{"a":1},', "got an array"],
    ['{"a":1} or {"a":2}', "several"],
    ['{"a":{"b":1},}', "not valid JSON"],
  ])("is rejected as %j, even when any object would do", async (text, reason) => {
    const error = await failureOf(scripted([text], { output: anything, maxTurns: 1 }).agent.run("Go"));
    expect(error).toMatchObject({ code: "max_iterations_exceeded", message: expect.stringContaining(reason) });
    expect(error.messages.at(-1).role).toBe("user");
  });

  test("goes back to the model with the schema's problem, and then with check's", async () => {
    const check = async ({ note }, { context }) => (note ? undefined : `${context} needs a note`);
    const { agent, model } = scripted([{ output: { kind: "x" } }, { output: { kind: "refund" } }, json], {
      output,
      check,
    });
    expect((await agent.run({ message: "Go", context: "Ada" })).output).toEqual(JSON.parse(json));
    expect(model.requests[1].messages.at(-1).content).toContain("kind: ");
    expect(model.requests[2].messages.at(-1).content).toContain("Ada needs a note");
  });

  test("is checked as text when the agent has no output", async () => {
    const { agent } = scripted(["Far too long", "Ok"], { check: (text) => (text.length > 5 ? "shorter" : null) });
    expect((await agent.run("Go")).text).toBe("Ok");
  });
});

describe("the schema", () => {
  test("of a declared output reaches the model under its own name", async () => {
    const described = { name: "triage", description: "Sorts.", schema: { type: "object" } };
    const { agent, model } = scripted(["{}"], {
      output: defineOutput({ ...described, guard: () => true, fields: "" }),
    });
    await agent.run("Go");
    expect(model.requests[0].output).toEqual(described);
  });

  test("goes in the system prompt for a model without structured output", async () => {
    const { agent, model } = scripted([json], { output, system: "Sort.", capabilities: { structuredOutput: false } });
    await agent.run("Go");
    expect(model.requests[0].output).toBeUndefined();
    expect(model.requests[0].system[1].text).toContain('"refund_later"');
  });

  test("may have any root, even a recursive one", async () => {
    const nested = z.array(z.lazy(() => nested));
    const { agent, model } = scripted([{ output: { value: [[], [[]]] } }], { output: nested });
    const events = await collect(agent.stream("Go"));
    expect(events.at(-1).result.output).toEqual([[], [[]]]);
    expect(events.findLast(({ type }) => type === "partial_output").output).toEqual([[], [[]]]);
    const { properties, $defs } = model.requests[0].output.schema;
    expect([properties.value, $defs.__root.items]).toEqual([{ $ref: "#/$defs/__root" }, { $ref: "#/$defs/__root" }]);
  });

  test("is given apart for a validator that cannot describe itself", async () => {
    const counting = { "~standard": { version: 1, vendor: "test", validate: async ({ n }) => ({ value: n + 1 }) } };
    expect(() => scripted([], { output: counting })).toThrow("outputSchema");
    const { agent } = scripted(['{"n":1}'], { output: counting, outputSchema: { type: "object" } });
    expect((await agent.run("Go")).output).toBe(2);
  });
});

describe("partial outputs", () => {
  async function partialsOf(pieces, schema = anything) {
    async function generate({ onDelta }) {
      for (const text of pieces) onDelta({ type: "text", text });
      return { message: assistantMessage(pieces.join("")) };
    }
    const partials = [];
    const onEvent = (event) => event.type === "partial_output" && partials.push(event.output);
    const agent = new Agent({ model: { generate }, output: schema, maxTurns: 1, onEvent });
    await collect(agent.stream("Go")).catch((error) => expect(error.code).toBe("max_iterations_exceeded"));
    return partials;
  }

  function isPartOf(part, whole) {
    if (typeof part === "string") return whole.startsWith(part) && part.isWellFormed();
    if (typeof part !== "object" || part === null) return part === whole;
    return Object.entries(part).every(([key, value]) => isPartOf(value, whole[key]));
  }

  test("grow text as it arrives, but never show half an enum or half a number", async () => {
    const pieces = ['Sure {ok}: {"kind":"ref', "und", '_later","note":"He', 'llo","n":1', "2}"];
    const start = { kind: "refund_later", note: "Hello" };
    expect(await partialsOf(pieces, output)).toEqual([{ ...start, note: "He" }, start, { ...start, n: 12 }]);
  });

  test("start again after an event that says the answer was rejected", async () => {
    const events = await collect(
      scripted([{ output: { note: "first" } }, { output: { kind: "refund" } }], { output }).agent.stream("Go"),
    );
    expect(events.filter(({ type }) => type === "partial_output" || type === "answer_rejected")).toEqual([
      { type: "partial_output", output: { note: "first" } },
      { type: "answer_rejected", reason: expect.stringContaining("kind: ") },
      { type: "partial_output", output: { kind: "refund" } },
    ]);
  });

  test("are each a part of the answer, and end as all of it, wherever the text is split", async () => {
    const values = fc.jsonValue({ stringUnit: "binary", maxDepth: 4 });
    const property = fc.asyncProperty(
      values,
      fc.integer({ min: 1, max: 9 }),
      fc.boolean(),
      async (value, size, isEscaped) => {
        const pretty = JSON.stringify({ value }, null, size % 2);
        const escape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
        const text = isEscaped ? pretty.replace(/[\u0080-\uFFFF]/g, escape) : pretty;
        const partials = await partialsOf(text.match(new RegExp(`[^]{1,${size}}`, "g")));
        expect(partials.at(-1)).toEqual(JSON.parse(text));
        expect(partials.every((partial) => isPartOf(partial, JSON.parse(text)))).toBe(true);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 300 });
  });

  test("survive any text, and keep __proto__ from setting a prototype", async () => {
    const piece = fc.constantFrom(...'{}[]":, \\u1e-', '"a":', '{"__proto__":', "true", "\uD83D", "[".repeat(200));
    const property = fc.asyncProperty(fc.array(piece, { maxLength: 40, size: "max" }), async (pieces) => {
      for (const partial of await partialsOf(pieces)) expect(Object.getPrototypeOf(partial)).toBe(Object.prototype);
    });
    await fc.assert(property, { seed: 7, numRuns: 500, examples: [[['{"__proto__":', '{"a":', "1}", "}"]]] });
  });

  test("copy a long list a number of times that is linear in its length", async () => {
    const pieces = ['{"list":[', ...Array(20_000).fill("1,"), "1]}"];
    const copied = (await partialsOf(pieces)).reduce((sum, { list }) => sum + list.length, 0);
    expect(copied).toBeGreaterThan(20_000);
    expect(copied).toBeLessThan(40 * pieces.join("").length);
  });
});
