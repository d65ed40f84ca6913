import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { declarations, sharedTypes } from "../language/arbitrary-shapes.js";
import { holds, isGone, startWatching } from "../watch/support.js";
import { generate } from "../support/project.js";

const withZod = (files) => generate({ "agentflow.json": { zod: true }, ...files }, { packages: ["zod"] });

/** What a Standard Schema makes of a value, as JSON. */
function verdictOf(schema, value) {
  const result = schema["~standard"].validate(value);
  return result.issues ? "refused" : JSON.parse(JSON.stringify(result.value));
}

test.each([
  ["tool", "Args", (generated, name) => generated[`${name}Tool`].input],
  ["output", "Output", (generated, name) => generated[`${name}Schema`]],
])("each %s's zod schema gives the decoder's verdict, value and type", async (kind, suffix, decoderOf) => {
  const cases = fc.sample(declarations(kind), { seed: 7, numRuns: 120 });
  const sections = cases.map(({ lines }, index) => `.${kind} case${index}\n${lines.join("\n")}`);
  const types = cases.map((_, index) => {
    const [ours, inferred] = [`af.Case${index}${suffix}`, `z.infer<typeof zod.Case${index}${suffix}Schema>`];
    return `export const same${index} = (a: ${ours}, b: ${inferred}): [${inferred}, ${ours}] => [a, b];`;
  });
  const imports = [
    'import type { z } from "zod";',
    'import type * as af from "./main_af.js";',
    'import type * as zod from "./main_zod_af.js";',
  ];
  const project = await withZod({
    "main.af": sections.join("\n\n"),
    "types.af": sharedTypes,
    "same.ts": [...imports, ...types].join("\n"),
  });
  expect((await project.tsc()).output).toBe("");

  const [generated, schemas] = [project.load("main_af.ts"), project.load("main_zod_af.ts")];
  const tally = { accepted: 0, refused: 0 };
  for (const [index, { values }] of cases.entries()) {
    const [decoder, schema] = [decoderOf(generated, `case${index}`), schemas[`Case${index}${suffix}Schema`]];
    expect(z.toJSONSchema(schema, { io: "input" }).required ?? []).toEqual(
      decoder["~standard"].jsonSchema.input().required,
    );
    for (const value of fc.sample(values, { seed: index, numRuns: 80 })) {
      const expected = verdictOf(decoder, value);
      expect(verdictOf(schema, value), `${JSON.stringify(value)} for\n${sections[index]}`).toEqual(expected);
      tally[expected === "refused" ? "refused" : "accepted"]++;
    }
  }
  expect(Math.min(tally.accepted, tally.refused)).toBeGreaterThan(1500);
});

test("defaults, descriptions and types come through, and the schemas compose", async () => {
  const project = await withZod({
    "main.af": `.type z
.field label? A "label".

.type sum
.field left oneof(sum, product, z)

.type product
.field left oneof(sum, product, z)

.tool page
.param size int(1..) = 20 How many.
.param order enum(up, down) = down
.param at? type(z)
`,
  });
  expect((await project.tsc()).output).toBe("");
  const { PageArgsSchema, SumSchema, ZSchema } = project.load("main_zod_af.ts");
  expect(PageArgsSchema.parse({ size: null })).toEqual({ size: 20, order: "down" });
  expect(PageArgsSchema.pick({ size: true }).extend({ more: z.boolean() }).parse({ more: true })).toEqual({
    size: 20,
    more: true,
  });
  expect([{}, { label: null }, { label: "a" }, { label: 1 }].map((value) => ZSchema.safeParse(value).success)).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(ZSchema.shape.label.description).toBe('A "label".');

  // Trying each variant in turn would take 2^100 steps.
  let left = { type: "z" };
  for (let depth = 0; depth < 100; depth++) left = { type: "product", left };
  expect(SumSchema.safeParse({ left }).success).toBe(true);
});

test("the module follows its setting and its source, as af check sees", async () => {
  const project = await withZod({ "main.af": ".tool ping\nPings.", "hello.af": "Hello." });
  expect([project.exists("main_zod_af.ts"), project.exists("hello_zod_af.ts")]).toEqual([true, false]);
  expect(project.read("main_af.ts")).not.toContain("zod");

  project.write({ "main.af": ".Tool ping" });
  expect((await project.af("gen")).code).toBe(1);
  expect(project.exists("main_zod_af.ts")).toBe(true);

  project.write({ "main.af": ".tool ping\nPings.", "agentflow.json": {} });
  expect((await project.af("check")).code).toBe(1);
  await project.af("gen");
  expect(project.exists("main_zod_af.ts")).toBe(false);
});

test("a watcher keeps it up to date with a type in another file, and removes it with its source", async () => {
  const project = await withZod({
    "main.af": ".tool go\n.param to type(place)",
    "place.af": ".type place\n.field city",
  });
  await startWatching(project).prints("watching for changes");
  project.write({ "place.af": ".type place\n.field town" });
  await holds(project, "main_zod_af.ts", "town: z.string()");
  await holds(project, "main_af.ts", "town");
  project.remove("main.af");
  await isGone(project, "main_zod_af.ts");
});
