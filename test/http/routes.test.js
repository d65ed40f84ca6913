import { once } from "node:events";
import { HttpError } from "agentflow/http";
import { runSql } from "agentflow/sql";
import express from "express";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { onEachDatabase } from "../support/postgres.js";
import { generate } from "../support/project.js";
import { hosts, inProcess, listen, outcome, rawConnection } from "./support.js";
import { auth, callAs, files, schema } from "./todos.js";

const project = await generate(files);
const { TodosRoutes } = project.load("todos_af.ts");

const invalid = (fields) => ({ status: 400, body: expect.objectContaining({ code: "invalid_request", fields }) });
const unknown = expect.stringContaining("unknown property");
const quiet = () => {};

await onEachDatabase(
  (database) => {
    const routes = (options) => new TodosRoutes({ db: database.db, auth, onError: quiet, ...options });
    const as =
      (user, options) =>
      (...request) =>
        outcome(callAs(inProcess(routes(options)), user)(...request));
    const [ada, bob] = [as("ada"), as("bob")];
    const add = async (...titles) => {
      for (const title of titles) await ada("POST /todos", { title });
    };
    beforeEach(() => runSql(database.db, "TRUNCATE todos RESTART IDENTITY"));

    test.each(Object.keys(hosts))("%s serves each kind of query", async (host) => {
      const call = callAs(await hosts[host](routes()), "ada");
      const todo = { title: "Thé ☕", due: "2030-01-31T09:30:00.123456Z", extra: { a: [1, null] } };
      const created = await outcome(call("POST /todos", todo));
      expect(created).toMatchObject({ status: 201, body: { ...todo, id: 1, owner_id: "ada", key: null } });
      expect(await outcome(call("GET /todos/1"))).toEqual({ ...created, status: 200 });
      expect(await outcome(call("PATCH /todos/1"))).toEqual({ status: 204 });
      expect((await outcome(call("GET /todos?done=true"))).body).toEqual({
        todos: [{ id: 1, title: "Thé ☕", done: true }],
      });
      expect(await outcome(call("DELETE /todos/1"))).toEqual({ status: 204 });
      expect((await call("DELETE /todos/1")).status).toBe(404);
      expect(await outcome(call("DELETE /todos"))).toEqual({ status: 204 });
      expect((await outcome(call("GET /todos"))).body).toEqual({ todos: [] });
    });

    test("another owner's row looks like a missing one", async () => {
      await add("Mine");
      expect(await bob("GET /todos/1")).toEqual({
        status: 404,
        body: { message: "not found", code: "not_found", ref: expect.any(String), action: "none", status: 404 },
      });
      expect(await bob("PATCH /todos/1")).toMatchObject({
        status: 409,
        body: { message: 'not yours, or "done" already' },
      });
    });

    test.each(["owner_id", "ownerId", "OwnerID", "owner-id", "__proto__"])("%s cannot set the owner", async (name) => {
      await add("Mine");
      expect(await bob("POST /todos", `{"title":"x","${name}":"ada"}`)).toEqual(invalid({ [name]: unknown }));
      expect((await bob(`POST /todos?${name}=ada`, { title: "y" })).body.owner_id).toBe("bob");
      expect((await bob(`GET /todos/1?${name}=ada`)).status).toBe(404);
      expect((await bob(`GET /todos?${name}=ada`)).body.todos).toMatchObject([{ title: "y" }]);
      expect((await bob(`DELETE /todos?${name}=ada`)).status).toBe(400);
    });

    test("the body cannot set what the path names, and other inputs take any spelling, once", async () => {
      await add("One", "Two");
      expect(await ada("PATCH /todos/1", { id: 2 })).toEqual(invalid({ id: unknown }));
      const twice = { newPriority: "high", new_priority: "low" };
      expect(await ada("PATCH /todos/1", twice)).toEqual(invalid({ new_priority: "given more than once" }));
      await ada("PATCH /todos/1", { newPriority: "high" });
      expect((await ada("GET /todos/1?todo_id=2")).body).toMatchObject({ id: 1, priority: "high" });
    });

    test(".param gives a default and bounds", async () => {
      await add("One", "Two", "Three");
      expect((await ada("GET /todos?utm_source=mail")).body.todos).toHaveLength(2);
      expect((await ada("GET /todos?pageSize=3")).body.todos).toHaveLength(3);
      expect(await ada("GET /todos?page_size=101&done=yes")).toEqual(
        invalid({ page_size: "must be at most 100, got 101", done: 'expected true or false, got "yes"' }),
      );
    });

    test(".map takes each row or the one row, and .mapall the list with the arguments", async () => {
      await add("One", "Two");
      expect((await ada("GET /todos/cards")).body).toEqual(["One", "Two"].map((title) => ({ title, status: "open" })));
      expect((await ada("GET /todos/page?page_size=1")).body).toEqual({ last: 1, page_size: 1 });
      expect((await ada("GET /stats/fresh")).body).toEqual({ count: 2 });
    });

    test("a URL's text is decoded once, and read as each input's type", async () => {
      const { body } = await ada(`GET /échos/a%2Fb%2520+'?ids=1&ids=-2&ratio=1e-2&doc={"a":1}`);
      expect(body).toEqual({ word: "a/b%20+'", ids: [1, -2], ratio: 0.01, doc: { a: 1 } });
      for (const list of ["ids[]=1&ids[]=2", "ids%5B0%5D=1&ids%5B1%5D=2"]) {
        expect((await ada(`GET /échos/a?${list}`)).body.ids).toEqual([1, 2]);
      }
    });

    test.each([
      ["[12345678901234567891]", "the number 12345678901234567891 cannot be kept exactly: send it as a string"],
      ["[1e999]", "the number 1e999 cannot be kept exactly: send it as a string"],
      ["[".repeat(129) + "]".repeat(129), "the JSON is nested more than 128 deep"],
    ])("JSON that would not come back as it was sent is refused: %#", async (json, message) => {
      const refusal = { status: 400, body: { message } };
      expect(await ada("POST /todos", `{"title":"x","extra":${json}}`)).toMatchObject(refusal);
      expect(await ada(`GET /échos/a?doc=${json}`)).toMatchObject(refusal);
    });

    test.each([
      ["GET /todos/abc", undefined, "todoId"],
      ["GET /todos/1.0", undefined, "todoId"],
      ["GET /todos/0x1", undefined, "todoId"],
      ["GET /todos/2147483648", undefined, "todoId"],
      ["GET /todos/9007199254740993", undefined, "todoId"],
      ["GET /échos/%ff", undefined, "word"],
      ["GET /échos/%00", undefined, "word"],
      ["GET /échos/a?ids=1&ids=x", undefined, "ids[1]"],
      ["GET /échos/a?ratio=1&ratio=2", undefined, "ratio"],
      ["GET /échos/a?ratio=1e999", undefined, "ratio"],
      ["GET /todos/page", undefined, "page_size"],
      ["DELETE /todos?don=true", undefined, "don"],
      ["DELETE /todos/1?done=true", undefined, "done"],
      ["PATCH /todos/1?newPriority=high", undefined, "newPriority"],
      ["DELETE /todos", { done: true }, "done"],
      ["POST /todos", {}, "title"],
      ["POST /todos", { title: null }, "title"],
      ["POST /todos", { title: "a\0b" }, "title"],
      ["POST /todos", { title: "\ud800" }, "title"],
      ["POST /todos", { title: "x".repeat(41) }, "title"],
      ["POST /todos", { title: "x", key: "123" }, "key"],
      ["POST /todos", { title: "x", due: "2030-02-30T00:00:00Z" }, "due"],
      ["POST /todos", { title: "x", extra: "\0" }, "extra"],
      ["PATCH /todos/1", { new_priority: "urgent" }, "new_priority"],
    ])("%s with %j is a 400 that names %s", async (route, body, field) => {
      expect(await ada(route, body)).toEqual(invalid({ [field]: expect.any(String) }));
    });

    test("a violated constraint is a 4xx that does not name it", async () => {
      await add("One");
      const bodies = [{ title: "One" }, { title: "Two", parent: 99 }, { title: "" }];
      const results = await Promise.all(bodies.map((body) => ada("POST /todos", body)));
      expect(results.map(({ status }) => status)).toEqual([409, 409, 400]);
      expect(JSON.stringify(results)).not.toContain("todos_");
    });

    test("a 500's cause goes to the log with its ref, and not to the client", async () => {
      const log = vi.spyOn(console, "error").mockImplementation(quiet);
      const { body } = await as("ada", { onError: undefined })("GET /broken?token=SECRET");
      expect(body).toEqual({ message: "internal error", code: "internal", ref: body.ref, action: "none", status: 500 });
      expect(log.mock.calls[0].join(" ")).toMatch(new RegExp(`GET /broken 500 ${body.ref} .*division by zero`));
      log.mockRestore();
    });

    test("auth sees the route and its parameters, and a db function sees the caller", async () => {
      const caller = { org_key: crypto.randomUUID() };
      const options = { auth: vi.fn(() => caller), db: vi.fn((_, run) => run(database.db)) };
      expect((await as("ada", options)("GET /orgs/acme/key")).body).toEqual({ key: caller.org_key });
      await as("ada", options)("GET /stats/count");
      expect(options.auth.mock.calls.map(([, info]) => info)).toEqual([
        { route: "GET /orgs/{org}/key", params: { org: "acme" } },
      ]);
      expect(options.db.mock.calls.map(([seen]) => seen)).toEqual([caller, undefined]);
      expect((await as("ada", { auth: () => ({ org_key: "not a uuid" }) })("GET /orgs/acme/key")).status).toBe(500);
    });
  },
  { schema },
);

function faked(options) {
  const queries = {
    getTodo: vi.fn(async ({ todo_id }) => (todo_id === 1 ? { id: 1 } : null)),
    createTodo: vi.fn(async (params) => params),
    listTodos: async () => [],
    countTodos: async () => ({ count: 7 }),
  };
  const routes = new TodosRoutes({ queries, auth, onError: quiet, ...options });
  return { routes, queries, call: callAs(inProcess(routes), "ada") };
}

test.each([
  ["gives null", () => null, 401],
  ["gives a caller without the field", () => ({ owner: "ada" }), 401],
  ["gives a null field", async () => ({ ownerId: null }), 401],
  ["returns a Response", () => new Response(null, { status: 403 }), 401],
  ["returns an HttpError", () => new HttpError(403, "suspended"), 403],
  ["throws", () => Promise.reject(new Error("SECRET")), 401],
  ["finds the database down", () => Promise.reject(Object.assign(new Error("SECRET"), { code: "57P01" })), 503],
  ["throws an HttpError", () => Promise.reject(new HttpError(403, "suspended")), 403],
])("when auth %s, no query runs", async (_, auth, status) => {
  const { call, queries } = faked({ auth });
  const response = await call("GET /todos/1");
  expect([response.status, response.headers.has("www-authenticate")]).toEqual([status, status === 401]);
  expect(await response.text()).not.toContain("SECRET");
  expect(queries.getTodo).not.toHaveBeenCalled();
});

test("mistakes in the options fail at once", () => {
  expect(() => faked({ auth: undefined })).toThrow('POST /todos is not .public, so the routes need an "auth" function');
  expect(() => faked({ queries: undefined })).toThrow('routes need "db"');
  for (const origin of ["*", "null", "example.com", "localhost:3000", "https://*.example.com", "https://a.com/path"]) {
    expect(() => faked({ trustedOrigins: [origin] })).toThrow("is not an origin");
  }
});

test.each([
  ["GET /todos/1", "no-store", null],
  ["GET /todos/2", "no-store", null],
  ["GET /todos/cards", "private, max-age=5400", "Authorization, Cookie, x-user"],
  ["GET /todos/page?page_size=1", "private, max-age=60", "Authorization, Cookie, x-user"],
  ["GET /todos/cards?done=7", "no-store", null],
  ["GET /stats/count", "public, max-age=300", null],
  ["GET /stats/fresh", "no-cache", null],
])("%s has Cache-Control: %s", async (route, cacheControl, vary) => {
  const { headers } = await faked().call(route);
  expect([headers.get("cache-control"), headers.get("vary")]).toEqual([cacheControl, vary]);
});

test("onError can change the format, but not by accident, and its own failure is survived", async () => {
  const own = (error) => ({ status: 422, headers: { "X-Ref": error.ref }, body: { error: error.message } });
  expect(await outcome(faked({ onError: own }).call("GET /todos/2"))).toEqual({
    status: 422,
    body: { error: "not found" },
  });
  const log = vi.spyOn(console, "error").mockImplementation(quiet);
  for (const onError of [
    () => new Response("logged"),
    () => Promise.reject(new Error("oops")),
    () => ({ body: 1, status: 99 }),
  ]) {
    expect(await outcome(faked({ onError }).call("GET /todos/2"))).toMatchObject({
      status: 404,
      body: { code: "not_found" },
    });
  }
  log.mockRestore();
});

describe.each(["fetch", "node:http"])("through %s", (host) => {
  const mounted = async (options) => callAs(await hosts[host](faked(options).routes), "ada");

  test("404, 405, OPTIONS and HEAD behave as HTTP says", async () => {
    const call = await mounted();
    for (const path of ["/", "/todos/", "/todos/1/x", "//todos", "/TODOS"])
      expect((await call(`GET ${path}`)).status).toBe(404);
    for (const [method, status] of Object.entries({ PUT: 405, OPTIONS: 204 })) {
      const response = await call(`${method} /todos/1`);
      expect([response.status, response.headers.get("allow")]).toEqual([status, "DELETE, GET, HEAD, OPTIONS, PATCH"]);
    }
    const head = await call("HEAD /stats/count");
    expect([head.status, head.headers.get("content-length"), await head.text()]).toEqual([200, "11", ""]);
    expect(await outcome(call("HEAD /todos/2"))).toEqual({ status: 404 });
  });

  test.each([
    ['{"title":"a"} x', 400],
    ['{"title":', 400],
    ["[]", 400],
    ["null", 400],
    [new Uint8Array([...Buffer.from('{"title":"'), 0xff, ...Buffer.from('"}')]), 400],
    ['\uFEFF{"title":"a"}\r\n', 201],
  ])("the body %j is a %d", async (body, status) => {
    expect((await (await mounted())("POST /todos", body)).status).toBe(status);
  });

  test.each([
    [{ "sec-fetch-site": "same-origin" }, 201],
    [{ "sec-fetch-site": "same-site", origin: "https://blog.example" }, 403],
    [{ "sec-fetch-site": "cross-site", origin: "https://other.example" }, 403],
    [{ origin: "https://other.example" }, 403],
    [{ origin: "null" }, 403],
    [{ "sec-fetch-site": "cross-site", origin: "https://app.example" }, 201],
  ])("a POST with %j is a %d, and a GET passes", async (headers, status) => {
    const call = await mounted({ trustedOrigins: ["https://App.example:443/"] });
    expect((await call("POST /todos", { title: "a" }, headers)).status).toBe(status);
    const read = await call("GET /todos/1", undefined, headers);
    const shared = headers.origin === "https://app.example" ? headers.origin : null;
    expect([read.status, read.headers.get("access-control-allow-origin")]).toEqual([200, shared]);
  });

  test("only a trusted origin's preflight is granted", async () => {
    const call = await mounted({ trustedOrigins: ["https://app.example"] });
    const asking = { "access-control-request-method": "DELETE", "access-control-request-headers": "x-user" };
    const preflight = async (origin) =>
      Object.fromEntries((await call("OPTIONS /todos/1", undefined, { ...asking, origin })).headers);
    expect(await preflight("https://app.example")).toMatchObject({
      "access-control-allow-origin": "https://app.example",
      "access-control-allow-methods": "DELETE",
      "access-control-allow-headers": "x-user",
      vary: "Origin",
    });
    expect(await preflight("https://other.example")).not.toHaveProperty("access-control-allow-origin");
  });
});

test.each(Object.keys(hosts))("%s refuses other media types and large bodies", async (host) => {
  const call = callAs(await hosts[host](faked().routes), "ada");
  const statusWith = async (type) => (await call("POST /todos", '{"title":"a"}', { "content-type": type })).status;
  expect(await statusWith("Application/JSON; charset=UTF-8")).toBe(201);
  for (const type of ["text/plain", "text/plain; x=application/json", "application/x-www-form-urlencoded"]) {
    expect(await statusWith(type)).toBe(415);
  }
  expect(await outcome(call("POST /todos", { title: "a", extra: "é".repeat(150) }))).toMatchObject({
    body: { code: "too_large" },
  });
});

test("a body of unknown length is refused at the cap, before it ends", async () => {
  const { routes } = faked();
  const body = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(100)) });
  const endless = { method: "POST", body, duplex: "half", headers: { "x-user": "ada" } };
  expect((await inProcess(routes)("/todos", endless)).status).toBe(413);

  const socket = await rawConnection(await listen(routes.listener));
  socket.write(
    `POST /todos HTTP/1.1\r\nhost: a\r\nx-user: ada\r\ntransfer-encoding: chunked\r\n\r\n200\r\n${" ".repeat(512)}\r\n`,
  );
  expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413.*connection: close/s);
});

test("a page on the server's own host needs no Sec-Fetch-Site", async () => {
  const base = await listen(faked().routes.listener);
  const call = callAs((path, init) => fetch(base + path, init), "ada");
  expect((await call("POST /todos", { title: "a" }, { origin: base })).status).toBe(201);
});

test("as middleware it leaves other requests to the app, and sees what earlier middleware added", async () => {
  const { routes } = faked({ auth: ({ raw }) => raw.user });
  const app = express().use(express.urlencoded(), (request, response, next) => {
    request.user = { ownerId: "ada" };
    response.vary("Accept-Language");
    next();
  });
  app.use(routes.listener).put("/todos/:id", (_, response) => response.json("hand-written"));
  const base = await listen(app);
  expect((await outcome(fetch(`${base}/todos/1`, { method: "PUT" }))).body).toBe("hand-written");
  // Nothing shows what `raw.user` came from.
  expect((await fetch(`${base}/todos/cards`)).headers.get("vary")).toBe("*, Accept-Language");
  expect((await fetch(`${base}/todos`, { method: "POST", body: new URLSearchParams({ title: "a" }) })).status).toBe(
    415,
  );
});

test.each([
  ["12345678901234567891", 400],
  ["10000000000000001", 400],
  ["-1234567890123456789012345", 400],
  ["1e999", 400],
  ["9007199254740991", 201],
  ["6.02e23", 201],
  ["0.30000000000000004", 201],
])("behind express.json(), which may have rounded it, %s is a %i", async (number, status) => {
  const base = await listen(express().use(express.json(), faked({ auth: () => ({ ownerId: "ada" }) }).routes.listener));
  const text = `{"title":"a","extra":{"n":[${number}]}}`;
  const headers = { "content-type": "application/json" };
  for (const body of [text, new Blob([text]).stream()]) {
    expect((await fetch(`${base}/todos`, { method: "POST", headers, body, duplex: "half" })).status).toBe(status);
  }
});

test("basePath is for a framework that keeps its prefix in the URL", async () => {
  const { call } = faked({ basePath: "/api/" });
  expect([(await call("GET /api/todos/1")).status, (await call("GET /todos/1")).status]).toEqual([200, 404]);
});

test("tsc accepts the generated code and its uses, and catches mistakes", async () => {
  project.write({
    "use.ts": `import { createServer } from "node:http";
import { combine } from "agentflow/http";
import { Session } from "agentflow/session";
import type { Database } from "agentflow/sql";
import { scriptedModel } from "agentflow/testing";
import { HelperAgent, HelperAgentServer, TriagerAgent, TriagerAgentServer } from "./help_af.js";
import { TodosRoutes } from "./todos_af.js";
declare const db: Database;
const auth = async () => ({ ownerId: "a", org_key: "k", role: "admin" });
const routes = new TodosRoutes({ auth, db: (caller, run) => run(caller?.role ? db : db) });
new TodosRoutes({ auth, queries: { countTodos: async () => ({ count: 1 }) } });
// @ts-expect-error: no auth
new TodosRoutes({ db });
// @ts-expect-error: the caller lacks a field
new TodosRoutes({ db, auth: () => ({ ownerId: "a" }) });
// @ts-expect-error: the fake's row is wrong
new TodosRoutes({ auth, queries: { countTodos: async () => ({ count: "1" }) } });

const model = scriptedModel([]);
const agent = new HelperAgent<{ id: string }>({ model, tools: { refund: () => "ok" } });
const chat = new HelperAgentServer({
  agent,
  prepare: (_, { params }) => ({ input: { user: "a" }, context: { id: "a" }, session: new Session({ agent, id: params["id"]! }) }),
  canApprove: (_, call, { context }) => call.name === "refund" && { by: context.id },
});
// @ts-expect-error: no input
new HelperAgentServer({ agent, prepare: () => ({ context: { id: "a" } }) });
new TriagerAgentServer({
  agent: new TriagerAgent({ model }),
  prepare: async () => ({ input: { user: "a" }, messages: [] }),
  done: (_, result) => result.status === "done" && result.output.urgent,
});
createServer(combine(routes, chat).listener);
`,
  });
  expect(await project.tsc()).toMatchObject({ code: 0, output: "" });
  project.write({ "maps.ts": files["maps.ts"].replace("): Card => ({ title,", ") => ({ name: title,") });
  expect((await project.tsc()).output).toMatch(/todos_af\.ts.*Card/s);
});
