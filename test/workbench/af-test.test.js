import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startProvider } from "../support/providers/index.js";
import { modelModule, support, supportModel, workbench } from "./support.js";

const record = ["test", "--record", "--model", "model.ts"];
const recording = "__recordings__/support/a-late-order-gets-a-refund.json";
const late = `${support}
.test A late order gets a refund
.input shop "Acme"
.message Order A-1 has not come.
.stub lookup_order { "status": "late" }
.stub offer_refund offered
.approve offer_refund
.expect prompt contains "customers of Acme"
.expect calls offer_refund order_id eq "A-1" and cents lte 500
.expect text eq "Done: offered"
.expect turns eq 3
.expect tokens lte 330

.message Thanks
.expect no calls
`;

describe("a recorded test", () => {
  const project = workbench({ "support.af": late, "model.ts": supportModel, "support_af.ts": "throw 'stale';" });
  const replayWith = (text) => {
    project.write({ "support.af": text });
    return project.af("test");
  };
  beforeAll(async () => expect(await project.af(...record)).toMatchObject({ code: 0 }));

  test("replays with no model, whatever generated code is on disk", async () => {
    expect((await replayWith(late)).output).toBe(
      "support.af\n  ok   A late order gets a refund\n\n1 passed, 0 failed\n",
    );
    expect(project.read("support_af.ts")).toBe("throw 'stale';");
  });

  test("has a readable recording", () => {
    expect(project.read(recording)).toMatchSnapshot();
  });

  test.each([
    ["a prompt", "Be brief.", "Be kind."],
    ["a schema", "int(1..5000)", "int(1..900)"],
    ["the order of parameters", /(\.param order_id string\n)(\.param cents .*\n)/, "$2$1"],
    ["a stub", '"late" }', '"lost" }'],
  ])("fails with the difference when %s changes", async (_, before, after) => {
    const { code, output } = await replayWith(late.replace(before, after));
    expect(code).toBe(1);
    expect(output).toMatchSnapshot();
  });

  test("names each expectation that is not met, with what happened", async () => {
    const wrong = late
      .replace("customers of Acme", "Bob")
      .replace("cents lte 500", "cents gt 500")
      .replace('eq "Done: offered"', 'lacks "Done"')
      .replace("turns eq 3", "pauses lookup_order")
      .replace(
        "tokens lte 330",
        'tokens lt 330\n.expect no calls lookup_order\n.expect result lookup_order.status ne "late"',
      );
    project.write({ "support.af": wrong });
    const { code, output } = await project.af("test", "--junit", "reports/junit.xml");
    expect(code).toBe(1);
    expect(output).toMatchSnapshot();
    expect(project.read("reports/junit.xml").replace(/time="[\d.]+"/, 'time="0"')).toMatchSnapshot();
  });

  test("keeps its recording when the model fails", async () => {
    const before = project.read(recording);
    project.write({ "support.af": late, "down.ts": modelModule('() => new Error("the provider is down")') });
    const { code, stdout } = await project.af("test", "--record", "--model", "down.ts");
    expect([code, stdout]).toEqual([1, expect.stringContaining("the provider is down")]);
    expect(project.read(recording)).toBe(before);
  });
});

test("finding no test, no recording or a compile error is a failure", async () => {
  const project = workbench({ "support.af": support });
  expect(await project.af("test")).toMatchObject({ code: 1, stderr: "af: no .test sections found in ./...\n" });
  project.write({ "support.af": late });
  expect(await project.af("test", "-t", "early")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"early"'),
  });
  const { code, stdout } = await project.af("test");
  expect([code, stdout]).toEqual([1, expect.stringContaining(`there is no recording at ${recording}`)]);
  project.write({ "support.af": late.replace("shop ", "shpo ") });
  expect(await project.af("test")).toMatchObject({ code: 1, stderr: expect.stringContaining("AF607") });
});

test("approvals, failing tools and missing stubs", async () => {
  const section = (name, lines) => `\n.test ${name}\n.input shop Acme\n.message A-1\n${lines.join("\n")}\n`;
  const lateStub = ".stub lookup_order late";
  const sections = [
    section("pauses", [lateStub, ".expect pauses offer_refund cents eq 500"]),
    section("denied", [lateStub, ".deny offer_refund Too much.", ".expect text matches /denied.*too much/i"]),
    section("tool error", [".fail lookup_order no such order", '.expect text eq "Done: no such order"']),
    section("undecided", [lateStub, '.expect text lacks "sorry"']),
    section("unstubbed", ['.expect text lacks "sorry"']),
  ];
  const project = workbench({ "support.af": support + sections.join(""), "model.ts": supportModel });
  expect((await project.af(...record)).output).toMatchSnapshot();
});

test("a leak in a hand-written tool's result fails `lacks` and `ne`, however it is written", async () => {
  const stub = String.raw`{ "pin": 4242, "none": [], "rows": [{ "owner": "bob", "note": "a \"plan\"\nin C:\\x" }] }`;
  const unmet = [
    " lacks 4242",
    String.raw` lacks "a \"plan\""`,
    String.raw` lacks "\nin C:\\x"`,
    ".pin lacks 4242",
    '.rows lacks "bob"',
    '.rowz lacks "bob"',
    '.rows.owner ne "bob"',
    '.rows[0].ownr ne "bob"',
  ];
  const met = [
    " contains 4242",
    String.raw` contains "a \"plan\""`,
    " lacks 4243",
    '.rows lacks "ada"',
    '.rows[1].owner ne "bob"',
    '.none[0].owner ne "bob"',
    ".error eq null",
  ];
  const lines = [...unmet, ...met].map((condition) => `.expect result lookup_order${condition}\n`).join("");
  const project = workbench({
    "support.af": `${support}\n.test Leaks\n.input shop Acme\n.message A-1\n.stub lookup_order ${stub}\n${lines}`,
    "model.ts": supportModel,
  });
  const { output } = await project.af(...record);
  expect(output.match(/(?<=expected result lookup_order).*/g)).toEqual(unmet);
  expect(output).toContain("no result has `rowz` there");
});

test("subagents run with the same input, and a change to one's prompt is shown", async () => {
  const team = `.title Lead
You lead <!shop>.

.title Track
You track for <!carrier>.

.title Ticket
Ticket: <!body>

.output triage
.field category enum(refund, shipping)
.field tags []string
.field note? string

.tool scan
Scans.

.agent lead
.system Lead
.user Ticket
.tools tracker
.returns triage

.agent tracker
.system Track
.tools scan
Tracks parcels.

.test Delegates
.run lead
.input shop Acme
.input carrier Post
.input body Where is it?
.stub scan Lyon
.stub scan Paris
.expect calls scan
.expect result tracker eq "Lyon, Paris"
.expect output.category eq "shipping"
.expect output.tags contains "Lyon, Paris"
.expect output.tags.length eq 1
.expect output.note eq null

.test Stubs the subagent
.run lead
.input shop Acme
.input body Where is it?
.stub tracker Rome
.expect output eq { "category": "shipping", "tags": ["Rome"] }
`;
  const model = modelModule(`({ request, results }) => {
    if (!request.output) return results.length > 0 ? results.join(", ") : { calls: [{ name: "scan" }, { name: "scan" }] };
    if (results.length === 0) return { calls: [{ name: "tracker", args: { task: "Find it" } }] };
    return { output: { category: "shipping", tags: results, note: null } };
  }`);
  const project = workbench({ "team.af": team, "model.ts": model });
  expect((await project.af(...record)).output).toContain("2 passed");
  expect((await project.af("test")).output).toContain("2 passed");
  project.write({ "team.af": team.replace("You track", "You trace") });
  expect((await project.af("test")).output).toMatch(
    /-You track for Post\.\n +\+You trace for Post\.[^]*1 passed, 1 failed/,
  );
});

const hello = `${support}\n.test Greets <&>\n.input shop Acme\n.message Hi\n.expect text contains "Hello"\n`;

test.each([
  ["anthropic", "anthropic", "ANTHROPIC_API_KEY"],
  ["openai", "openaiResponses", "OPENAI_API_KEY"],
  ["openai-chat", "openaiChat", "OPENAI_API_KEY"],
  ["gemini", "gemini", "GEMINI_API_KEY"],
])("records through the %s SDK, without the key", async (provider, api, variable) => {
  const server = await startProvider(api);
  onTestFinished(server.close);
  const { model, apiKey, baseURL } = server.options;
  server.reply({ thinking: "Hm.", text: "Hello." });
  const project = workbench({ "support.af": hello });
  const recorded = await project.afWith(
    { env: { [variable]: apiKey } },
    "test",
    "--record",
    "--model",
    `${provider}/${model}`,
    "--base-url",
    baseURL,
  );
  expect(recorded).toMatchObject({ code: 0 });
  expect(project.read("__recordings__/support/greets.json")).not.toContain(apiKey);
  expect(await project.af("test")).toMatchObject({ code: 0 });
  expect([server.requests.length, server.rejections]).toEqual([1, []]);
});

test("--live compares models over repeated runs, and records nothing", async () => {
  const project = workbench({
    "support.af": hello,
    "steady.ts": modelModule('() => "Hello"'),
    "flaky.ts": `let calls = 0;${modelModule('() => (calls++ % 4 === 0 ? "Go away" : "Hello")')}`,
  });
  const { code, stdout } = await project.af(
    "test",
    "--live",
    "--repeat",
    "4",
    "--model",
    "steady.ts",
    "--model",
    "flaky.ts",
    "--junit",
    "junit.xml",
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(/^steady\.ts +4\/4 \(100%\) +110 +\d+ ms +\d+ ms\nflaky\.ts +3\/4 \(75%\) +110 /m);
  expect(project.read("junit.xml")).toContain('name="Greets &#60;&#38;&#62; [flaky.ts]"');
  expect(project.exists("__recordings__")).toBe(false);
});

test.each([
  [["--record"], "--record needs one --model"],
  [["--model", "anthropic/x"], "add --record or --live"],
  [["--live", "--model", "claude"], "`claude` names no model"],
  [["--live", "--model", "missing.ts"], "missing.ts: no such file"],
])("%j is refused", async (args, message) => {
  const { code, stderr } = await workbench({ "support.af": hello }).af("test", ...args);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});
