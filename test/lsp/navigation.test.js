import { describe, expect, test } from "vitest";
import { openProject, siblings } from "./support.js";

const { project, editor } = await openProject(siblings);
await project.af("gen");

describe("definition", () => {
  test.each([
    ["a variable's first typed use", "<!n> <!n int>\n<!¦n>", "main.af:1: <!n> <![n] int>"],
    ["an untyped variable's first use", "<!a.b>\n<!a.¦b>", "main.af:1: <!a.[b]>"],
    [
      "a loop alias's own loop",
      "<*l []int as x></l>\n<*l []int as x><!¦x></l>",
      "main.af:2: <*l []int as [x]><!x></l>",
    ],
    ["a tool in another file", ".agent a\n.tools look¦up_order", "shared.af:13: .tool [lookup_order]"],
    ["a subagent", ".agent a\n.tools lookup_order, ¦b\n.agent b\nB.", "main.af:3: .agent [b]"],
    ["an output", ".agent a\n.returns ¦triage", "shared.af:17: .output [triage]"],
    ["an included prompt", ".include ¦Rules", "shared.af:10: .title [Rules]"],
    ["a user prompt", ".agent a\n.user ¦Rules", "shared.af:10: .title [Rules]"],
    ["a type in a list", ".tool t\n.param x [1..3]type(¦gift)", "shared.af:7: .type [gift]"],
    ["a variant", ".tool t\n.param x oneof(line_item, ¦gift)", "shared.af:7: .type [gift]"],
    ["a loop's type", "<*l []¦LineItem as x></l>", "shared.af:1: .type [line_item]"],
    ["a type's field", "<*l []LineItem as x><!x.maker.¦city></l>", "shared.af:5: .field maker.[city]"],
    ["a TypeScript type", "<*l []¦Review as x></l>", "types.ts:2: export interface [Review] {"],
    ["a name in a broken file", "<?open><!a int>\n<!¦a>\n.tool", "main.af:1: <?open><![a] int>"],
  ])("finds %s", async (_, text, expected) => {
    expect(editor.show(await editor.type("main.af", text).ask("definition"))).toBe(expected);
  });

  test.each([
    ["Rules", "export class [Rules] {"],
    ["lookup_order", "export const [lookupOrderTool] ="],
    ["triage", "export const [triageSchema] ="],
    ["gift", "export type [Gift] ="],
  ])("leads from the header of %s to generated code", async (name, expected) => {
    const location = await editor.type("shared.af", siblings["shared.af"].replace(name, `¦${name}`)).ask("definition");
    editor.close("shared.af");
    expect(editor.show(location)).toMatch(/^shared_af\.ts:/);
    expect(editor.show(location)).toContain(expected);
  });
});

test("references reach other files, and highlights stay in this one", async () => {
  editor.type("main.af", ".tool t\n.param a type(¦gift)\n.param b oneof(gift, line_item)");
  const find = async (includeDeclaration) =>
    (await editor.ask("references", { context: { includeDeclaration } })).map((found) => editor.show(found));
  const uses = ["main.af:2: .param a type([gift])", "main.af:3: .param b oneof([gift], line_item)"];
  expect(await find(false)).toEqual(uses);
  expect(await find(true)).toEqual([...uses, "shared.af:7: .type [gift]"]);
  expect(await editor.ask("documentHighlight")).toHaveLength(2);
});

describe("rename", () => {
  const rename = async (text, newName) => editor.applied(await editor.type("main.af", text).ask("rename", { newName }));
  const shared = (from, to) => siblings["shared.af"].replace(from, to);

  test("changes one segment, in closers and operands too, and not in text or other prompts", async () => {
    const text = (name) => `<?u.${name} int gt 1><!v.age> age</u.${name}><?n lt u.${name}></n>\n.title B\n<!u.age>`;
    expect(await rename(text("age").replace("age", "¦age"), "years")).toEqual({ "main.af": text("years") });
  });

  test("changes an alias in its own loop only", async () => {
    expect(await rename("<!x><*l []int as x><!¦x></l><*l []int as x><!x></l>", "y")).toEqual({
      "main.af": "<!x><*l []int as y><!y></l><*l []int as x><!x></l>",
    });
  });

  test("follows an input through .include and an agent's two prompts", async () => {
    const text = (name) =>
      `.title A\n<!${name}>\n.include Rules\n.title B\n<!${name}>\n.title C\n<!guest>\n.agent a\n.system A\n.user B`;
    expect(await rename(text("guest").replace("guest", "¦guest"), "visitor")).toEqual({
      "main.af": text("visitor"),
      "shared.af": shared("guest", "visitor"),
    });
  });

  test("changes a type's field where it is declared", async () => {
    expect(await rename("<*l []LineItem as x><!x.¦maker.city></l>", "brand")).toEqual({
      "main.af": "<*l []LineItem as x><!x.brand.city></l>",
      "shared.af": shared("maker", "brand"),
    });
  });

  test("changes a declaration, keeping each use's style", async () => {
    expect(await rename("<*l []LineItem as x></l>\n.tool t\n.param a type(¦line_item)", "order_line")).toEqual({
      "main.af": "<*l []OrderLine as x></l>\n.tool t\n.param a type(order_line)",
      "shared.af": shared("line_item", "order_line"),
    });
  });

  test.each([
    ["<!¦a>", "b.c", "not a valid name"],
    ["<!¦a>", "b int", "not a valid name"],
    ["<!¦a>", "", "not a valid name"],
    ["<!¦a> <!b>", "b", "already means something else"],
    ["<!b><*l []string as ¦x><!x><!b></l>", "b", "already means something else"],
    [".tool ¦mine\nMine.", "lookup_order", "would cause an error"],
    ["<*l []¦Review as x></l>", "Rating", "in its TypeScript file"],
  ])("refuses %j to %j", async (text, newName, reason) => {
    await expect(rename(text, newName)).rejects.toThrow(reason);
  });

  test("is offered on names only", async () => {
    expect(await editor.type("main.af", "<!user.na¦me>").ask("prepareRename")).toEqual({
      start: { line: 0, character: 7 },
      end: { line: 0, character: 11 },
    });
    expect(await editor.type("main.af", "Some te¦xt <!a>").ask("prepareRename")).toBeNull();
  });
});
