// Generated decoders beside JSON.parse alone and the fastest validators. All of them refuse unknown keys.
import Ajv from "ajv";
import { type } from "arktype";
import * as z from "zod";
import { compare, target } from "./harness.js";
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
    value: { guest: "Grace Hopper", room: "double", nights: 3, rate: 129.5, breakfast: true, note: "Late arrival" },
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
    value: { source: "warehouse", rows: Array.from({ length: 200 }, (_, n) => row(n)) },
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

for (const { tool, value, ark, zod } of cases) {
  const text = JSON.stringify(value);
  const parsed = JSON.parse(text);
  const ajv = new Ajv().compile(tool.schema);
  const compiledZod = z.compile(zod);
  const checked = (data) => (ajv(data) ? data : undefined);

  const decoding = await compare(
    `decode ${text.length} bytes`,
    {
      agentflow: () => tool.decode(text),
      arktype: () => ark(JSON.parse(text)),
      ajv: () => checked(JSON.parse(text)),
      "compiled zod": () => compiledZod.parse(JSON.parse(text)),
      "JSON.parse alone": () => JSON.parse(text),
    },
    { unit: "ns" },
  );
  target("decode over JSON.parse", decoding.agentflow / decoding["JSON.parse alone"], { atMost: 1.05 });

  const { agentflow, ...peers } = await compare(
    `parse ${text.length} bytes`,
    {
      agentflow: () => tool.parse(parsed),
      arktype: () => ark(parsed),
      ajv: () => checked(parsed),
      "compiled zod": () => compiledZod.parse(parsed),
    },
    { unit: "ns" },
  );
  target("parse over the fastest peer", agentflow / Math.min(...Object.values(peers)), { atMost: 1 });
}
