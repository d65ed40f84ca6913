import { scriptedModel } from "agentflow/testing";
import { tool } from "agentflow/tool";
import { beforeAll, expect, test } from "vitest";
import { compileFiles } from "../support/language.js";

let generated;
beforeAll(async () => {
  const { project, report } = await compileFiles({
    "shared.af":
      ".tool find_book\n.param isbn\n\nFinds a book.\n\n.agent shelver\n.tools find_book\n\nSays where a book stands.",
    "main.af": `
.title Librarian
You work at <!library>.
.cache
Today is <!day>.

.title Request
A reader asks: <!question>

.tool lend
.param isbn
.approve

.tool renew

.output answer
.field found bool

.agent counter
.user Request
.maxturns 2
.maxcalls 1

.agent finder
.tools shelver
.returns answer
`,
    "all.ts": 'export * from "./main_af.js"; export * from "./shared_af.js";',
  });
  expect(report).toBe("");
  generated = project.load("all.ts");
});

const input = { library: "Central", day: "Monday", question: "Is it in?" };
const tools = { lend: () => "lent", renew: () => "renewed" };

test("the only titled prompt that is not a user message is the system prompt, and the file's tools are offered", async () => {
  const model = scriptedModel(["Yes."]);
  await new generated.CounterAgent({ model, tools }).run({ input });
  const [request] = model.requests;
  expect(request.system).toEqual([
    { text: "You work at Central.\n", cache: true },
    { text: "Today is Monday.", cache: false },
  ]);
  expect(request.messages).toEqual([{ role: "user", content: "A reader asks: Is it in?" }]);
  expect(request.tools.map(({ name }) => name)).toEqual(["lend", "renew"]);
});

test(".maxturns and .maxcalls hold, unless the options say otherwise", async () => {
  const turns = () => [{ calls: [{ name: "renew" }, { name: "renew" }] }, "Done."];
  const limited = await new generated.CounterAgent({ model: scriptedModel(turns()), tools }).run({ input });
  expect(limited).toMatchObject({ outOfTurns: true, outOfToolCalls: true });
  const roomy = await new generated.CounterAgent({
    model: scriptedModel(turns()),
    tools,
    maxTurns: 5,
    maxToolCalls: 5,
  }).run({ input });
  expect(roomy).toMatchObject({ outOfTurns: false, outOfToolCalls: false });
});

test(".approve pauses the run, whatever the implementation says", async () => {
  const model = scriptedModel([{ calls: [{ name: "lend", args: { isbn: "1" } }] }]);
  const lend = { run: () => expect.unreachable(), needsApproval: false };
  const result = await new generated.CounterAgent({ model, tools: { ...tools, lend } }).run({ input });
  expect(result).toMatchObject({ status: "paused", pending: [{ name: "lend", args: { isbn: "1" } }] });
});

test("a paused run's output cannot be mistaken for an answer", async () => {
  const model = scriptedModel([{ calls: [{ name: "shelver", args: { task: "Find 7" } }] }]);
  const shelver = { run: () => "", needsApproval: true };
  const result = await new generated.FinderAgent({ model, tools: { shelver } }).run({ input, message: "7?" });
  expect(JSON.parse(JSON.stringify(result)).status).toBe("paused");
  expect(() => result.output).toThrow("the run is paused for approval and has no output yet");
});

test("a subagent from another file is a tool with its own description, and .returns decodes the answer", async () => {
  class Catalogue {
    #shelf = "B2";
    findBook({ isbn }) {
      return `${isbn} is on ${this.#shelf}`;
    }
  }
  const inner = scriptedModel([{ calls: [{ name: "find_book", args: { isbn: "7" } }] }, "On B2."]);
  const shelver = new generated.ShelverAgent({ model: inner, tools: new Catalogue() }).asTool();
  const model = scriptedModel([
    { calls: [{ name: "shelver", args: { task: "Find 7" } }] },
    { output: { found: true } },
  ]);
  const extraTools = [tool({ name: "clock", description: "The time.", run: () => "noon" })];
  const result = await new generated.FinderAgent({ model, tools: { shelver }, extraTools }).run({
    input,
    message: "7?",
  });

  expect(result.output).toEqual({ found: true });
  expect(model.requests[0].tools).toMatchObject([
    { name: "shelver", description: "Says where a book stands." },
    { name: "clock" },
  ]);
  expect(inner.requests[1].messages.at(-1).content[0].content).toBe("7 is on B2");
});

test("a missing implementation or prompt variable is named before any model call", async () => {
  const model = scriptedModel([]);
  expect(() => new generated.CounterAgent({ model, tools: { lend: tools.lend } })).toThrow(
    'tool "renew" has no implementation',
  );
  await expect(new generated.CounterAgent({ model, tools }).run("Hi")).rejects.toThrow(/prompt "\w+": \w+ is missing/);
  expect(model.requests).toEqual([]);
});
