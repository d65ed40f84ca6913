import { describe, expect, test } from "vitest";
import { compileFiles, moduleOf } from "../support/language.js";

async function render(body, input) {
  const { Sample } = await moduleOf(`.title Sample\n${body}`);
  return new Sample(input).toString();
}

describe("text", () => {
  test.each([
    "<doc>a</doc> <!-- note --> <!DOCTYPE html> <!doctype html> <![CDATA[x]]>",
    '<?xml version="1.0"?> <?xml-stylesheet href="a"?> <?php echo $a->b; ?> <?= $x ?>',
    "<?php\necho 1;",
    "<!ELEMENT note (to)> <!ENTITY a 'b'>",
    "`code` ${x} $${y} \\n \\\\ \\` C:\\dir\\",
    "List<?> List<? extends T> a <* b, (?<!foo)bar, 1 < 2 > 0, </nothing>",
    '<?xml version="1.0"?>a</xml> <else/> <elif x>\n.cache/\n. title\n,include it',
    ".env files are secret\n.map(x => x)\n...\n.5 of it",
    "tabs\tand trailing spaces  \n\n\n  indented \u2028 \u202e \u0007 😀 */",
  ])("%j is rendered as written", async (text) => {
    expect(await render(text)).toBe(text);
  });

  test("blank lines at the edges are separators, and those between are kept", async () => {
    const module = await moduleOf(".title A\n\n  \n one\n\ntwo \n\t\n\n.title B\nthree");
    expect([String(new module.A()), String(new module.B())]).toEqual([" one\n\ntwo ", "three"]);
  });

  test("escapes give the text they hide", async () => {
    const body = "\\<!a> \\<?b> \\<*c> \\</d> \\<else> \\<x> \\.\n\\.title x\n  \\.param y";
    expect(await render(body)).toBe("<!a> <?b> <*c> </d> <else> \\<x> \\.\n.title x\n  .param y");
  });

  test("comments never reach the model", async () => {
    const module = await moduleOf(
      ".# about the file\n\n.title A\n.# first\n\none\n  .# inner\ntwo\n\n.# about B\n.title B\nb",
    );
    expect(Object.keys(module)).toEqual(["A", "B"]);
    expect(String(new module.A())).toBe("one\ntwo");
  });

  test("text above any header is a prompt named after the file, which imports nothing", async () => {
    const { project } = await compileFiles({ "daily-brief.af": "Hello <!name>\n" });
    expect(String(new (project.load("daily-brief_af.ts").DailyBrief)({ name: "Ada" }))).toBe("Hello Ada");
    expect(project.read("daily-brief_af.ts")).not.toContain("import");
  });

  test("a BOM and CRLF line ends change nothing", async () => {
    const source = ".title A\none <!x>\n<?y>\ntwo\n</y>\n\n.tool t\n.param a int How many.\n\nDoes\nthings.\n";
    const [clean, windows] = await Promise.all([source, `\uFEFF${source.replaceAll("\n", "\r\n")}`].map(compileFiles));
    expect(windows.outputs[0].text).toBe(clean.outputs[0].text);
  });
});

describe("variables", () => {
  test("print by type, and one annotation types every use", async () => {
    const input = { n: 0, ok: false, price: 1.5, user: { name: "Ada" } };
    expect(await render("<!n> <!n int> <!ok bool> <!price float64> <!user.name>", input)).toBe("0 0 false 1.5 Ada");
  });

  test("values are data, never template", async () => {
    expect(await render("$<!a>{<!b>}", { a: "<!b>", b: "${a}$&" })).toBe("$<!b>{${a}$&}");
  });

  test.each([
    [undefined, "user.name is missing"],
    [{}, "user.name is missing"],
    [{ user: { name: null } }, "user.name is missing"],
    [{ user: { name: {} } }, "user.name cannot be printed as text"],
    [{ user: { name: Object.create(null) } }, "user.name cannot be printed as text"],
    [{ user: { name: [{}] } }, "user.name cannot be printed as text"],
    [{ user: { name: Number.NaN } }, "user.name cannot be printed as text"],
    [{ user: { name: () => "Ada" } }, "user.name cannot be printed as text"],
  ])("%o throws, naming the prompt and the variable", async (input, message) => {
    await expect(render("<!user.name>", input)).rejects.toThrow(`prompt "Sample": ${message}`);
  });

  test("an object with its own toString prints itself", async () => {
    expect(await render("<!link>", { link: new URL("https://example.com/a") })).toBe("https://example.com/a");
  });
});

describe("conditions", () => {
  test("empty string, 0, false, an empty list, null and absent are false", async () => {
    const { Sample } = await moduleOf(".title Sample\n<?x>yes<else>no</x>");
    const results = ["", 0, false, [], null, undefined, "a", -1, true, [0]].map((x) => String(new Sample({ x })));
    expect(results.join(" ")).toBe("no no no no no no yes yes yes yes");
  });

  test("line breaks around tags stay, unless the prompt has .trim", async () => {
    const body = "a\n<?x>\nb\n  <else>  \nc\n</x>\n<?x>d</x>\ne";
    expect(await render(body, { x: "1" })).toBe("a\n\nb\n  \nd\ne");
    expect(await render(`.trim\n${body}`, { x: "1" })).toBe("a\nb\nd\ne");
    expect(await render(`.trim\n${body}`, {})).toBe("a\nc\n\ne");
  });

  test("every operator compares, with a literal or a variable", async () => {
    const tags = ["eq", "ne", "gt", "gte", "lt", "lte"]
      .map((operator) => `<?n ${operator} 2>${operator} </n>`)
      .join("");
    const { Sample } = await moduleOf(
      `.title Sample\n${tags}<?n gt limit>over </n><?plan eq "a > \\"b\\"">plan</plan>`,
    );
    const shown = [1, 2, 3].map((n) => String(new Sample({ n, limit: 2.5, plan: n === 1 ? 'a > "b"' : "" })));
    expect(shown).toEqual(["ne lt lte plan", "eq gte lte ", "ne gt gte over "]);
  });

  test("a variable may have a name that markup also uses", async () => {
    const body = '<?xmlMode eq "a">x</xmlMode><?php gte 8>y</php>';
    expect(await render(body, { xmlMode: "a", php: 7 })).toBe("x");
  });

  test("a compared variable is required", async () => {
    await expect(render('<?plan ne "free">paid</plan>', {})).rejects.toThrow("plan is missing");
  });

  test("blocks on one path nest", async () => {
    expect(await render("<?n gt 1>a<?n gt 5>b<else>c</n>d</n>", { n: 3 })).toBe("acd");
  });

  test.each([
    ["<?context><context><!context></context></context>", "<context>x</context>"],
    ['<?context><context id="<!context>" a=b>.</context></context>', '<context id="x" a=b>.</context>'],
    ["<context><?context><!context></context></context>", "<context>x</context>"],
    ["<?context><context/><context /></context>", "<context/><context />"],
    ["<?context><context>\\</context></context>", "<context></context>"],
  ])("%s pairs literal tags with their own closers", async (body, expected) => {
    expect(await render(body, { context: "x" })).toBe(expected);
  });
});

describe("loops", () => {
  test("repeat their body exactly, and nest with outer aliases in reach", async () => {
    const body =
      "<*teams []Team as team><*team.members []string as name><!team.name>/<!name><?sep><!sep></sep></team.members>\n</teams>";
    const teams = [
      { name: "a", members: ["x", "y"] },
      { name: "b", members: [] },
    ];
    expect(await render(body, { teams, sep: ";" })).toBe("a/x;a/y;\n\n");
  });

  test("go through lists of lists", async () => {
    expect(await render("<*rows [][]int as row><*row []int as n><!n>,</row>|</rows>", { rows: [[1, 2], [3]] })).toBe(
      "1,2,|3,|",
    );
  });

  test("take any alias, even a reserved word or a name the generated code uses", async () => {
    const body = ["class", "input", "out", "text", "Sample", "xs"].map(
      (alias) => `<*xs []string as ${alias}><!${alias}><!end></xs>`,
    );
    expect(await render(body.join(""), { xs: ["a"], end: "." })).toBe("a.".repeat(6));
  });
});

describe("includes and cache breakpoints", () => {
  test("an included prompt renders in place with the merged input, also from another file", async () => {
    const { project, report } = await compileFiles({
      "rules.af": ".title House Rules\nNever exceed <!limit int>.",
      "main.af": ".title Main\nHi <!name>.\n<?strict bool>\n.include House Rules\n</strict>\nBye.\n.trim",
    });
    const { Main } = project.load("main_af.ts");
    expect(report).toBe("");
    expect(String(new Main({ name: "Ada", limit: 3, strict: true }))).toBe("Hi Ada.\nNever exceed 3.\nBye.");
    expect(() => String(new Main({ name: "Ada", strict: true }))).toThrow('prompt "House Rules": limit is missing');
  });

  test("what an included prompt needs stays optional inside a test of it", async () => {
    const { project } = await compileFiles({
      "note.af": ".title Note\n<!note> by <!user.name>",
      "main.af": ".title Main\n.trim\n<?note><?user.name>\n.include Note\n</user.name></note>\nBye.",
      "use.ts": 'import { Main } from "./main_af.js";\nnew Main();',
    });
    const { Main } = project.load("main_af.ts");
    expect(String(new Main())).toBe("Bye.");
    expect(String(new Main({ note: "Hi", user: { name: "Ada" } }))).toBe("Hi by Ada\nBye.");
    expect((await project.tsc()).output).toBe("");
  });

  test(".cache cuts the text into blocks and adds nothing to it", async () => {
    const { Sample } = await moduleOf(".title Sample\nRules.\n.cache\nToday is <!day>.");
    const prompt = new Sample({ day: "Monday" });
    expect(String(prompt)).toBe("Rules.\nToday is Monday.");
    expect(prompt.toBlocks()).toEqual([
      { text: "Rules.\n", cache: true },
      { text: "Today is Monday.", cache: false },
    ]);
  });
});
