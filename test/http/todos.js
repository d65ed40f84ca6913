// A project with a route for each thing that routes can do.

export const schema = `
CREATE TYPE priority AS ENUM ('low', 'high');
CREATE TABLE todos (
  id serial PRIMARY KEY,
  owner_id text NOT NULL,
  title varchar(40) NOT NULL CHECK (title <> ''),
  done boolean NOT NULL DEFAULT false,
  priority priority NOT NULL DEFAULT 'low',
  parent int REFERENCES todos,
  key uuid,
  due timestamptz,
  extra jsonb,
  UNIQUE (owner_id, title)
);`;

const queries = `
-- name: CreateTodo :one
INSERT INTO todos (owner_id, title, parent, key, due, extra)
VALUES (@owner_id, @title, sqlc.narg(parent), sqlc.narg(key), sqlc.narg(due), sqlc.narg(extra)) RETURNING *;
-- name: GetTodo :one
SELECT * FROM todos WHERE id = @todo_id AND owner_id = @owner_id;
-- name: ListTodos :many
SELECT id, title, done FROM todos
WHERE owner_id = @owner_id AND (sqlc.narg(done) IS NULL OR done = sqlc.narg(done)) ORDER BY id LIMIT @page_size;
-- name: DeleteTodo :execrows
DELETE FROM todos WHERE id = @id AND owner_id = @owner_id;
-- name: ClearTodos :exec
DELETE FROM todos WHERE owner_id = @owner_id AND (sqlc.narg(done) IS NULL OR done = sqlc.narg(done));
-- name: CountTodos :one
SELECT count(*) FROM todos;`;

const routes = `.route POST /todos CreateTodo
.auth ownerId
.status 201
.maxbytes 300
Creates a todo. It belongs to the caller */ alone.

.route GET /todos/{todoId} GetTodo
.auth ownerId

.route GET /todos ListTodos
.auth ownerId
.param page_size int(1..100) = 2 How many.
.wrap todos

.route GET /todos/cards ListTodos
.auth ownerId
.param page_size = 50
.map todoCard type(card)
.cache 1h30m

.route GET /todos/page ListTodos
.auth ownerId
.mapall options
.cache max-age=60

.route DELETE /todos/{id} DeleteTodo
.auth ownerId

.route DELETE /todos ClearTodos
.auth ownerId

.route PATCH /todos/{id} FinishTodo
.auth ownerId
.empty 409 not yours, or "done" already
.sql :execrows
UPDATE todos SET done = true, priority = coalesce(sqlc.narg(new_priority), priority)
WHERE id = @id AND owner_id = @owner_id AND NOT done

.route GET /stats/count CountTodos
.public
.cache 5m

.route GET /stats/fresh CountTodos
.public
.map slowCount
.wrap count
.cache no-cache

.route GET /échos/{word} Echo
.public
.sql :one
SELECT @word::text AS word, sqlc.narg(ids)::int[] AS ids, sqlc.narg(ratio)::float8 AS ratio, sqlc.narg(doc)::jsonb AS doc

.route GET /orgs/{org}/key OrgKey
.param org For auth to check.
.auth org_key
.sql :one
SELECT @org_key::uuid AS key

.route GET /broken Broken
.public
.sql :one
SELECT 1 / (SELECT count(*) FROM todos WHERE title = 'SECRET') AS never

.type card
.field title
.field status enum(open, done)
.field children? []type(card)
`;

const agents = `.title Help
Help <!user>.

.tool refund
.approve
Refunds the order.

.agent helper
.serve POST /chats/{id}
Answers questions.

.output triage
.field urgent bool
.field order_id?

.agent triager
.tools none
.returns triage
.serve PUT /triage
`;

const maps = `import type { Card, TodosQueries } from "./todos_af.js";
type Rows = Awaited<ReturnType<TodosQueries["listTodos"]>>;
export const todoCard = ({ title, done }: Rows[number]): Card => ({ title, status: done ? "done" : "open" });
export const options = (rows: Rows, { page_size }: { page_size: number }) => ({ last: rows.at(-1)?.id, page_size });
export const slowCount = async ({ count }: { count: number }) => count;
`;

export const files = {
  "agentflow.json": { sql: { schema: "schema.sql", queries: "queries.sql" } },
  "schema.sql": schema,
  "queries.sql": queries,
  "todos.af": routes,
  "help.af": agents,
  "maps.ts": maps,
};

/** The `x-user` header says who is calling. */
export const auth = (request) => request.headers.get("x-user") && { ownerId: request.headers.get("x-user") };

/** Adds a user's header, and JSON if there is a body. */
export function callAs(call, user) {
  return (route, body, headers = {}) => {
    const [method, path] = route.split(" ");
    const isRaw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    const type = body === undefined ? {} : { "content-type": "application/json" };
    return call(path, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: { "x-user": user, ...type, ...headers },
    });
  };
}
