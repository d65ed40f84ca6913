import { compile, format, parse, renderDiagnostic, Source } from "agentflow/compiler";
import fc from "fast-check";
import { expect, test } from "vitest";
import { support, workbench } from "./support.js";

const declarations = `${support}.system Support
.tools lookup_order, offer_refund

.title Card
<!user.name> is <!user.age int>.<?note> <!note></note><*tags []string as tag><!tag></tags>

.output triage
.field category enum(refund, shipping)
.field order_id? string
.field lines[].sku string

.agent triager
.system Card
.user Card
.tools none
.returns triage

.agent bare
.system Support
.tools send_message
`;

const project = workbench();
const chat = '.run support\n.input shop "Acme"\n.message Hi\n';
const card = '.input user { "name": "Ada", "age": 36 }\n.input tags []\n';

async function check(text) {
  project.write({ "support.af": declarations, "tests.af": text });
  const { diagnostics, files } = await compile(["."], { cwd: project.root });
  return { diagnostics, tests: files.flatMap((file) => file.tests) };
}

const mistakes = {
  "an unknown subject": '.run suport\n.input shop A\n.expect prompt eq ""',
  "no subject in a file with none of its own": '.expect text eq ""',
  "no expectation": chat,
  "a misspelled input": '.run support\n.input shpo "Acme"\n.expect prompt contains "a"',
  "a misspelled input inside JSON":
    '.run Card\n.input user { "nmae": "Ada", "age": 3 }\n.input tags []\n.expect prompt eq ""',
  "a missing input": '.run support\n.expect prompt contains "a"',
  "an input of the wrong type":
    '.run Card\n.input user.name 7\n.input user.age 1.5\n.input tags []\n.expect prompt eq ""',
  "an input given twice": `${chat}.input shop "Other"\n.expect no calls`,
  "an equals sign": '.run support\n.input shop = "Acme"\n.expect prompt eq ""',
  "an unknown tool": `${chat}.stub lookup_ordr 1\n.expect no calls refund`,
  "a misspelled argument": `${chat}.expect calls lookup_order orderid eq "A-1"`,
  "an argument out of range": `${chat}.expect calls offer_refund order_id eq "A-1" and cents eq 9000`,
  "a built-in tool's argument": '.run bare\n.input shop x\n.message Hi\n.expect calls send_message too eq "a"',
  "a misspelled subject": `${chat}.expect txet contains "a"`,
  "a misspelled operator": `${chat}.expect text contain "a"`,
  "an operator of another type": `${chat}.expect turns contains "a"`,
  "text without quotes": `${chat}.expect text lacks 'sorry'`,
  "an unclosed pattern": `${chat}.expect text matches /a`,
  "a misspelled output field": `.run triager\n${card}.expect output.lines[0].skuu eq "a"`,
  "a misspelled enum value": `.run triager\n${card}.expect output.category eq "refnd"`,
  "an output of an agent with none": `${chat}.expect output.category eq "refund"`,
  "a message to a prompt": `.run Card\n${card}.message Hi\n.expect prompt eq ""`,
  "no message": '.run support\n.input shop "Acme"\n.expect no calls',
  "an empty message": '.run support\n.input shop "Acme"\n.message\n.expect no calls',
  "an unindented second line": `${chat}there\n.expect no calls`,
  "a second test of the same name": `${chat}.expect no calls\n.test it, works!\n${chat}.expect no calls`,
};

test.each(Object.entries(mistakes))("%s is an error", async (_, body) => {
  const { diagnostics } = await check(`.test It works\n${body}\n`);
  expect(diagnostics).not.toEqual([]);
  const shown = diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, { showPath: () => "tests.af" }));
  expect(shown.join("\n")).toMatchSnapshot();
});

test("each suggested fix leaves a test that compiles", async () => {
  let fixed = 0;
  for (const body of Object.values(mistakes)) {
    const text = `.test It works\n${body}\n`;
    const { diagnostics } = await check(text);
    if (diagnostics.length > 1 || diagnostics[0].fix === undefined) continue;
    const [{ location, fix }] = diagnostics;
    expect((await check(text.slice(0, location.start) + fix + text.slice(location.end))).diagnostics).toEqual([]);
    fixed++;
  }
  expect(fixed).toBeGreaterThan(8);
});

const multiline = `.test Long values
Why this test exists.
.run support
.input shop Acme & Sons
.stub lookup_order {
  .# A comment.
  "status": "late"
}
.message
  Hello,

    indented
  \\.env is missing
.message "  exact\\n"
.expect calls lookup_order
  order_id eq "A and B"
`;

test.each([
  ["as written", multiline],
  ["with CRLF, a BOM and trailing spaces", `\uFEFF${multiline.replaceAll("\n", "  \r\n")}`],
])("values continue over indented lines, %s", async (_, text) => {
  const { diagnostics, tests } = await check(text);
  expect(diagnostics).toEqual([]);
  const [{ input, stubs, exchanges }] = tests;
  expect(input).toEqual({ shop: "Acme & Sons" });
  expect(stubs.get("lookup_order")).toEqual([{ result: { status: "late" } }]);
  expect(exchanges.map(({ message }) => message)).toEqual(["Hello,\n\n  indented\n.env is missing", "  exact\n"]);
  expect(exchanges[1].expectations[0].conditions[0].operand.value).toBe("A and B");
});

test("the formatter evens out spaces, but not those in values", () => {
  const messy =
    '.test  A\n  .input   shop    "a  b"\n.message  two  spaces\n.expect  text   matches  /a  b/\n.expect text  eq  "a  b"\n';
  const tidy =
    '.test A\n.input shop "a  b"\n.message two  spaces\n.expect text matches /a  b/\n.expect text eq "a  b"\n';
  expect(format(parse(new Source("a.af", messy)))).toBe(tidy);
});

test("any lines give diagnostics inside the file, and formatting changes no test", async () => {
  const lines = [...Object.values(mistakes), multiline].flatMap((body) => body.split("\n"));
  const cut = fc.tuple(fc.constantFrom(...lines), fc.nat(90)).map(([line, length]) => line.slice(0, length));
  const meaning = ({ tests }) =>
    tests.map(({ input, stubs, exchanges }) => [input, stubs, exchanges.map(({ message }) => message)]);
  const property = fc.asyncProperty(fc.array(cut, { maxLength: 5 }), async (body) => {
    const text = `.test It works\n${chat}${body.join("\n")}\n.expect no calls\n`;
    const checked = await check(text);
    for (const { location } of checked.diagnostics) expect(location.end).toBeLessThanOrEqual(text.length);
    if (checked.diagnostics.length > 0) return;
    expect(meaning(await check(format(parse(new Source("tests.af", text)))))).toEqual(meaning(checked));
  });
  await fc.assert(property, { seed: 8, numRuns: 300 });
});

test("tests add nothing to generated code, and a file of them generates none", async () => {
  const section = `.test It works\n${chat}.expect no calls\n`;
  const own = workbench({ "support.af": support });
  await own.af("gen");
  own.write({ "support.af": `${support}\n${section}`, "more.af": section });
  expect(await own.af("gen")).toMatchObject({ code: 0, stdout: "0 files written, 1 unchanged\n" });
  expect(await own.af("check")).toMatchObject({ code: 0 });
  expect(await own.af("lint", "more.af")).toMatchObject({ code: 0 });
});
