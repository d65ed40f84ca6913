import { expect, test } from "vitest";
import { compileFiles } from "../support/language.js";

// Each case is its codes and its source. The snapshot holds the source and the report, as a user would read them.
const cases = {
  "an unfinished tag": ["AF001", "Hello <!name, and welcome"],
  "a closer too many": ["AF002", "<?a>x</a></a>"],
  "an unclosed block": ["AF003", "<?premium>\nThanks!\n</premum>"],
  "a literal tag that takes the closer": ["AF003", "<?doc>Put it in a <doc> tag.</doc>"],
  "crossed blocks": ["AF004", "<?a><?b>x</a></b>"],
  "a second else": ["AF005", "<?a>1<else>2<else>3</a>"],
  "a misplaced else": ["AF006 AF006", "<else>\n<*xs []int as x>1<else>2</xs>"],
  "bad paths": ["AF007 AF007 AF007 AF007 AF007", "<!user-name>\n<!a..b>\n<! name>\n<!2fa>\n<!>"],
  "bad variable types": ["AF008 AF008 AF008 AF008", "<!a integer>\n<!b strng>\n<!c []string>\n<!d int gt 3>"],
  "bad comparisons": [
    "AF009 AF009 AF009 AF009 AF009",
    "<?a == 1></a>\n<?b >= 18></b>\n<?c gt></c>\n<?d eq 'x'></d>\n<?e gt true></e>",
  ],
  "bad loops": [
    "AF010 AF010 AF008 AF010",
    "<*a as x></a>\n<*b string[] as x></b>\n<*c []strng as x></c>\n<*d []D as x><*x.e []E as x></x.e></d>",
  ],
  "wide characters and tabs before the caret": ["AF008", "\t日本語 😀 <!n nubmer>"],
  "conflicting types": ["AF101 AF101 AF101", '<!n int> <!n bool>\n<!user.name> <!user>\n<?n eq "one"></n>'],
  titles: ["AF102 AF103 AF201 AF201", ".title A b\n.title a_b\n.title\n.title 2FA Code\n.title Object"],
  "an untitled prompt in a file that cannot name it": ["AF201", { "01-intro.af": "Hello" }],
  "empty directives": ["AF104 AF104", ".tool\n.agent a\n.maxturns"],
  "members of a declared type": [
    "AF105 AF106 AF107",
    '.type item\n.field name\n.field note?\n.field state enum(open, done)\n.title A\n<*xs []Item as x>\n<!x.nmae>\n<!x.note>\n<?x.state eq "opne"></x.state>\n</xs>',
  ],
  "an include cycle": ["AF108", ".title A\n.include B\n.title B\n.include A"],
  "an include that disagrees": ["AF101", ".title A\n<!n int>\n.include B\n.title B\n<!n>"],
  "misplaced cache breakpoints": ["AF109 AF109", ".title A\n<?x>\n.cache\n</x>\n.title B\n.include A"],
  "mistyped directives": ["AF013 AF013 AF013 AF014", ".tool a\n  .parm x\n.Approve\n.NET is great\n.field y"],
  "directives in a prompt": ["AF014 AF014 AF013", ".title A\ntext\n.param x\n  .title B\n.Tool c"],
  "repeats and leftovers": ["AF015 AF016", ".tool a\n.maxbytes 1\n.maxbytes 2\n.approve always"],
  "text that looks like syntax": ["AF017 AF017", ".title A\n.titel B\n<?x>1<Else>2</x>"],
  "a merge conflict": [
    "AF023",
    ".title A\n<<<<<<< SEARCH\nx\n<<<<<<< HEAD\nBe kind.\n=======\nBe brief.\n>>>>>>> main",
  ],
  "a wrapped parameter": ["AF019", ".tool a\n.param q What to look\n  for.\n  .param n int\n  Searches."],
  "a default that runs into the description": [
    "AF224",
    '.tool a\n.param city = New York\n.param lang = en\n.param to = "Oslo" Where.\n.param by enum(air, sea) = air How.',
  ],
  "tags that are nearly blocks": [
    "AF007 AF007 AF007 AF007",
    '<?!a>x</a>\n<? b eq "x">x</b>\n<* c []C as x>x</c>\n<?d?>x</d>',
  ],
  "tags that are nearly else": ["AF017 AF017 AF017", "<?a>1<else/>2<elif b>3< else>4</a>"],
  "slips of a prompt's directives": ["AF017 AF017 AF017", ".title A\n.inlcude B\n.cahce\n.title:B"],
  "markup in a title": ["AF201 AF201", ".title A\n.title { color: red; }\n.title Hello <!name>"],
  "damaged directives": [
    "AF013 AF013 AF013 AF013 AF013 AF013",
    ".tool a\nauth owner_id\napprove\n. approve\n..auth x\n\u200b.approve\n.title A\n\u200b.title B",
  ],
  "a type with a space in it": ["AF008 AF008", ".tool a\n.param a int (1..5) How many.\n.param b [] string"],
  "foreign types": [
    "AF008 AF008 AF008 AF008",
    ".tool a\n.param a number Of items.\n.param b boolean\n.param c string[] Tags.\n.param d Enum(x, y)",
  ],
  "misspelled types": [
    "AF012 AF012 AF012 AF012 AF018",
    ".type address\n.field x\n.tool a\n.param a strng the name\n.param b Int How many.\n.param c uuid\n.param d address Where to.\n.param e any notes you have",
  ],
  "bad fields": [
    "AF007 AF220 AF221 AF221 AF228 AF228",
    ".tool a\n.param name: string\n.param x\n.param x\n.param l[].a\n.param l.b\n.param n int\n.param n.m\n.param __proto__\n.param constructor?",
  ],
  "bad enums": [
    "AF222 AF222 AF222 AF222 AF008",
    ".tool a\n.param a enum()\n.param b enum(x y z)\n.param c enum(x|y)\n.param d enum(x, x)\n.param e enum(x, y",
  ],
  "bad constraints": [
    "AF223 AF223 AF223 AF223",
    ".tool a\n.param a int(5..1)\n.param b string(emial)\n.param c string(/(/)\n.param d [-1..]int",
  ],
  "bad defaults": ["AF224 AF224 AF224", ".tool a\n.param a int(1..9) = 10\n.param b =\n.output o\n.field c int = 1"],
  "open outputs": [
    "AF225 AF225 AF225",
    ".type bag\n.field x any\n.output a\n.field b.c object\n.field d []type(bag)\n.output e",
  ],
  "bad unions and endless types": [
    "AF227 AF226 AF008",
    ".type a\n.field type\n.field self type(a)\n.type b\n.tool t\n.param x oneof(a, b)\n.param y oneof(b)",
  ],
  "names that providers refuse": ["AF201 AF201 AF201", ".tool look up\n.agent 支援\n.type 2d"],
  "one name declared twice": ["AF202 AF202", { "a.af": ".tool find", "b.af": ".tool find" }],
  "generated names that clash": [
    "AF203 AF203",
    ".title Help Agent\nx\n.agent help\n.tools none\n.tool get_x\n.tool getX",
  ],
  "unknown names": [
    "AF204 AF204 AF204 AF204",
    ".title Help\nx\n.tool find\n.param a type(adress)\n.agent a\n.system Hlep\n.tools fnid\n.returns verdict",
  ],
  "ambiguous names": ["AF205", { "a.af": ".title Rules\na", "b.af": ".title Rules\nb", "c.af": ".include Rules" }],
  "a type that two files export": [
    "AF205",
    { "a.af": "<*xs []Item as x></xs>", "b.ts": "export type Item = 1;", "c.ts": "export interface Item {}" },
  ],
  "bad counts": ["AF207 AF207", ".tool a\n.maxbytes 64k\n.agent b\n.maxturns 0"],
  "an unclear system prompt": ["AF301", ".title A\na\n.title B\nb\n.agent x"],
  "prompts of one agent that disagree": ["AF101", ".title A\n<!n int>\n.title B\n<!n>\n.agent x\n.user B"],
  "bad tool lists": ["AF302 AF228", ".tool a\n.tool to_string\n.agent x\n.tools a, a, to_string"],
  "bad subagents": [
    "AF303 AF303 AF304 AF303",
    ".agent a\n.tools b\nA.\n.agent b\n.tools a, c\nB.\n.agent c\n.agent d\n.tools d",
  ],
  "another encoding": [
    "AF020 AF020",
    { "latin.af": Buffer.from("Caf\xe9 <!x>", "latin1"), "wide.af": Buffer.from("Hi", "utf16le") },
  ],
  "a file that af did not write": ["AF901", { "a.af": "Hi", "a_af.ts": "export const mine = 1;" }],
};

test.each(Object.entries(cases))("%s", async (_, [codes, source]) => {
  const { report, codes: found } = await compileFiles(source);
  const files = Object.entries(typeof source === "string" ? { "main.af": source } : source);
  const shown = files.map(([name, text]) => `----- ${name}\n${typeof text === "string" ? text : "(bytes)"}`);
  expect(`\n${shown.join("\n")}\n===== report\n${report}\n`).toMatchSnapshot();
  expect(found.join(" ")).toBe(codes);
});

test.each([
  "Any notes for the team.",
  "Number of items.",
  "an ISO code",
  "in USD",
  "item(s) to buy",
  "type of room",
  "date of birth",
  "list of tags",
  "[optional] Why.",
  "(see above)",
  "strings to match",
  "object-level notes",
  "string/number of the item",
  "type (see the list above)",
  "[1] is the first",
  "<b>bold</b> text",
  "optional integer suffix",
])("a description may start with %j", async (description) => {
  const { report, project } = await compileFiles(`.tool a\n.param x ${description}`);
  expect(report).toBe("");
  expect(project.load("main_af.ts").aTool.schema.properties.x).toEqual({ type: "string", description });
});

test.each([
  "int (1..5)",
  "int 1..5",
  "string (email)",
  "string (/a/)",
  "int ?",
  "? int",
  "optional int",
  "type (a)",
  "int=5",
  "[3]string",
  "[int]",
  "List<string>",
  "int|null",
  "?int",
  "map[string]int",
  "(int)",
  "int,",
  '"a"|"b"',
  "enum{a,b}",
  "enum: a, b",
])("the type %j does not pass as a description", async (type) => {
  const { diagnostics } = await compileFiles(`.tool a\n.param x ${type} What it is.`);
  expect(diagnostics.map(({ severity }) => severity)).toEqual(["error"]);
});

test.each([
  ".param a float 0 to 1.",
  ".param a int (1 is the first)",
  ".param a string (email or phone)",
  ".param a int 1... or more",
  "Asks someone to\napprove\nit with an\nauth token",
  "... approve it\n- auth is needed",
])("%j is prose", async (lines) => {
  expect((await compileFiles(`.tool a\n${lines}`)).report).toBe("");
});

test.each(
  [
    ["AF021", "x".repeat(9 * 1024 * 1024)],
    ["AF022", "<?a>".repeat(100_000)],
    ["AF022", `<!${"a.".repeat(100_000)}a>`],
    ["AF022", `.tool a\n.param ${"a.".repeat(100_000)}a`],
    ["AF022", `.tool a\n.param a ${"[]".repeat(100_000)}int`],
  ].map(([code, source], index) => [index, code, source]),
)("input past limit %i is refused with %s", async (_, code, source) => {
  const { codes, report } = await compileFiles(source);
  expect(codes).toEqual([code]);
  expect(report.length).toBeLessThan(1000);
});
