import { expect, test } from "vitest";
import { openProject, siblings } from "./support.js";

const { editor } = await openProject(siblings);

test.each([
  ["a tool's directives", ".tool t\n.¦", [".param", ".sql", ".agent"], [".field", ".maxturns"]],
  ["a route's directives", ".route GET /a A\n.¦", [".status", ".param"], [".approve"]],
  ["a prompt's directives", "Hi\n.¦", [".include", ".title"], [".param"]],
  ["directives not yet used", ".agent a\n.maxturns 3\n.¦", [".user"], [".maxturns"]],
  ["a longer directive that starts like a header", ".agent a\n.tool¦", [".tools"], [".param"]],
  ["only headers after .sql", ".tool t\n.sql :one\nSELECT 1\n.¦", [".tool"], [".param"]],
  ["the directory's tools and agents", ".agent a\n.tools ¦\n.agent b\nB", ["lookup_order", "b", "none"], ["a"]],
  ["tools not yet listed", ".agent a\n.tools lookup_order, ¦\n.tool t", ["t"], ["lookup_order", "none"]],
  ["prompts", ".agent a\n.user R¦", ["Rules"], ["triage"]],
  ["prompts to include", ".title A\n.include ¦", ["Rules"], ["A"]],
  ["outputs", ".agent a\n.returns ¦", ["triage"], ["Rules"]],
  ["field types", ".tool t\n.param a ¦", ["int", "enum", "oneof", "type(gift)"], []],
  ["element types", ".type t\n.field a [1..3]¦", ["string", "type(gift)"], []],
  ["declared types", ".tool t\n.param a oneof(gift, ¦)", ["line_item"], ["int"]],
  ["string formats", ".tool t\n.param a string(1..9, ¦", ["email", "datetime"], ["int"]],
  ["variables", "<!user.name> <!¦", ["user"], ["name"]],
  ["variables, less the half-typed one", "<!user.name> <!us¦>", ["user"], ["us"]],
  ["members", "<!user.name> <?user.¦", ["name"], ["user"]],
  ["an included prompt's variables", ".include Rules\n<!¦", ["guest"], []],
  ["aliases in their loop", "<*l []int as x><?a><!¦\n</a></l>", ["x", "l"], []],
  ["no alias after its loop", "<*l []int as x></l><!¦", ["l"], ["x"]],
  ["a type's unused fields", "<*l []LineItem as x><!x.¦", ["sku", "size", "maker"], ["city"]],
  ["a type's nested fields", "<*l []LineItem as x><!x.maker.¦", ["city"], ["sku"]],
  ["variable types", "<!a ¦", ["int", "float64"], ["eq", "enum"]],
  ["operators and types", "<?a ¦", ["eq", "lte", "bool"], []],
  ["operators after a type", "<?a int ¦", ["gte"], ["bool"]],
  ["enum values", "<*l []LineItem as x><?x.size eq ¦>", ['"small"', '"large"'], ["x"]],
  ["loop types", "<*l ¦", ["[]string", "[]LineItem"], []],
  ["the open block's closer", "<?a><?b.c><?d></d></¦", ["b.c"], ["a", "d"]],
  ["query commands", ".tool t\n.sql :¦", [":one", ":execrows"], [":copyfrom"]],
])("offers %s", async (_, text, wanted, unwanted) => {
  const labels = await editor.type("main.af", text).completions();
  expect(labels).toEqual(expect.arrayContaining(wanted));
  expect(labels.filter((label) => unwanted.includes(label))).toEqual([]);
});

test.each(["<!a> The end.¦", "<!a> \\<!¦", ".# <!¦", ".tool t\n.param a int How ¦", ".tool t\nSome ¦", ".title ¦"])(
  "offers nothing in %j",
  async (text) => expect(await editor.type("main.af", text).completions()).toEqual([]),
);

test.each([
  [".tool t\n  .pa¦", ".param", ".tool t\n  .param"],
  ["🌟 <!user.name> <!user.n¦>", "name", "🌟 <!user.name> <!user.name>"],
  [".include House R¦\n.title House Rules\nHi", "House Rules", ".include House Rules\n.title House Rules\nHi"],
])("a choice in %j replaces what was typed", async (text, label, expected) => {
  const { textEdit } = (await editor.type("main.af", text).ask("completion")).find((item) => item.label === label);
  expect(editor.applied({ changes: { [editor.uri("main.af")]: [textEdit] } })).toEqual({ "main.af": expected });
});
