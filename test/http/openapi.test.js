import { Validator } from "@seriousme/openapi-schema-validator";
import { combine } from "agentflow/http";
import { Session } from "agentflow/session";
import { embeddedPostgres } from "agentflow/sql";
import { scriptedModel } from "agentflow/testing";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { createProject, generate } from "../support/project.js";
import { inProcess, outcome } from "./support.js";
import { auth, callAs, files, schema } from "./todos.js";

const project = await generate({ ...files, "package.json": { name: "todo-app", version: "2.1.0", type: "module" } });
const document = JSON.parse((await project.af("openapi")).stdout);
const json = "application/json";

test("a third-party validator accepts the document, and resolves every reference", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(validator.resolveRefs().paths["/todos"].post.requestBody.content[json].schema.required).toEqual(["title"]);
});

test("operations have unique ids, their prose, their security and only the client's inputs", () => {
  const operations = Object.values(document.paths).flatMap(Object.values);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(15);
  expect(document).toMatchObject({ info: { title: "todo-app", version: "2.1.0" }, security: [{ bearerAuth: [] }] });
  expect(document.paths["/stats/count"].get.security).toEqual([]);
  expect(document.paths["/todos"].post).toMatchObject({
    operationId: "createTodo",
    tags: ["todos"],
    summary: "Creates a todo.",
  });
  expect(document.paths["/todos"].get.parameters).toEqual([
    { name: "done", in: "query", required: false, schema: { type: "boolean" } },
    {
      name: "page_size",
      in: "query",
      required: false,
      description: "How many.",
      schema: { type: "integer", minimum: 1, maximum: 100, default: 2 },
    },
  ]);
  expect(Object.keys(document.components.schemas.CreateTodoBody.properties)).toEqual([
    "title",
    "parent",
    "key",
    "due",
    "extra",
  ]);
  expect(document.paths["/todos/{todoId}"].delete.parameters).toMatchObject([{ name: "todoId", in: "path" }]);
  expect(document.paths).not.toHaveProperty("/todos/{id}");
});

test("real requests and responses of every operation match the document", async () => {
  const db = await embeddedPostgres();
  onTestFinished(() => db.close());
  await db.exec(schema);
  const { HelperAgent, HelperAgentServer, TriagerAgent, TriagerAgentServer } = project.load("help_af.ts");
  const model = scriptedModel([
    "Hello.",
    { calls: [{ name: "refund" }] },
    { output: { urgent: true, order_id: null } },
    new Error("down"),
  ]);
  const helper = new HelperAgent({ model, tools: { refund: () => "ok" } });
  const shared = { onError() {}, prepare: () => ({ input: { user: "Ada" } }) };
  const withKey = (request) => auth(request) && { ...auth(request), org_key: crypto.randomUUID() };
  const app = combine(
    new (project.load("todos_af.ts").TodosRoutes)({ ...shared, db, auth: withKey }),
    new HelperAgentServer({
      ...shared,
      agent: helper,
      prepare: () => ({ ...shared.prepare(), session: new Session({ agent: helper, id: "1" }) }),
    }),
    new TriagerAgentServer({ ...shared, agent: new TriagerAgent({ model }) }),
  );
  const ajv = addFormats(new Ajv({ strict: false }));
  const problems = ({ content }, value) =>
    ajv.validate({ ...content[json].schema, components: document.components }, value) ? [] : ajv.errors;

  const untried = new Set(Object.values(document.paths).flatMap(Object.values));
  for (const [status, route, body, headers] of [
    [201, "POST /todos", { title: "One", due: "2030-01-31T09:30:00+01:00", extra: [1] }],
    [409, "POST /todos", { title: "One" }],
    [400, "POST /todos", { title: 1 }],
    [413, "POST /todos", { title: "x".repeat(400) }],
    [415, "POST /todos", { title: "x" }, { "content-type": "text/plain" }],
    [403, "POST /todos", { title: "x" }, { "sec-fetch-site": "cross-site" }],
    [401, "GET /todos", undefined, { "x-user": "" }],
    [200, "GET /todos"],
    [200, "GET /todos/1"],
    [404, "GET /todos/9"],
    [200, "GET /todos/cards"],
    [200, "GET /todos/page?page_size=1"],
    [200, "GET /stats/count"],
    [200, "GET /stats/fresh"],
    [200, "GET /échos/hi?ids=1"],
    [200, "GET /orgs/acme/key"],
    [500, "GET /broken"],
    [204, "PATCH /todos/1", { new_priority: "high" }],
    [409, "PATCH /todos/1"],
    [204, "DELETE /todos/1"],
    [204, "DELETE /todos"],
    [200, "POST /chats/1", { message: "Hi" }],
    [200, "POST /chats/1", { message: "Refund me" }],
    [403, "POST /chats/1", { decisions: { a: { approved: true } } }],
    [200, "PUT /triage", { message: "Help" }],
    [502, "PUT /triage", { message: "Help" }],
  ]) {
    const [method, path] = route.split(/[ ?]/);
    const template = Object.keys(document.paths).find((key) =>
      new RegExp(`^${key.replace(/\{.*?\}/g, "\\w+")}$`).test(path),
    );
    const operation = (document.paths[path] ?? document.paths[template])[method.toLowerCase()];
    untried.delete(operation);
    const result = await outcome(callAs(inProcess(app), "ada")(route, body, headers));
    expect(result.status, route).toBe(status);
    const described = operation.responses[status === 500 ? "default" : status];
    if (result.body === undefined) expect(described, route).not.toHaveProperty("content");
    else expect(problems(described, result.body), route).toEqual([]);
    if (body && status <= 400) expect(problems(operation.requestBody, body).length > 0, route).toBe(status === 400);
  }
  expect([...untried]).toEqual([]);
  expect(problems(document.paths["/todos/cards"].get.responses[200], [{ id: 1, title: "a", done: false }])).not.toEqual(
    [],
  );
  expect(problems(document.paths["/todos"].get.responses[200], [])).not.toEqual([]);
});

const agent = ".agent chat\n.serve POST /chat\n";

test("agentflow.json gives the title, servers and security schemes, and --out writes YAML", async () => {
  const securitySchemes = { session: { type: "apiKey", in: "cookie", name: "sid" } };
  const other = createProject({
    "chat.af": agent,
    "agentflow.json": { openapi: { title: "Chat", servers: ["/api"], securitySchemes } },
  });
  expect(await other.af("openapi", "--out", "docs/api.yaml")).toMatchObject({
    code: 0,
    stdout: "wrote docs/api.yaml\n",
  });
  const written = parse(other.read("docs/api.yaml"));
  expect(written).toMatchObject({
    info: { title: "Chat" },
    servers: [{ url: "/api" }],
    security: [{ session: [] }],
    components: { securitySchemes },
  });
  expect(await new Validator().validate(written)).toEqual({ valid: true });
});

test("a broken query outside the given paths is reported, and its routes are not left out in silence", async () => {
  const other = createProject({
    "agentflow.json": { sql: { schema: "db/schema.sql", queries: "db/queries.sql" } },
    "db/schema.sql": schema,
    "db/queries.sql": "-- name: Count :one\nSELECT count(*) FROM missing;",
    "api/api.af": ".route GET /count Count\n",
  });
  expect(await other.af("openapi", "api")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("missing"),
  });
});

test.each([
  ["there is nothing to describe", { "a.af": "Hello" }, "no .route or .serve found"],
  ["a file has errors", { "a.af": agent.replace("POST", "GET") }, "AF502"],
  ["two directories serve one path", { "a/a.af": agent, "b/b.af": agent }, "AF508"],
])("nothing is written when %s", async (_, sources, message) => {
  const other = createProject(sources);
  expect(await other.af("openapi", "-o", "api.json")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  });
  expect(other.exists("api.json")).toBe(false);
});
