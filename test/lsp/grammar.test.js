import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { directives, sectionKinds } from "../../src/syntax/directives.ts";
import { repository } from "../support/project.js";

const extension = join(repository, "editors/vscode");
const [{ scopeName, path }] = JSON.parse(readFileSync(join(extension, "package.json"), "utf8")).contributes.grammars;
const grammars = {
  [scopeName]: JSON.parse(readFileSync(join(extension, path), "utf8")),
  // Stands in for the editor's own, in which a string may span lines.
  "source.sql": { scopeName: "source.sql", patterns: [{ begin: "'", end: "'", name: "string.quoted.sql" }] },
};
await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (name) => grammars[name],
});
const grammar = await registry.loadGrammar(scopeName);

/** The coloured pieces of a text's last line, each with the first two parts of its scope. */
function colours(text) {
  let [line, result] = ["", { ruleStack: textmate.INITIAL }];
  for (line of text.split("\n")) result = grammar.tokenizeLine(line, result.ruleStack);
  return result.tokens
    .map(({ startIndex, endIndex, scopes }) => [
      line.slice(startIndex, endIndex).trim(),
      scopes.at(-1).split(".").slice(0, 2).join("."),
    ])
    .filter(([piece, scope]) => piece && !/^(?:source|meta)\./.test(scope));
}

test("every directive of the table is a keyword in each of its sections", () => {
  for (const { name, within, usage } of directives) {
    for (const section of within.length > 0 ? within : sectionKinds) {
      const scope = within.length > 0 ? "keyword.other" : "keyword.control";
      expect(colours(`.${section} x\n${usage}`)[0], `${usage} in .${section}`).toEqual([`.${name}`, scope]);
    }
  }
});

test("in a prompt, only the table's directives for prompts are keywords", () => {
  const forPrompts = directives.filter(({ within }) => within.length === 0 || within.includes("title"));
  const coloured = directives.filter(({ name }) => colours(`.tool t\n.title T\n.${name} x`).length > 0);
  expect(new Set(coloured.map(({ name }) => name))).toEqual(new Set(forPrompts.map(({ name }) => name)));
});

test.each([
  ".env files are secret",
  ".tools-and-more",
  "<!DOCTYPE html> <!-- note --> <![CDATA[ <doc>",
  '<?xml version="1.0"?> <?php echo 1 ?>',
  ".tool t\nProse with <!no> tags, 3 numbers and int.",
])("%j stays text", (text) => expect(colours(text)).toEqual([]));

test.each([
  ["  .# A note <!a>", [[".# A note <!a>", "comment.line"]]],
  ["\\<!a>", [["\\<!", "constant.character"]]],
  [
    "🌟 <!café.n int>",
    [
      ["café.n", "variable.other"],
      ["int", "support.type"],
    ],
  ],
  [
    '<?plan eq "a > b">',
    [
      ["eq", "keyword.operator"],
      ['"a > b"', "string.quoted"],
    ],
  ],
  [
    "<*l []type(item) as x><else>",
    [
      ["[]type(item)", "support.type"],
      ["as", "keyword.control"],
      ["<else>", "keyword.control"],
    ],
  ],
  [
    ".route GET /a/{id} GetA",
    [
      ["GET", "support.constant"],
      ["/a/{id}", "string.unquoted"],
      ["GetA", "entity.name"],
    ],
  ],
  [
    ".tool t\n.sql :one\nSELECT @id, 'a'",
    [
      ["@id", "variable.parameter"],
      ["a", "string.quoted"],
    ],
  ],
  [".tool t\n.sql :one\nSELECT 'open\n.tool next", [["next", "entity.name"]]],
  [".tool t\n.sql :one\nSELECT 1\n.title T\n<!a>", [["a", "variable.other"]]],
])("%j is coloured", (text, expected) => expect(colours(text)).toEqual(expect.arrayContaining(expected)));

test.each([
  ["a? int? How many 3.", "int:support.type"],
  ["a integral part", ""],
  [
    "a int(1..9) = 3 Text.",
    "int:support.type 1:constant.numeric 9:constant.numeric =:keyword.operator 3:constant.numeric",
  ],
  ["a []string(email, /a) b/) Text.", "string:support.type email:variable.other /a) b/:string.regexp"],
  ['a enum(int, "b)") Text.', 'enum:support.type int:variable.other "b)":string.quoted'],
  ["a oneof(x, y)", "oneof:support.type x:variable.other y:variable.other"],
])("the type in .param %s is coloured, and its description is not", (argument, expected) => {
  const [, , ...rest] = colours(`.tool t\n.param ${argument}`);
  expect(rest.map((piece) => piece.join(":")).join(" ")).toBe(expected);
});
