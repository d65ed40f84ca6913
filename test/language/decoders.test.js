import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compileFiles } from "../support/language.js";
import { declarations, sharedTypes } from "./arbitrary-shapes.js";

/**
 * A tool's schema with the stated exceptions written into it, for Ajv: an optional parameter may be null,
 * and a required one may not, even when it is `any`.
 */
function withExceptions(schema) {
  if (typeof schema !== "object" || schema === null) return schema;
  if (Array.isArray(schema)) return schema.map(withExceptions);
  const result = Object.fromEntries(Object.entries(schema).map(([keyword, value]) => [keyword, withExceptions(value)]));
  for (const [name, property] of Object.entries(schema.additionalProperties === false ? result.properties : {})) {
    result.properties[name] = schema.required.includes(name)
      ? { allOf: [property, { not: { type: "null" } }] }
      : { anyOf: [property, { type: "null" }] };
  }
  return result;
}

function accepts(decoder, value) {
  try {
    return { value: decoder.decode(JSON.stringify(value)) };
  } catch (error) {
    if (error.name !== "ArgsError") throw error;
    return undefined;
  }
}

test.each(["tool", "output"])("each %s decoder accepts exactly what Ajv accepts for its schema", async (kind) => {
  const cases = fc.sample(declarations(kind), { seed: 7, numRuns: 120 });
  const sections = cases.map(({ lines }, index) => `.${kind} case${index}\n${lines.join("\n")}`);
  const { project, report } = await compileFiles({ "main.af": sections.join("\n\n"), "types.af": sharedTypes });
  expect(report).toBe("");
  expect((await project.tsc()).output).toBe("");

  const generated = project.load("main_af.ts");
  const ajv = addFormats(new Ajv({ allowUnionTypes: true }));
  const tally = { accepted: 0, refused: 0 };
  for (const [index, { values }] of cases.entries()) {
    const decoder = generated[`case${index}${kind === "tool" ? "Tool" : "Schema"}`];
    const asWritten = ajv.compile(decoder.schema);
    const oracle = kind === "tool" ? ajv.compile(withExceptions(decoder.schema)) : asWritten;
    for (const value of fc.sample(values, { seed: index, numRuns: 80 })) {
      const decoded = accepts(decoder, value);
      const agrees = Boolean(decoded) === oracle(value) && (!decoded || asWritten(decoded.value));
      if (!agrees) expect.fail(`${decoded ? "accepted" : "refused"} ${JSON.stringify(value)} for\n${sections[index]}`);
      tally[decoded ? "accepted" : "refused"]++;
    }
  }
  expect(Math.min(tally.accepted, tally.refused)).toBeGreaterThan(1500);
});
