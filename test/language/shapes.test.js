import { ArgsError, SchemaError } from "agentflow/tool";
import { beforeAll, describe, expect, test } from "vitest";
import { moduleOf } from "../support/language.js";

const source = String.raw`
.type address
.field city
.field zip? Postal code.

.type card
.field last4 string(/^\d{4}$/)

.type transfer
.field iban

A bank transfer.

.type comment
.field text
.field replies []type(comment)

.tool ship
.param order_id Which order.
.param speed enum(slow, "next day", air: "By plane") How fast.
.param lines[].sku
.param lines[].count int(1..99)
.param note? For the courier.
.param floor int?
.param window.from? string(date)
.param to? type(address)
.param tries int = 3

Ships an order.

  Mind the */ and @internal.

.tool small
.maxbytes 20
.param q? any

.tool pay
.param by oneof(card, transfer)

.tool post
.param root type(comment)

.output review
.field ok bool Whether it passes.
.field score? float(0..1)
.field mood? enum(glad, sad: Not glad)
.field tags [2..5]string(..20)
.field from.name Who wrote it.
.field at type(address)

.output thread
.field root type(comment)
`;

let generated;
beforeAll(async () => (generated = await moduleOf(source)));

const order = { order_id: "a", speed: "slow", lines: [{ sku: "x", count: 1 }] };

function problemOf(decode) {
  try {
    decode();
  } catch (error) {
    expect(error).toBeInstanceOf(ArgsError);
    return error.message;
  }
  return expect.unreachable();
}

describe("a tool", () => {
  test("has its description, schema and enum values", () => {
    const { shipTool, shipSpeedValues } = generated;
    expect(shipTool.description).toBe("Ships an order.\n\n  Mind the */ and @internal.");
    expect(shipSpeedValues).toEqual(["slow", "next day", "air"]);
    expect(shipTool.schema.required).toEqual(["order_id", "speed", "lines"]);
    expect(shipTool.schema.properties).toMatchObject({
      speed: { type: "string", enum: shipSpeedValues, description: "How fast.\nair: By plane" },
      lines: {
        type: "array",
        items: { required: ["sku", "count"], properties: { count: { minimum: 1, maximum: 99 } } },
      },
      window: { type: "object", required: [], properties: { from: { format: "date" } } },
      tries: { type: "integer", default: 3 },
    });
  });

  test("is listed in each provider's form, and always says whether it is strict", () => {
    const { shipTool, payTool } = generated;
    const { name, description, schema } = shipTool;
    expect(shipTool.openai()).toEqual({
      type: "function",
      function: { name, description, parameters: schema, strict: false },
    });
    expect(shipTool.anthropic()).toEqual({ name, description, input_schema: schema });
    expect(shipTool.gemini()).toEqual({ name, description, parametersJsonSchema: schema });
    expect(payTool.openai().function.strict).toBe(true);
  });

  test("reads null as absent and fills in defaults, leaving the given value alone", () => {
    const given = Object.freeze({ ...order, note: null, to: Object.freeze({ city: "Oslo", zip: null }) });
    expect(generated.shipTool.parse(given)).toStrictEqual({ ...order, to: { city: "Oslo" }, tries: 3 });
  });

  test("reads blank text as no arguments, and refuses cut-off text", () => {
    expect(generated.smallTool.decode(" ")).toEqual({});
    expect(problemOf(() => generated.smallTool.decode('{"q":'))).toMatch(/^small: invalid arguments: not valid JSON/);
  });

  test("reports every problem at once, each with its path", () => {
    const text =
      '{"order_id":null,"speed":"meh","lines":[{"sku":"x","count":1},{"count":1.5}],"floor":9007199254740993,"__proto__":1}';
    expect(problemOf(() => generated.shipTool.decode(text)).split("; ")).toEqual([
      "ship: invalid arguments: order_id: required, so it cannot be null",
      'speed: "meh" is not one of slow, "next day", air',
      "lines[1].sku: required, but missing",
      "lines[1].count: expected an integer, got 1.5",
      "floor: 9007199254740992 is too large to be exact",
      "__proto__: unknown property (known: order_id, speed, lines, note, floor, window, to, tries)",
    ]);
  });

  test("caps the problems it lists", () => {
    const message = problemOf(() => generated.shipTool.parse({ ...order, lines: Array(5000).fill(0) }));
    expect(message.split("; ")).toHaveLength(21);
    expect(message).toMatch(/and more problems$/);
  });

  test("counts .maxbytes in bytes, and caps at 64 KiB without it", () => {
    expect(generated.smallTool.decode('{"q":"éééééé"}')).toEqual({ q: "éééééé" });
    expect(problemOf(() => generated.smallTool.decode('{"q":"ééééééé"}'))).toContain("the limit is 20 bytes");
    const wide = JSON.stringify({ note: "語".repeat(22_000) });
    expect(problemOf(() => generated.shipTool.decode(wide))).toContain("65536 bytes");
    expect(problemOf(() => generated.shipTool.decode(JSON.stringify({ note: "x".repeat(65_536) })))).toContain(
      "65536 bytes",
    );
  });

  test("explains only the variant that a union's tag names", () => {
    const problem = (by) => problemOf(() => generated.payTool.parse({ by })).replace("pay: invalid arguments: ", "");
    expect(problem({ type: "card", last4: "12" })).toBe('by.last4: "12" does not match /^\\d{4}$/');
    expect(problem({ type: "cash" })).toBe('by.type: "cash" is not one of card, transfer');
    expect(problem({ iban: "x" })).toBe("by.type: missing; must be one of card, transfer");
  });

  test("decodes recursive types, and refuses a value nested past the limit", () => {
    const nest = (depth) =>
      Array.from({ length: depth }).reduce((root) => ({ text: "", replies: [root] }), { text: "", replies: [] });
    expect(generated.postTool.parse({ root: nest(60) })).toEqual({ root: nest(60) });
    expect(problemOf(() => generated.postTool.parse({ root: nest(50_000) }))).toContain(
      "nested more than 128 levels deep",
    );
  });

  test("is a Standard Schema and a Standard JSON Schema", () => {
    const standard = generated.shipTool.input["~standard"];
    expect(standard.validate(order)).toEqual({ value: { ...order, tries: 3 } });
    expect(standard.validate({ ...order, lines: [{ sku: 1, count: 1 }] }).issues[0].path).toEqual(["lines", 0, "sku"]);
    expect(standard.jsonSchema.input({ target: "draft-07" })).toEqual(generated.shipTool.schema);
  });
});

describe("an output", () => {
  const answer = {
    ok: true,
    score: null,
    mood: null,
    tags: ["a", "b"],
    from: { name: "n" },
    at: { city: "c", zip: null },
  };

  test("requires every field, and lets optional ones be null", () => {
    expect(generated.reviewSchema.decode(JSON.stringify(answer))).toEqual(answer);
    expect(problemOf(() => generated.reviewSchema.parse({ ...answer, at: { city: "c" } }))).toBe(
      "review: invalid answer: at.zip: required, but missing",
    );
  });

  test("describes its fields for a prompt", () => {
    expect(generated.reviewSchema.fields.split("\n")).toEqual([
      '- "ok" (true or false): Whether it passes.',
      '- "score" (number, 0 to 1, or null)',
      '- "mood" (one of "glad", "sad", or null)',
      '  - "sad": Not glad',
      '- "tags" (list, 2 to 5 items, each string, at most 20 characters)',
      '- "from" (object)',
      '  - "name" (string): Who wrote it.',
      '- "at" (address object)',
      '  - "city" (string)',
      '  - "zip" (string, or null): Postal code.',
    ]);
  });

  test("moves what a provider's strict mode lacks into the description, and still enforces it", () => {
    const { reviewSchema } = generated;
    expect(reviewSchema.openai()).toMatchObject({ type: "json_schema", json_schema: { name: "review", strict: true } });
    expect(reviewSchema.openai().json_schema.schema.properties.tags).toEqual({
      type: "array",
      minItems: 2,
      maxItems: 5,
      items: { type: "string", description: "(maxLength: 20)" },
    });
    expect(reviewSchema.anthropic().schema.properties.score).toEqual({
      type: ["number", "null"],
      description: "(minimum: 0, maximum: 1)",
    });
    expect(reviewSchema.gemini().responseJsonSchema.properties.score).toMatchObject({ minimum: 0, maximum: 1 });
    expect(problemOf(() => reviewSchema.parse({ ...answer, score: 2 }))).toContain("score: must be at most 1, got 2");
  });

  test("fails with the reason for a provider that cannot take it", () => {
    const { threadSchema } = generated;
    expect(threadSchema.openai().json_schema.schema.$defs.Comment.properties.replies.items).toEqual({
      $ref: "#/$defs/Comment",
    });
    expect(() => threadSchema.anthropic()).toThrow(SchemaError);
    expect(() => threadSchema.anthropic()).toThrow(
      'anthropic cannot take the schema of "thread" as structured output: it is recursive',
    );
    expect(() => threadSchema.gemini()).toThrow("recursive through a required property");
  });
});

test("types that use each other many times do not multiply", async () => {
  const types = Array.from(
    { length: 40 },
    (_, n) => `.type t${n}\n.field a type(t${n + 1})\n.field b type(t${n + 1})\n`,
  );
  const { wideSchema } = await moduleOf(`${types.join("")}.type t40\n.field end\n.output wide\n.field root type(t0)`);
  expect(Object.keys(wideSchema.schema.$defs)).toHaveLength(41);
  expect(wideSchema.fields.split("\n")).toHaveLength(82);
});
