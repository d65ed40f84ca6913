import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createProject } from "../support/project.js";
import { eventually } from "../watch/support.js";
import { shop } from "./shop.js";
import { nobody, startDev } from "./support.js";

const tools = (body) => ({ "lib/tools.js": `export function track() { ${body} }` });
const speller = `export default {
  provider: "test",
  id: "speller",
  async generate({ onDelta }) {
    const content = "A dummy, " + process.env.SHOP_API_KEY + "!";
    for (const text of content) onDelta({ type: "text", text });
    return { message: { role: "assistant", content } };
  },
};`;
const project = createProject({ ...shop, "speller.ts": speller, ...tools('return "in Oslo";') });
const key = "dummy-key-0123456789";
const support = { id: "support.af/agent/support", input: { shop: "Acme" }, model: "model.ts", ...nobody };
const track = { id: "support.af/tool/track", input: { id: 1 }, ...nobody };
let dev;

beforeAll(async () => {
  dev = await startDev(
    project,
    ["--model", "model.ts", "--model", "speller.ts", "--seed", "seed.sql", "--tools", "lib/tools.js"],
    {
      SHOP_API_KEY: key,
    },
  );
});

async function get(path, headers) {
  const [response] = await once(request(dev.url + path, { headers }).end(), "response");
  response.destroy();
  return response;
}

describe("safety", () => {
  test("it listens on loopback, and its page may load nothing from elsewhere", async () => {
    expect(new URL(dev.url).hostname).toBe("127.0.0.1");
    const policy = (await get("/")).headers["content-security-policy"];
    expect(policy).toContain("default-src 'none'; script-src 'self'");
    expect(policy).toContain("frame-ancestors 'none'");
    expect(policy).not.toMatch(/unsafe|http|\*/);
  });

  test.each([
    [{ host: "localhost:9000" }, 200],
    [{ host: "shop.example" }, 403],
    [{ host: "localhost.shop.example" }, 403],
    [{ origin: "https://shop.example" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
    [{ "sec-fetch-site": "same-site" }, 403],
    [{ "sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate" }, 403],
  ])("a request with %j gets %i", async (headers, status) => {
    expect((await get("/api/outline", headers)).statusCode).toBe(status);
  });

  test("a link from another site opens the page, and no file of the project is served", async () => {
    expect((await get("/", { "sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate" })).statusCode).toBe(200);
    expect((await get("/seed.sql")).statusCode).toBe(404);
  });

  test("the page cannot choose a module, a base URL or a database", async () => {
    project.write({ "other.ts": 'throw new Error("loaded");' });
    expect(await dev.ask("start", { ...support, model: "other.ts" })).toEqual({
      message: "choose a model that af dev was given with --model",
    });
    for (const name of ["baseUrl", "toolsModule", "databaseUrl", "seed"]) {
      expect((await dev.post("start", { ...support, [name]: "other.ts" })).status).toBe(400);
    }
    expect((await dev.post("code", { id: "other.ts" })).status).toBe(404);
  });

  test("a key or a password that a tool gives away is hidden", async () => {
    project.write(tools('throw new Error(process.env.SHOP_API_KEY + " at postgres://me:pw@db/shop");'));
    const cause = "[hidden] at postgres://[hidden]@db/shop";
    expect(await dev.ask("call", track)).toMatchObject({ body: "internal error", cause });
    const { chat } = await dev.ask("start", support);
    expect(await dev.turn({ chat, message: "track 1" })).toContainEqual(
      expect.objectContaining({ status: "failed", cause }),
    );
  });

  test("a key that a model streams letter by letter is hidden too", async () => {
    const { chat } = await dev.ask("start", { ...support, model: "speller.ts" });
    const lines = (await (await dev.post("turn", { chat, message: "Spell it" })).text()).trim().split("\n");
    const pieces = lines.map((line) => JSON.parse(line)).filter(({ append }) => append);
    expect(pieces.length).toBeGreaterThan(1);
    expect(pieces.map((piece) => piece.text).join("")).toBe("A dummy, [hidden]!");
  });

  test("a provider gets the key, and the page does not, even in the provider's error", async () => {
    let received;
    const provider = createServer(async (incoming, response) => {
      await text(incoming);
      received = incoming.headers.authorization;
      response.writeHead(401, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { message: `Incorrect API key: ${received}` } }));
    });
    await once(provider.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void provider.close());
    const small = createProject({ "a.af": ".title Brief\nBe brief.\n\n.agent brief\n" });
    const baseUrl = `http://127.0.0.1:${provider.address().port}`;
    const own = await startDev(small, ["--base-url", baseUrl], { OPENAI_API_KEY: key, AF_MODEL: "openai-chat/small" });

    const { chat } = await own.ask("start", {
      id: "a.af/agent/brief",
      input: {},
      model: "openai-chat/small",
      ...nobody,
    });
    const entries = await own.turn({ chat, message: "Hi" });
    expect(received).toBe(`Bearer ${key}`);
    expect(entries.at(-1).text).toContain("Incorrect API key: Bearer [hidden]");
    expect(JSON.stringify(await own.outline())).not.toContain(baseUrl);
  });
});

describe("trying things", () => {
  test("an error that a tool leaves uncaught does not end the server", async () => {
    project.write(tools('void Promise.reject(new Error("forgotten")); return "in Oslo";'));
    await dev.ask("call", track);
    expect(await dev.ask("call", track)).toMatchObject({ body: "in Oslo" });
  });

  test("the outline lists every declaration, and no generated file is written", async () => {
    const { items, problems } = await dev.outline();
    expect(items.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
      "output claim",
      "prompt Letter",
      "route GET /orders",
      "route PATCH /orders/{id}",
      "tool all_orders",
      "prompt Support",
      "tool find_order",
      "tool cancel_order",
      "tool track",
      "agent support",
    ]);
    expect(problems).toEqual([]);
    expect(project.exists("support_af.ts")).toBe(false);
  });

  test("a preview is what af run prints, with each variable marked", async () => {
    const input = { name: "<!days> $& \n", days: 1, items: [{ title: "" }] };
    const [{ pieces }] = await dev.ask("render", { id: "letter.af/prompt/Letter", input });
    project.write({ "input.json": input });
    const { stdout } = await project.af("run", "Letter", "--input-file", "input.json", "--json");
    expect(pieces.map((piece) => piece.text).join("")).toBe(JSON.parse(stdout).text);
    expect(pieces.filter(({ variable }) => variable)).toEqual([
      { variable: "name", text: input.name },
      { variable: "item.title", text: "" },
    ]);
    const { message } = await dev.ask("render", { id: "letter.af/prompt/Letter", input: { ...input, days: "x" } });
    expect(message).toContain("input.days");
  });

  test("a provider that cannot take a schema says why, beside those that can", async () => {
    const schemas = await dev.ask("schemas", { id: "claim.af/output/claim" });
    expect(schemas[0]).toMatchObject({ provider: "Anthropic", isRefused: true, text: expect.stringMatching(/recurs/) });
    expect(JSON.parse(schemas[1].text).json_schema.strict).toBe(true);
  });

  test("row-level security binds the chosen role and caller", async () => {
    const call = (identity) => dev.ask("call", { id: "orders.af/tool/all_orders", input: {}, ...identity });
    expect((await call(nobody)).body).toBe('[{"id":1},{"id":2},{"id":3}]');
    expect((await call({ caller: { owner: "bob" }, role: "customer" })).body).toBe('[{"id":2}]');
    expect((await call({ caller: {}, role: "ghost" })).message).toContain('role "ghost" does not exist');
  });

  test("a list goes into a route's query string", async () => {
    const trial = await dev.ask("request", { id: "orders.af/route/GET /orders", input: { ids: [1, 3] }, ...nobody });
    expect(trial).toMatchObject({ label: "GET /orders?ids=1&ids=3", status: "200 OK", body: '[{"id":1},{"id":3}]' });
  });

  test("a hand-written tool runs as it was last saved, behind its decoder", async () => {
    project.write(tools('return "in Bergen";'));
    expect(await dev.ask("call", track)).toMatchObject({ body: "in Bergen", isError: false });
    expect((await dev.ask("call", { ...track, input: { id: 0 } })).body).toContain("id: must be at least 1");
  });

  test("a chat cannot be saved once its prompt has changed, since its test would fail", async () => {
    const { chat } = await dev.ask("start", support);
    await dev.turn({ chat, message: "hello" });
    const edited = shop["support.af"].replace("You work", "You help");
    project.write({ "support.af": edited });
    expect((await dev.ask("save", { chat, name: "Greets" })).message).toContain("the agent has changed");
    expect(project.read("support.af")).toBe(edited);
  });

  test("a broken config is shown, and the server recovers", async () => {
    project.write({ "agentflow.json": "{" });
    await eventually(async () => expect((await dev.outline()).failure).toContain("agentflow.json"));
    project.write({ "agentflow.json": shop["agentflow.json"] });
    await eventually(async () => expect((await dev.outline()).failure).toBeUndefined());
  });

  test("half-written files are listed with their problems", async () => {
    project.write({
      "draft/a.af": ".agent a\n.tools b, ghost\nA.\n.agent b\n.tools a\n.route FETCH x\n.tool\n.title T\n.include T\n",
    });
    await eventually(async () => {
      const { problems, failure } = await dev.outline();
      expect(failure).toBeUndefined();
      expect(problems).toContainEqual(expect.objectContaining({ item: "draft/a.af/agent/a", line: 2 }));
    });
    expect((await dev.ask("code", { id: "draft/a.af/agent/a" })).message).toContain("does not compile");
  });
});

test("a subagent's approval, a .user prompt and an output go through the timeline into a test", async () => {
  const team = createProject({
    "desk.af": `.title Ticket
Refund <!order>.

.tool refund
.approve
Refunds the order.

.output verdict
.field paid bool

.agent desk
.user Ticket
.tools clerk
.returns verdict

.agent clerk
.tools refund
Pays refunds.
`,
    "tools.ts": 'export const refund = () => "paid";',
    "model.ts": `import { scriptedModel } from "agentflow/testing";
export default scriptedModel([
  { thinking: "Ask the clerk.", calls: [{ name: "clerk", args: { task: "Pay it" } }] },
  { calls: [{ name: "refund", args: {} }] },
  "It is paid.",
  { output: { paid: true } },
]);`,
  });
  const own = await startDev(team, ["--model", "model.ts", "--tools", "tools.ts"]);
  const { chat } = await own.ask("start", { ...support, id: "desk.af/agent/desk", input: { order: "A1" } });
  const paused = await own.turn({ chat });
  expect(paused).toMatchObject([
    { kind: "turn", agent: "desk", thinking: "Ask the clerk." },
    { name: "clerk", status: "running" },
    { kind: "turn", agent: "clerk" },
    { name: "refund", status: "needs approval" },
  ]);
  expect(await own.turn({ chat, decision: { callId: paused[3].callId, approved: true, reason: "" } })).toMatchObject([
    { name: "refund", status: "done", result: "paid" },
    { agent: "clerk", text: "It is paid." },
    { name: "clerk", status: "done" },
    { agent: "desk", text: '{"paid":true}' },
    { kind: "total", turns: 2 },
  ]);
  expect((await own.ask("save", { chat, name: "Pays" })).text).toContain(".expect output.paid eq true");
  expect((await team.af("test")).output).toContain("1 passed");
});

test.each([
  [["--port", "http"], "It must be from 0 to 65535"],
  [["--model", "claude"], "names no model"],
  [["--seed", "missing.sql"], "missing.sql: no such file"],
  [["lib"], "no .af files found"],
])("af dev %j ends with the reason", async (args, reason) => {
  await expect(startDev(createProject({ "a.af": "Hi", "lib/a.txt": "" }), args)).rejects.toThrow(reason);
});

test("a port that was asked for and is taken is an error", async () => {
  const { port } = new URL(dev.url);
  await expect(startDev(createProject({ "a.af": "Hi" }), ["--port", port])).rejects.toThrow(`port ${port} is in use`);
});
