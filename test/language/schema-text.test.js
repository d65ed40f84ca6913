import fc from "fast-check";
import { expect, test } from "vitest";
import { generate } from "../support/project.js";

const unit = fc.oneof(
  fc.string({ unit: "binary", maxLength: 1 }).filter((character) => !/[\r\n\0]/.test(character)),
  fc.constantFrom("`", "${", "$", "}", "\\", "\\u0041", "\\n", '"', "'", "*/", "</script>", " ", "\t", "$&"),
  fc.constantFrom(..."\x07\x1b\x7f\x85\xa0\xad\u200b\u200d\u2028\u2029\u202e\ufeff\u{e0041}\u{1f600}"),
);
const texts = fc
  .sample(fc.string({ unit, maxLength: 12, size: "max" }), { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 150 })
  .map((text) => `Is ${text}.`);
const patternOf = (text) => new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "u").source;

function sectionsOf(text, index) {
  const quoted = JSON.stringify(text);
  const members = [`said ${text}`, `pick enum(${quoted}: ${quoted})`, `fit string(/${patternOf(text)}/)`];
  const lines = (directive) => members.map((member) => `${directive} ${member}\n`).join("");
  return `.tool t${index}\n${lines(".param")}.param rest string = ${quoted}\n${text}\n.output o${index}\n${lines(".field")}`;
}

test.each([
  ["as written", {}],
  ["after Prettier", { packages: ["prettier"] }],
])("any text in a description, enum value, pattern or default reaches the schema %s", async (_, options) => {
  const prettierrc = { singleQuote: true, useTabs: true, endOfLine: "crlf" };
  const project = await generate({ "main.af": texts.map(sectionsOf).join(""), ".prettierrc": prettierrc }, options);
  const module = project.load("main_af.ts");
  texts.forEach((text, index) => {
    const tool = module[`t${index}Tool`];
    const properties = {
      said: { type: "string", description: text },
      pick: { type: "string", description: `${text}: ${text}`, enum: [text] },
      fit: { type: "string", pattern: patternOf(text) },
    };
    expect(tool.description).toBe(text);
    expect(tool.schema.properties).toEqual({ ...properties, rest: { type: "string", default: text } });
    expect(module[`o${index}Schema`].schema.properties).toEqual(properties);
    const args = { said: text, pick: text, fit: text };
    expect(tool.decode(JSON.stringify(args))).toEqual({ ...args, rest: text });
  });
  expect((await project.tsc()).output).toBe("");
});
