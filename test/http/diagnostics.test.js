import { basename, dirname } from "node:path";
import { compile, renderDiagnostic } from "agentflow/compiler";
import { expect, test } from "vitest";
import { createProject } from "../support/project.js";
import { files } from "./todos.js";

const get = ".route GET /todos/{todo_id} GetTodo\n.auth owner_id\n";
const count = (address) => `.route ${address} CountTodos\n`;

/** The codes that each source gets. Each is a directory of its own. */
const cases = [
  [".route GET /todos", "AF501"],
  [".route GET /todos\n.sql :one\nSELECT 1 AS n", "AF501"],
  [".route GET /n db.Count\n.sql :one\nSELECT 1 AS n", "AF501"],
  [".agent chat\n.serve /chat", "AF501"],
  [count("get /n"), "AF502"],
  [".agent chat\n.serve GET /chat", "AF502"],
  [count("GET n"), "AF503"],
  [count("GET /n/:id"), "AF503"],
  [count("GET /n?all=1"), "AF503"],
  [count("GET /a//b"), "AF503"],
  [count("GET /a/../b"), "AF503"],
  [count("GET /n/{rest...}"), "AF503"],
  [count("GET /{a_b}/{aB}"), "AF504"],
  [get.replace("{todo_id}", "{id}"), "AF505"],
  [".route DELETE /todos/{id} ClearTodos\n.auth owner_id", "AF505"],
  [get.replace("/todos", "/{OwnerID}"), "AF506"],
  [".route GET /n/{ids} Some\n.sql :one\nSELECT @ids::int[] AS ids", "AF507"],
  [count("GET /n") + count("GET /n"), "AF508"],
  [get + get.replace("todo_id", "todoId"), "AF508"],
  [get + count("GET /{kind}/count") + ".param kind", "AF508"],
  [`${count("POST /chat")}.agent chat\n.serve POST /chat`, "AF508"],
  [`${get}.public`, "AF509"],
  [`${get}.status 404`, "AF510"],
  [`${get}.empty 500 broken`, "AF511"],
  [`${get}.empty 409`, "AF511"],
  [".route DELETE /todos ClearTodos\n.auth owner_id\n.wrap todos", "AF512"],
  [`${get}.status 204\n.wrap todo`, "AF512"],
  [`${get}.wrap my todo`, "AF513"],
  [`${get}.map todoCard card`, "AF514"],
  [`${get}.map todoCard`, "AF515"],
  [".route GET /t ListTodos\n.auth owner_id\n.map a\n.mapall b", "AF515 AF516"],
  [`${get}.cache 366d`, "AF517"],
  [`${get}.cache 300`, "AF517"],
  [`${get}.cache 5 minutes`, "AF517"],
  [`${count("POST /n")}.cache 5m`, "AF518"],
  [`${get}.cache public, max-age=60`, "AF519"],
  [`${get}.maxbytes 10`, "AF520"],
  [".route GET /clear ClearTodos\n.auth owner_id", "AF521"],
  [".route GET /take Take\n.sql :many\nWITH gone AS (DELETE FROM todos RETURNING id) TABLE gone", "AF521"],
  ['.route GET /t ListTodos\n.auth owner_id\n.param page_size = "ten"', "AF224"],
  [get + count("GET /todos/count") + count("HEAD /todos/count") + count("GET /todos/") + count("GET /"), ""],
];

const project = createProject({
  "agentflow.json": files["agentflow.json"],
  "schema.sql": files["schema.sql"],
  "queries.sql": files["queries.sql"],
  ...Object.fromEntries(cases.map(([source], index) => [`${index}/api.af`, `${source}\n`])),
  "auth/api.af": `${get.replace(".auth owner_id", ".auth ownr_id")}${count("GET /n")}.param size`,
});
const { diagnostics } = await compile(["./..."], { cwd: project.root });
const foundIn = (folder) =>
  diagnostics.filter(({ location }) => basename(dirname(location.source.path)) === String(folder));

test.each(cases.map((each, index) => [...each, index]))("%j gives %s", (_, codes, index) => {
  expect(
    foundIn(index)
      .map(({ code }) => code)
      .join(" "),
  ).toBe(codes);
});

test("an .auth or .param that the query lacks is an error on a route too", () => {
  expect(foundIn("auth").map(({ severity, location }) => [severity, location.source.slice(location)])).toEqual([
    ["error", "ownr_id"],
    ["error", "size"],
  ]);
});

test("what users read", async () => {
  const rendered = cases
    .flatMap((_, index) => foundIn(index))
    .map((found) => renderDiagnostic(found, { showPath: basename }));
  await expect(`${rendered.join("\n\n")}\n`).toMatchFileSnapshot("__snapshots__/diagnostics.txt");
});
