// Durable threads on real Postgres, beside LangGraph with its Postgres checkpointer. The model answers at once.
// The server is a throwaway one on loopback, with fsync off for every contender.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { memoryThreads } from "agentflow/thread";
import { postgresThreads } from "agentflow/thread-pg";
import { threadQueue } from "agentflow/worker";
import { connect, hasPostgres, startPostgres } from "../test/support/postgres.js";
import { compare, median, report, target } from "./harness.js";
import { openContenders } from "./threads-contenders.js";

if (!hasPostgres) throw new Error("set POSTGRES_BIN to the folder that holds initdb");
const server = await startPostgres();
const pool = connect(server.url);
const contenders = await openContenders(pool);

async function mapContenders(make) {
  const entries = [];
  for (const [name, open] of Object.entries(contenders)) entries.push([name, await make(open)]);
  return Object.fromEntries(entries);
}

async function turnsPerSecond(title, turns, work, options) {
  const times = await compare(`${title}, per turn`, await mapContenders(work), { per: turns, unit: "ms", ...options });
  const peer = Math.min(times["LangGraph"], times["LangGraph, sync saves"]);
  target("turns per second over LangGraph's", peer / times.agentflow, { atLeast: 2 });
}

const onNewThreads = (count, turns) => (open) => () =>
  Promise.all(Array.from({ length: count }, async () => (await open(0))(turns)));

async function onLongThread(open) {
  const ask = await open(1000);
  return () => ask(10);
}

await turnsPerSecond("A new thread, 1 turn", 1, onNewThreads(1, 1));
await turnsPerSecond("A new thread, 10 turns", 10, onNewThreads(1, 10));
await turnsPerSecond("16 new threads at once, 10 turns each", 160, onNewThreads(16, 10), { rounds: 3 });
await turnsPerSecond("A thread of 1,000 messages, 10 turns", 10, onLongThread, { rounds: 3, roundMs: 1 });

async function walPerTurn(open, messages) {
  const position = async () => (await pool.query("SELECT pg_current_wal_insert_lsn() - '0/0' AS at")).rows[0].at;
  const samples = [];
  while (samples.length < 5) {
    const ask = await open(messages);
    const before = await position();
    await ask(2);
    samples.push(((await position()) - before) / 2);
  }
  return median(samples);
}

const written = [];
for (const messages of [10, 1000]) {
  const figures = await mapContenders((open) => walPerTurn(open, messages));
  written.push(report(`Write-ahead log per turn, at ${messages} messages`, figures, "bytes").agentflow);
}
target("bytes at 1,000 messages over bytes at 10", written[1] / written[0], { atMost: 1.05 });

/** What a worker asks each time that it has room, on a database where `size` threads wait. */
async function lookingForWork(size) {
  const db = connect(await server.createDatabase(), { allowExitOnIdle: true });
  const store = postgresThreads(db);
  await store.migrate();
  await db.query(`
    WITH t AS (
      INSERT INTO agentflow.threads (id, owner, agent, metadata, format)
      SELECT gen_random_uuid(), 'bench', 'bench', '{}', 1 FROM generate_series(1, ${size}) RETURNING id
    )
    INSERT INTO agentflow.messages (thread, key, body, status, created_at)
    SELECT id, '1', '{ "content": "Go" }', 'queued', clock_timestamp() FROM t;
    ANALYZE`);
  return async () => (await store.storage.dueAcrossOwners(32)).length;
}

const backlogs = { "2,000 threads": await lookingForWork(2000), "20,000 threads": await lookingForWork(20_000) };
const [short, long] = Object.values(await compare("Finding work in a backlog", backlogs, { unit: "ms", rounds: 9 }));
target("the time at ten times the backlog", long / short, { atMost: 2 });

/** The same in memory, where one thread waits and `size` have nothing to do. */
async function lookingAmongIdle(size) {
  const store = memoryThreads();
  const create = () => store.createThread({ owner: "bench", agent: "bench" });
  const [{ owner, id }] = await Promise.all(Array.from({ length: size + 1 }, create));
  await store.send({ owner, thread: id, key: "1", content: "Go" });
  return async () => (await store.storage.dueAcrossOwners(32)).length;
}

const idle = { "2,000 threads": await lookingAmongIdle(2000), "20,000 threads": await lookingAmongIdle(20_000) };
const [few, many] = Object.values(await compare("Finding work among idle threads in memory", idle, { rounds: 9 }));
target("the time at ten times the threads", many / few, { atMost: 2 });

/** From the call of `send` in this process to the model's call in one of two idle worker processes. */
async function sendToStart() {
  const connectionString = await server.createDatabase();
  const [db, queue] = [connect(connectionString), await threadQueue({ connectionString })];
  const store = postgresThreads(db, { queue });
  await store.migrate();
  const workers = [1, 2].map(() => fork(join(import.meta.dirname, "threads-worker.js"), [connectionString]));
  await Promise.all(workers.map((worker) => once(worker, "message")));
  let onStart;
  for (const worker of workers) worker.on("message", (at) => onStart(BigInt(at)));

  const delays = [];
  while (delays.length < 100) {
    const { owner, id } = await store.createThread({ owner: "bench", agent: "bench" });
    await sleep(30);
    const started = new Promise((resolve) => (onStart = resolve));
    const sentAt = process.hrtime.bigint();
    await store.send({ owner, thread: id, key: "1", content: "Go" });
    delays.push(Number((await started) - sentAt) / 1e6);
  }
  for (const worker of workers) worker.kill();
  await Promise.all([queue.stop(), db.end()]);
  return delays.sort((a, b) => a - b);
}

const delays = await sendToStart();
report("Send to start, through pg-boss", { median: median(delays), "95th percentile": delays[94] }, "ms");
target("the median in ms", median(delays), { atMost: 20 });

await pool.end();
await server.stop();
