import { ResponseError } from "agentflow/client";
import { AgentServer, combine } from "agentflow/http";
import { Session } from "agentflow/session";
import { embeddedPostgres } from "agentflow/sql";
import { scriptedModel } from "agentflow/testing";
import { build } from "esbuild";
import { afterAll, expect, test, vi } from "vitest";
import { listen } from "../http/support.js";
import { generate } from "../support/project.js";
import { collect } from "./support.js";

const schema = "CREATE TABLE items (name text PRIMARY KEY, owner text NOT NULL, size int, extra jsonb);";
const project = await generate({
  "agentflow.json": { sql: { schema: "schema.sql" }, client: true },
  "schema.sql": schema,
  "card.ts": "export const card = async (row: { name: string }) => ({ title: `SERVER ${row.name}`, at: new Date(0) });",
  "items.af": `.route PUT /items/{name} PutItem
.auth owner
.param size? int(1..9)
.sql :one
INSERT INTO items VALUES (@name, @owner, sqlc.narg(size), sqlc.narg(extra)) RETURNING name, size, extra

.route GET /items FindItems
.auth owner
.map card
.wrap cards
.sql :many
SELECT name FROM items
WHERE owner = @owner AND (sqlc.narg(names)::text[] IS NULL OR name = ANY(sqlc.narg(names)))
  AND (sqlc.narg(extra)::jsonb IS NULL OR extra = sqlc.narg(extra))
ORDER BY name

.route DELETE /items/{name} DeleteItem
.auth owner
.sql :execrows
DELETE FROM items WHERE name = @name AND owner = @owner
`,
  "desk.af": `.title Desk
SERVER instructions.

.tool refund
.approve

.output verdict
.field fair bool

.agent desk
.serve POST /desks/{id}

.agent judge
.tools none
.returns verdict
.serve PUT /judge
`,
  "page.ts": `import { DeskAgentClient, JudgeAgentClient } from "./desk_client_af.js";
import { ItemsClient } from "./items_client_af.js";

export { DeskAgentClient, ItemsClient, JudgeAgentClient };

export async function typed(items: ItemsClient, desk: DeskAgentClient, judge: JudgeAgentClient) {
  const size: number | null = (await items.putItem({ name: "a" })).size;
  const at: string | undefined = (await items.findItems()).cards[0]?.at;
  // @ts-expect-error The caller's fields are no input.
  await items.deleteItem({ name: "a", owner: "bob" });
  // @ts-expect-error The path has a parameter.
  await desk.send({ message: "Hi" });
  const reply = await desk.send({ message: "Hi", params: { id: 1 } });
  const answer: string = reply.status === "done" ? reply.answer : reply.pending[0]!.callId;
  for await (const event of judge.stream({ message: "Hi" })) {
    if (event.type === "done" && event.status === "done") return event.output.fair satisfies boolean;
  }
  return [size, at, answer];
}
`,
});
const { DeskAgentClient, ItemsClient, JudgeAgentClient } = project.load("page.ts");
const { DeskAgent, DeskAgentServer, JudgeAgent, JudgeAgentServer } = project.load("desk_af.ts");
const db = await embeddedPostgres();
await db.exec(schema);
afterAll(() => db.close());

async function itemsOf(owner) {
  const auth = ({ headers }) => ({ owner: headers.get("authorization") });
  const routes = new (project.load("items_af.ts").ItemsRoutes)({ db, auth, basePath: "/api" });
  return new ItemsClient({
    baseUrl: `${await listen(routes.listener)}/api/`,
    headers: async () => (owner ? { authorization: owner } : {}),
  });
}

test("inputs and results are typed", async () => {
  expect((await project.tsc()).output).toBe("");
});

test("a browser bundle has no SQL, prompt or server code, even unshaken", async () => {
  const options = { bundle: true, platform: "browser", format: "esm", write: false, metafile: true };
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: [project.path("page.ts")],
    treeShaking: false,
  });
  expect(outputFiles[0].text).not.toMatch(/SELECT|INSERT|DELETE FROM|SERVER|node:/);
  const modules = Object.keys(metafile.inputs).filter((path) => !/runtime\/(?:client|tool)\//.test(path));
  expect(modules.map((path) => path.split("/").at(-1)).sort()).toEqual([
    "desk_client_af.ts",
    "items_client_af.ts",
    "page.ts",
  ]);

  const shaken = await build({ ...options, entryPoints: [project.path("page.ts")], minify: true });
  expect(shaken.outputFiles[0].text.length).toBeLessThan(6000);
});

test("values reach the query unchanged through the path, the query string and the body", async () => {
  const items = await itemsOf("ada");
  const name = "a/b?c=d#e %2F+é$&";
  expect(await items.putItem({ name, size: 3, extra: "12" })).toEqual({ name, size: 3, extra: "12" });
  await items.putItem({ name: "b", extra: [1, { a: 2 }] });
  const found = async (input) => (await items.findItems(input)).cards.map(({ title }) => title.slice("SERVER ".length));
  expect(await found({ names: null })).toEqual([name, "b"]);
  expect(await found({ names: [name, "z"] })).toEqual([name]);
  expect(await found({ extra: "12" })).toEqual([name]);
  expect(await found({ extra: [1, { a: 2 }] })).toEqual(["b"]);
  expect(await items.deleteItem({ name })).toBeUndefined();
  expect((await items.findItems()).cards).toEqual([{ title: "SERVER b", at: "1970-01-01T00:00:00.000Z" }]);
});

test("a value that would change its meaning on the way is never sent", async () => {
  const fetch = vi.fn();
  const items = new ItemsClient({ fetch });
  for (const name of ["", ".", "..", undefined])
    await expect(items.deleteItem({ name })).rejects.toThrow('"name" cannot be');
  await expect(items.findItems({ names: [] })).rejects.toThrow('the empty list "names"');
  await expect(items.putItem({ name: "a", size: NaN })).rejects.toThrow('"size" is NaN');
  expect(fetch).not.toHaveBeenCalled();
});

test("a refusal is a ResponseError with the server's details, or a proxy's text", async () => {
  const error = await (await itemsOf("ada")).putItem({ name: "c", size: 10 }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ResponseError);
  expect(error).toMatchObject({
    status: 400,
    code: "invalid_request",
    action: "fix_input",
    fields: { size: "must be at most 9, got 10" },
  });
  await expect((await itemsOf(undefined)).findItems()).rejects.toMatchObject({ status: 401, action: "authenticate" });
  const proxied = new ItemsClient({ fetch: async () => new Response("<h1>Down</h1>", { status: 502 }) });
  await expect(proxied.findItems()).rejects.toMatchObject({ status: 502, code: undefined, body: "<h1>Down</h1>" });
});

async function agents(turns) {
  const model = scriptedModel(turns);
  const agent = new DeskAgent({ model, tools: { refund: () => "refunded" } });
  const prepare = (_, { params }) => ({ session: new Session({ agent, id: params.id }) });
  const desk = new DeskAgentServer({ agent, prepare, canApprove: () => true, onError() {} });
  const judge = new JudgeAgentServer({ agent: new JudgeAgent({ model }), prepare: () => ({}) });
  const baseUrl = await listen(combine(desk, judge).listener);
  return { desk: new DeskAgentClient({ baseUrl }), judge: new JudgeAgentClient({ baseUrl }) };
}

test("an agent answers, pauses, streams and fails", async () => {
  const { desk, judge } = await agents([
    { output: { fair: true } },
    { calls: [{ name: "refund", args: {} }] },
    "Done ☀️\n",
    new Error("down"),
  ]);
  expect(await judge.send({ message: "Fair?" })).toMatchObject({ status: "done", output: { fair: true } });
  const params = { id: 1 };
  const { status, pending } = await desk.send({ params, message: "Refund" });
  expect(status).toBe("paused");
  const events = await collect(desk.stream({ params, decisions: { [pending[0].callId]: { approved: true } } }));
  expect(events).toContainEqual({ type: "tool_returned", name: "refund", failed: false });
  expect(events.map(({ text }) => text).join("")).toBe("Done ☀️\n");
  expect(events.at(-1)).toMatchObject({ type: "done", status: "done", answer: "Done ☀️\n" });
  await expect(collect(desk.stream({ params, message: "More" }))).rejects.toMatchObject({
    status: 502,
    code: "model_failed",
  });
});

test("leaving a stream cancels the run", async () => {
  let signal;
  function generate(request) {
    signal = request.signal;
    request.onDelta({ type: "text", text: "So" });
    return new Promise(() => {});
  }
  const server = new DeskAgentServer({
    agent: new DeskAgent({ model: { generate }, tools: { refund() {} } }),
    prepare: () => ({}),
  });
  const desk = new DeskAgentClient({ baseUrl: await listen(server.listener) });
  for await (const _ of desk.stream({ params: { id: 1 }, message: "Hi" })) break;
  await vi.waitUntil(() => signal.aborted, { timeout: 20_000 });
});

/** A client whose every response arrives a byte at a time, and breaks off inside the event that holds `cutAt`. */
function overBrokenLine(source, cutAt) {
  const server = new AgentServer({ agent: {}, method: "PUT", path: "/judge", prepare: () => ({ source }) });
  async function fetch(url, init) {
    const text = await (await server.fetch(new Request(url, init))).text();
    const bytes = new TextEncoder().encode(text.split(cutAt)[0]);
    const chunks = Array.from(bytes, (byte) => Uint8Array.of(byte));
    return new Response(
      new ReadableStream({ pull: (stream) => (chunks.length > 0 ? stream.enqueue(chunks.shift()) : stream.close()) }),
    );
  }
  return new JudgeAgentClient({ baseUrl: "http://app.test", fetch });
}

test("a broken stream resumes after its last id, and without ids is an error and not a second run", async () => {
  const done = { type: "done", answer: "é!", usage: {} };
  const send = vi.fn(async () => [{ type: "text", text: "é", id: "1" }, { type: "text", text: "LOST", id: "2" }, done]);
  const resume = vi.fn(async () => [{ type: "text", text: "!", id: "2" }, done]);
  const events = await collect(overBrokenLine({ send, resume }, "LOST").stream({ message: "Hi" }, { key: "k1" }));
  expect(events.map(({ text, answer }) => text ?? answer)).toEqual(["é", "!", "é!"]);
  expect([send.mock.calls, resume.mock.calls]).toMatchObject([[[{ key: "k1" }]], [[{ after: "1" }]]]);

  const once = vi.fn(async () => [{ type: "text", text: "LOST" }, done]);
  await expect(collect(overBrokenLine({ send: once }, "LOST").stream({ message: "Hi" }))).rejects.toThrow(
    "ended before the run was done",
  );
  expect(once).toHaveBeenCalledOnce();
});
