// Generated decoders beside JSON.parse alone and the fastest validators. All of them refuse unknown keys.
import Ajv from "ajv";
import { type } from "arktype";
import * as z from "zod";
import { compare, rotating, target } from "./harness.js";
import { load } from "./project.js";

const { bookTool, importTool } = await load(`
.tool book
.param guest
.param room enum(single, double, suite)
.param nights int
.param rate float
.param breakfast bool
.param note?

.tool import
.param source
.param rows[].sku
.param rows[].title
.param rows[].count int
.param rows[].price float
.param rows[].tags []string
.param rows[].active? bool
`);

const strict = (fields) => type({ "+": "reject", ...fields });
const row = (n) => ({
  sku: `SKU-${n}`,
  title: `Item number ${n} of the catalogue`,
  count: n,
  price: n / 8,
  tags: ["new", "sale"],
  active: n % 3 ? undefined : true,
});
const cases = [
  {
    tool: bookTool,
    valueOf: (n) => ({
      guest: `Grace Hopper ${n}`,
      room: ["single", "double", "suite"][n % 3],
      nights: n + 1,
      rate: 129.5 + n,
      breakfast: n % 2 === 0,
      note: n % 4 === 3 ? undefined : "Late arrival",
    }),
    ark: strict({
      guest: "string",
      room: "'single'|'double'|'suite'",
      nights: "number.integer",
      rate: "number",
      breakfast: "boolean",
      "note?": "string",
    }),
    zod: z.strictObject({
      guest: z.string(),
      room: z.enum(["single", "double", "suite"]),
      nights: z.int(),
      rate: z.number(),
      breakfast: z.boolean(),
      note: z.string().optional(),
    }),
  },
  {
    tool: importTool,
    valueOf: (n) => ({ source: "warehouse", rows: Array.from({ length: 200 }, (_, index) => row(n + index)) }),
    ark: strict({
      source: "string",
      rows: strict({
        sku: "string",
        title: "string",
        count: "number.integer",
        price: "number",
        tags: "string[]",
        "active?": "boolean",
      }).array(),
    }),
    zod: z.strictObject({
      source: z.string(),
      rows: z.array(
        z.strictObject({
          sku: z.string(),
          title: z.string(),
          count: z.int(),
          price: z.number(),
          tags: z.array(z.string()),
          active: z.boolean().optional(),
        }),
      ),
    }),
  },
];

function over(inputs, work) {
  const next = rotating(inputs);
  return () => work(next());
}

for (const { tool, valueOf, ark, zod } of cases) {
  const texts = Array.from({ length: 8 }, (_, n) => JSON.stringify(valueOf(n)));
  const values = texts.map((text) => JSON.parse(text));
  const ajv = new Ajv().compile(tool.schema);
  const compiledZod = z.compile(zod);
  const checked = (data) => (ajv(data) ? data : undefined);

  const decoding = await compare(
    `Decode ${texts[0].length} bytes`,
    {
      agentflow: over(texts, (text) => tool.decode(text)),
      arktype: over(texts, (text) => ark(JSON.parse(text))),
      ajv: over(texts, (text) => checked(JSON.parse(text))),
      "compiled zod": over(texts, (text) => compiledZod.parse(JSON.parse(text))),
      "JSON.parse alone": over(texts, (text) => JSON.parse(text)),
    },
    { unit: "ns" },
  );
  target("decode over JSON.parse", decoding.agentflow / decoding["JSON.parse alone"], { atMost: 1.05 });

  const { agentflow, ...peers } = await compare(
    `Parse ${texts[0].length} bytes`,
    {
      agentflow: over(values, (value) => tool.parse(value)),
      arktype: over(values, (value) => ark(value)),
      ajv: over(values, (value) => checked(value)),
      "compiled zod": over(values, (value) => compiledZod.parse(value)),
    },
    { unit: "ns" },
  );
  target("parse over the fastest peer", agentflow / Math.min(...Object.values(peers)), { atMost: 1 });
}
