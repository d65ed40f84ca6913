// CRASH_TEST=full runs it at full size. CRASH_SEED picks another schedule of faults.
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf, toolCallsOf } from "agentflow";
import { postgresThreads } from "agentflow/thread-pg";
import { threadQueue } from "agentflow/worker";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, hasPostgres, startPostgres } from "../support/postgres.js";
import { persist } from "./persist.js";

const size =
  process.env.CRASH_TEST === "full"
    ? { threads: 100, messages: 2000, kills: 200, stalls: 20 }
    : { threads: 10, messages: 80, kills: 8, stalls: 2 };
const seed = Number(process.env.CRASH_SEED ?? 1);
const workerCount = 4;
const stallMs = 1800;

/** Each round sends some messages, and kills a worker while they are being answered. */
function schedule() {
  const upTo = (limit) => fc.noBias(fc.nat(limit - 1));
  const perRound = size.messages / size.kills;
  const round = fc.record({
    targets: fc.array(upTo(size.threads), { minLength: perRound, maxLength: perRound }),
    victim: upTo(workerCount),
    delayMs: upTo(60),
  });
  return fc.sample(round, { seed, numRuns: size.kills });
}

function startWorkers(url) {
  const unprompted = [];
  function spawn() {
    const child = fork(join(import.meta.dirname, "crash-worker.js"), [url], { execArgv: [] });
    const exited = once(child, "exit").then(([code, signal]) => signal === "SIGKILL" || unprompted.push(code));
    return { child, exited, ready: Promise.race([once(child, "message"), exited]) };
  }
  const workers = Array.from({ length: workerCount }, spawn);
  onTestFinished(() => workers.forEach(({ child }) => child.kill("SIGKILL")));
  return {
    unprompted,
    ready: (index) => workers[index].ready,
    async kill(index) {
      workers[index].child.kill("SIGKILL");
      await workers[index].exited;
      workers[index] = spawn();
    },
    /** Freezes a worker until its leases have run out and others have taken over. */
    async stall(index) {
      workers[index].child.kill("SIGSTOP");
      await sleep(stallMs);
      workers[index].child.kill("SIGCONT");
    },
  };
}

function expectWellFormed(transcript) {
  for (const [index, message] of transcript.entries()) {
    const before = transcript[index - 1];
    const calls = before?.role === "assistant" ? toolCallsOf(before) : [];
    const results = message.role === "tool" ? message.content : [];
    expect(results.map(({ id, content }) => [id, content])).toEqual(
      calls.map((call) => [call.id, JSON.parse(call.arguments).message]),
    );
    if (message.role === "assistant") expect(before.role).not.toBe("assistant");
  }
  if (transcript.length > 0) expect(toolCallsOf(transcript.at(-1))).toEqual([]);
}

async function expectExactlyOnce(store, { ref, sent }) {
  const transcript = await store.transcript(ref);
  expectWellFormed(transcript);
  expect(transcript.filter(({ role }) => role === "user").map(textOf)).toEqual(sent);
  const { items } = await store.history({ ...ref, limit: 1000 });
  const said = (author) => items.filter(({ role }) => role === author).flatMap(({ content }) => content.split(" "));
  expect([said("user"), said("assistant")]).toEqual([sent, sent]);
  const events = await store.events({ ...ref, limit: 1000 });
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
}

test.runIf(hasPostgres)(
  "no message is lost, doubled or reordered by kills, stalls and a database restart",
  { timeout: 900_000 },
  async () => {
    const server = await startPostgres();
    const pool = connect(server.url);
    const queue = await threadQueue({ connectionString: server.url, onError: () => {} });
    onTestFinished(() => Promise.all([queue.stop(), pool.end()]).finally(server.stop));
    const store = postgresThreads(pool, { queue });
    await store.migrate();
    await pool.query("CREATE TABLE bookings (call_id text PRIMARY KEY, message text, runs integer DEFAULT 1)");
    const threads = [];
    while (threads.length < size.threads) {
      const { owner, id } = await store.createThread({ owner: `owner-${threads.length % 7}`, agent: "clerk" });
      threads.push({ ref: { owner, thread: id }, sent: [] });
    }

    const workers = startWorkers(server.url);
    for (let index = 0; index < workerCount; index++) await workers.ready(index);
    let restarting;
    for (const [round, { targets, victim, delayMs }] of schedule().entries()) {
      await workers.ready(victim);
      for (const [index, target] of targets.entries()) {
        if (round === size.kills / 2 && index === targets.length / 2) restarting = server.restart();
        const { ref, sent } = threads[target];
        const key = `${round}.${index}`;
        const send = () => persist(() => store.send({ ...ref, key, content: key }));
        await Promise.all(index % 5 === 0 ? [send(), send()] : [send()]);
        sent.push(key);
      }
      await sleep(delayMs);
      const isStallRound = round % (size.kills / size.stalls) === 1;
      await Promise.all([workers.kill(victim), isStallRound && workers.stall((victim + 1) % workerCount)]);
    }
    await restarting;

    const rowsOf = async (text) => (await pool.query(text)).rows;
    const unfinished = "SELECT key, status FROM agentflow.messages WHERE status IN ('queued', 'started')";
    await vi.waitFor(async () => expect(await rowsOf(unfinished)).toEqual([]), { timeout: 90_000, interval: 200 });
    for (const thread of threads) await expectExactlyOnce(store, thread);
    expect(await rowsOf("SELECT key FROM agentflow.messages WHERE status <> 'done'")).toEqual([]);
    const bookings = await rowsOf("SELECT message, runs FROM bookings");
    expect(bookings.map(({ message }) => message).sort()).toEqual(threads.flatMap(({ sent }) => sent).sort());
    expect([bookings.length, workers.unprompted]).toEqual([size.messages, []]);

    const takenOver = await rowsOf("SELECT id FROM agentflow.runs WHERE token > 1");
    expect(takenOver.length).toBeGreaterThan(0);
    const repeated = bookings.filter(({ runs }) => runs > 1);
    console.log(`seed ${seed}: ${takenOver.length} runs were taken over, and ${repeated.length} calls ran again`);
  },
);
