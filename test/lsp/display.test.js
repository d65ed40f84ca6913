import { expect, test } from "vitest";
import { openProject, siblings } from "./support.js";

const { editor } = await openProject(siblings);

test.each([
  ["a variable", "<!¦n> <!n int>", "n int"],
  ["an optional object", "<?¦user.name><!user.name></user.name>", "user? object\n  name? string"],
  ["an alias", "<*l []LineItem as x><!¦x.sku></l>", "x type(line_item)"],
  ["a type's field in a prompt", "<*l []LineItem as x><!x.¦sku></l>", "The product."],
  ["an operator", "<?age ¦gte 18></age>", "`age` is greater than or equal to `18`"],
  ["a parameter", ".tool t\n.param ¦n int(1..9) = 3 How many.", "n? int(1..9) = 3\n````\n\nHow many."],
  ["constraints", ".tool t\n.param ¦a [1..]string(..9, datetime, /x/)", "a [1..]string(..9, datetime, /x/)"],
  ["a type keyword", ".tool t\n.param a ¦oneof(gift, line_item)", "One of several `.type` shapes"],
  ["a directive, by its section", ".title T\nHi\n.¦cache", "cache the system prompt"],
  ["a tool of another file", ".agent a\n.tools ¦lookup_order", "order_id string(1..20)\n````\n\nLoads an order."],
  ["an agent's defaults", ".title T\nHi\n.tool t\n.agent ¦a", ".system T\n.tools t"],
  ["a prompt's generated names", ".include ¦Rules", "Generates `Rules`, `RulesInput`."],
])("hover describes %s", async (_, text, expected) => {
  expect(await editor.type("main.af", text).hover()).toContain(expected);
});

test("the outline has sections with their variables and fields", async () => {
  editor.type("main.af", ".title A\n<!user.age int>\n.include Rules\n.tool t\n.param lines[].sku\n.agent a");
  const outline = ({ name, detail, children }) => [`${name} ${detail}`, ...children.map(outline)];
  expect((await editor.ask("documentSymbol")).map(outline)).toEqual([
    ["A .title", ["user object", ["age int"]]],
    ["t .tool", ["lines []object", ["sku string"]]],
    ["a .agent"],
  ]);
});

test("semantic tokens cover the language and leave prose alone", async () => {
  const text = `.# Note
.title A
🌟 <b><?n int gte 1>x<else><*l []gift as as><!as.note></l></n></b>
.tool t
.param a [1..3]string(email, /x/) Some prose.
.param b enum(x, "y z") = x
.sql :one
SELECT 'a' -- b`;
  const { data } = await editor.type("main.af", text).ask("semanticTokens/full");
  const { tokenTypes } = editor.capabilities.semanticTokensProvider.legend;
  const lines = text.split("\n").map((line) => ({ line, tokens: [] }));
  for (let [index, row, column] = [0, 0, 0]; index < data.length; index += 5) {
    const [down, right, length, type] = data.slice(index);
    [row, column] = [row + down, down > 0 ? right : column + right];
    lines[row].tokens.push(`${lines[row].line.slice(column, column + length)}:${tokenTypes[type]}`);
  }
  expect(lines.map(({ tokens }) => tokens.join(" "))).toEqual([
    ".# Note:comment",
    ".title:keyword A:class",
    "<?:keyword n:variable int:type gte:operator 1:number >:keyword <else>:keyword <*:keyword l:variable []:type " +
      "gift:type as:keyword as:parameter >:keyword <!:keyword as:parameter note:property >:keyword " +
      "</:keyword l:variable >:keyword </:keyword n:variable >:keyword",
    ".tool:keyword t:function",
    ".param:keyword a:property 1:number 3:number string:type email:enumMember /x/:regexp",
    '.param:keyword b:property enum:type x:enumMember "y z":string x:string',
    ".sql:keyword :one:enumMember",
    "SELECT:keyword 'a':string -- b:comment",
  ]);
});
