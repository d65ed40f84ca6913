// Generated routes beside Fastify with pg, on real Postgres over loopback HTTP.
import { fork } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { runSql } from "agentflow/sql";
import { connect as openPool, hasPostgres, startPostgres } from "../test/support/postgres.js";
import { compare, target } from "./harness.js";
import { af, createProject, node } from "./project.js";

if (!hasPostgres) throw new Error("set POSTGRES_BIN to the folder that holds initdb");

const connections = 32;
const schema = `CREATE TABLE notes (
  id serial PRIMARY KEY, owner_id text NOT NULL, body text NOT NULL, pinned boolean NOT NULL,
  created_at timestamptz NOT NULL, updated_at timestamptz NOT NULL
);`;
// Whole milliseconds with no trailing zero, so that every contender writes the same bytes.
const rows = `INSERT INTO notes (owner_id, body, pinned, created_at, updated_at)
SELECT 'ada', 'Note ' || n || ': buy oat milk and call the dentist', n % 2 = 0, at, at + interval '1 day'
FROM generate_series(1, 500) n, LATERAL (SELECT timestamptz '2030-01-31 09:30:00.123Z' + n * interval '1 minute') t (at)`;
const select = "SELECT id, body, pinned, created_at, updated_at FROM notes";
const queries = { one: `${select} WHERE id = $1 AND owner_id = $2`, list: `${select} WHERE owner_id = $1 ORDER BY id` };

const root = createProject({
  "agentflow.json": JSON.stringify({ sql: { schema: "schema.sql" } }),
  "schema.sql": schema,
  "main.af": `.route GET /notes/{id} GetNote\n.auth owner_id\n.sql :one\n${queries.one}
.route GET /notes ListNotes\n.auth owner_id\n.sql :many\n${queries.list}\n`,
});
node([af, "gen"], root);
const module = join(root, "main.js");
buildSync({ entryPoints: [join(root, "main_af.ts")], outfile: module });

/** Sends `count` requests in turn and gives the last body. A full HTTP client would cost more than the servers do. */
function exchange(socket, path, count) {
  const request = `GET ${path} HTTP/1.1\r\nhost: localhost\r\nx-user: ada\r\n\r\n`;
  let chunks = [];
  let missing = 0;
  return new Promise((resolve) => {
    socket.on("data", function read(chunk) {
      if (chunks.length === 0) {
        const start = chunk.indexOf("\r\n\r\n") + 4;
        const head = chunk.toString("latin1", 0, start);
        if (!head.startsWith("HTTP/1.1 200")) throw new Error(`${path}: ${chunk}`);
        missing = Number(/content-length: (\d+)/i.exec(head)[1]);
        chunk = chunk.subarray(start);
      }
      chunks.push(chunk);
      if ((missing -= chunk.length) > 0) return;
      if (--count === 0) {
        socket.off("data", read);
        return resolve(Buffer.concat(chunks));
      }
      chunks = [];
      socket.write(request);
    });
    socket.write(request);
  });
}

async function start(contender, settings) {
  const child = fork(join(import.meta.dirname, "routes-server.js"), [JSON.stringify({ contender, ...settings })]);
  const [port] = await once(child, "message");
  const sockets = Array.from({ length: connections }, () => connect({ port, host: "127.0.0.1", noDelay: true }));
  return {
    load: async (path, each) => String((await Promise.all(sockets.map((socket) => exchange(socket, path, each))))[0]),
    async stop() {
      for (const socket of sockets) socket.destroy();
      child.disconnect();
      await once(child, "exit");
    },
  };
}

const postgres = await startPostgres();
const pool = openPool(postgres.url);
await runSql(pool, `ALTER DATABASE postgres SET timezone = 'UTC'; ${schema} ${rows}; ANALYZE`);
await pool.end();

for (const named of [false, true]) {
  const servers = {};
  for (const name of ["agentflow", "fastify", "hand-written"]) {
    servers[name] = await start(name, { url: postgres.url, named, module, queries });
  }
  for (const [title, path, each, atLeast] of [
    ["One row", "/notes/7", 20, 1],
    ["500 rows with timestamps", "/notes", 2, 1.5],
  ]) {
    // Each server has its own engine to warm.
    for (const { load } of Object.values(servers)) await load(path, each * 10);
    const contenders = Object.entries(servers).map(([name, { load }]) => [name, () => load(path, each)]);
    const mode = `${named ? "named" : "unnamed"} statements, ${connections} connections`;
    const times = await compare(`${title}, ${mode} (per request)`, Object.fromEntries(contenders), {
      per: connections * each,
      rounds: 15,
    });
    target("requests a second, against Fastify", times.fastify / times.agentflow, { atLeast });
  }
  for (const server of Object.values(servers)) await server.stop();
}
await postgres.stop();
