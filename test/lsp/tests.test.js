import { expect, test } from "vitest";
import { openProject } from "./support.js";

const support = `.title Support
You work for <!shop.name>.

.tool refund
.param order_id
.param lines[].sku
Refunds.

.output triage
.field urgent bool

.agent helper
.returns triage
`;
const { editor } = await openProject({ "support.af": support });

const script = `.test Refunds
.run helper
.input shop.name Acme
.stub refund ok
.message Hi
.expect calls refund order_id eq "A" and lines[0].sku eq "B"
.expect output.urgent eq true
`;

test.each([
  ["helper", "desk"],
  ["refund", "repay"],
  ["name", "title"],
  ["order_id", "order"],
  ["sku", "code"],
  ["urgent", "hurried"],
])("renaming %s reaches tests", async (name, newName) => {
  editor.type("tests.af", script.replace(name, `¦${name}`));
  expect(await editor.diagnostics("tests.af")).toEqual([]);
  expect(editor.applied(await editor.ask("rename", { newName }))).toEqual({
    "support.af": support.replaceAll(name, newName),
    "tests.af": script.replaceAll(name, newName),
  });
});

test("a rename that would leave a JSON value behind is refused", async () => {
  editor.type(
    "tests.af",
    `${script.replace("name", "¦name")}\n.test B\n.run Support\n.input shop { "name": "A" }\n.expect prompt contains "A"`,
  );
  await expect(editor.ask("rename", { newName: "title" })).rejects.toThrow("would cause an error");
});

test.each([
  [".run ¦", ["helper", "Support"]],
  [".input shop.¦", ["name"]],
  [".deny ¦", ["refund"]],
  [".expect no calls ¦", ["refund"]],
  ['.expect calls refund order_id eq "a b" and ¦', ["order_id", "lines"]],
  [".expect output.¦", ["urgent"]],
  [".expect ¦", expect.arrayContaining(["text", "no calls"])],
  [".expect text ¦", expect.arrayContaining(["contains", "eq"])],
  [".message Hello ¦", []],
])("completion in %j", async (line, expected) => {
  expect(await editor.type("tests.af", `.test T\n.run helper\n${line}`).completions()).toEqual(expected);
});

test("a test is in the outline", async () => {
  expect(await editor.type("tests.af", script).ask("documentSymbol")).toMatchObject([
    { name: "Refunds", detail: ".test" },
  ]);
});
