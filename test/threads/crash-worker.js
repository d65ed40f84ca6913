// One worker process of the crash test. Its agent books each new message with a tool, and then says which it booked.
import { setTimeout as sleep } from "node:timers/promises";
import { Agent, textOf, tool } from "agentflow";
import { scriptedModel } from "agentflow/testing";
import { postgresThreads } from "agentflow/thread-pg";
import { startWorker, threadQueue } from "agentflow/worker";
import { connect } from "../support/postgres.js";
import { persist } from "./persist.js";

const [connectionString] = process.argv.slice(2);
const pool = connect(connectionString, { max: 5 });
const ignore = () => {};

const book = tool({
  name: "book",
  description: "Books a message.",
  schema: { type: "object" },
  async run({ message }, { callId }) {
    const insert = "INSERT INTO bookings VALUES ($1, $2) ON CONFLICT (call_id) DO UPDATE SET runs = bookings.runs + 1";
    await persist(() => pool.query(insert, [callId, message]));
    await sleep(20);
    return message;
  },
});

const model = scriptedModel(async ({ messages }) => {
  await sleep(20);
  const lastTurn = messages.findLastIndex(({ role }) => role === "assistant");
  const fresh = messages.slice(lastTurn + 1).filter(({ role }) => role === "user");
  if (fresh.length > 0)
    return { calls: fresh.map((message) => ({ name: "book", args: { message: textOf(message) } })) };
  const lastAnswer = messages.findLastIndex((message) => message.role === "assistant" && textOf(message));
  const asked = messages.slice(lastAnswer + 1).filter(({ role }) => role === "user");
  return asked.map(textOf).join(" ");
});

const agent = new Agent({ model, tools: [book], maxTurns: 100 });
const queue = await persist(() => threadQueue({ connectionString, onError: ignore }));
const store = postgresThreads(pool, { queue });
startWorker({ store, resolve: () => ({ agent }), leaseMs: 1000, onError: ignore });
process.on("disconnect", () => process.exit());
process.send("ready");
