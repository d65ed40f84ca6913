// Work that grew faster than these inputs would not end.
import { expect, test } from "vitest";
import { compileFiles } from "../support/language.js";

const numbered = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

test.each([
  ["quotes in an unfinished tag", `<?x ${'"a", '.repeat(200)}`, ["AF001"]],
  ["unclosed quotes in an enum", `.tool a\n.param x enum(${'"\\'.repeat(300_000)})`, ["AF222"]],
  ["unclosed classes in a pattern", `.tool a\n.param x string(${"/[a".repeat(300_000)})`, ["AF223"]],
  ["dots after a bracket", `.tool a\n.param x [${".".repeat(1_000_000)}`, []],
  ["spaces in a description", `.output a\n.field x A${" ".repeat(1_000_000)}b`, []],
  ["a long unknown name", `.title ${"a".repeat(500_000)}\n.agent x\n.system ${"b".repeat(500_000)}`, ["AF204"]],
  [
    "a chain of comparisons",
    `${numbered(20_000, (n) => `<?v${n} eq v${n + 1}></v${n}>`)}<!v20000 int><?v0 eq "a"></v0>`,
    ["AF101"],
  ],
  ["a chain of subagents", `${numbered(5000, (n) => `.agent a${n}\n.tools a${n + 1}\nHelps.`)}`, ["AF204"]],
])("%s", async (_, source, codes) => {
  expect((await compileFiles(source)).codes).toEqual(codes);
});

test("as many unknown members as a huge type has fields", async () => {
  const type = `.type big\n${numbered(60_000, (n) => `.field f${n}`)}`;
  const members = numbered(60_000, (n) => `<!x.no_such_member_${n}>`);
  const { diagnostics } = await compileFiles(`${type}\n.title A\n<*xs []Big as x><!x.f1x>${members}</xs>`);
  expect(diagnostics).toHaveLength(60_001);
  expect(diagnostics[0]).toMatchObject({ code: "AF105", fix: "f1" });
});

test("in a long chain of types, just those on a cycle are recursive", async () => {
  const chain = numbered(5000, (n) => `.type t${n}\n.field next type(t${n + 1})`);
  const { codes, files } = await compileFiles(`${chain}\n.type t5000\n.field back? type(t4998)`);
  const types = files[0].declarations.map(({ type }) => type);
  expect(codes).toEqual([]);
  expect(types.filter((type) => type.recursive).map((type) => type.name)).toEqual(["t4998", "t4999", "t5000"]);
  expect(types.every((type) => type.leadsToOptional)).toBe(true);
});

test("a flood of problems is cut short on the terminal, errors first", async () => {
  const { project } = await compileFiles(`.title A\n${".titel x\n".repeat(300)}${"<!>".repeat(250)}`);
  const { code, stderr } = await project.af("lint");
  expect(code).toBe(1);
  expect(stderr.match(/ (?:error|warning) AF\d+/g)).toEqual(Array(200).fill(" error AF007"));
  expect(stderr).toContain("250 errors, 300 warnings; 200 shown");
});
