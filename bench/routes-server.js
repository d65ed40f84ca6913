// One contender of routes.js, in a process of its own. It tells its parent the port.
import { once } from "node:events";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import { namedStatements } from "agentflow/sql";
import Fastify from "fastify";
import pg from "pg";

const { contender, url, named, module, queries } = JSON.parse(process.argv[2]);
const pool = new pg.Pool({ connectionString: url });
const statement = (name, values) => ({ name: named ? name : undefined, text: queries[name], values });

async function listen(listener) {
  // Connections wait while the other contenders run.
  const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

async function agentflow() {
  const { MainRoutes } = await import(pathToFileURL(module).href);
  const auth = (request) => ({ owner_id: request.headers.get("x-user") });
  return listen(new MainRoutes({ db: named ? namedStatements(pool) : pool, auth }).listener);
}

/** With schemas for its inputs and its responses, as Fastify recommends for speed. */
async function fastify() {
  const [integer, string, time] = [{ type: "integer" }, { type: "string" }, { type: "string", format: "date-time" }];
  const properties = { id: integer, body: string, pinned: { type: "boolean" }, created_at: time, updated_at: time };
  const note = { type: "object", properties, required: Object.keys(properties) };
  const params = { type: "object", properties: { id: integer }, required: ["id"] };

  const app = Fastify();
  app.addHook("onRequest", (request, reply, next) => {
    if (!request.headers["x-user"]) return void reply.code(401).send();
    reply.header("cache-control", "no-store");
    next();
  });
  app.get("/notes/:id", { schema: { params, response: { 200: note } } }, async (request, reply) => {
    const { rows } = await pool.query(statement("one", [request.params.id, request.headers["x-user"]]));
    return rows[0] ?? reply.code(404).send();
  });
  app.get("/notes", { schema: { response: { 200: { type: "array", items: note } } } }, async (request) => {
    return (await pool.query(statement("list", [request.headers["x-user"]]))).rows;
  });
  await app.listen({ port: 0, host: "127.0.0.1" });
  return app.server;
}

/** No routing, checks or errors, and timestamps rewritten as text. */
function handWritten() {
  pg.types.setTypeParser(pg.types.builtins.TIMESTAMPTZ, (text) => `${text.slice(0, 10)}T${text.slice(11, -3)}Z`);
  return listen(async ({ url, headers }, response) => {
    const [id, owner] = [url.slice("/notes/".length), headers["x-user"]];
    const { rows } = await pool.query(id ? statement("one", [id, owner]) : statement("list", [owner]));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify(id ? rows[0] : rows));
  });
}

const server = await { agentflow, fastify, "hand-written": handWritten }[contender]();
process.on("disconnect", () => process.exit());
process.send(server.address().port);
