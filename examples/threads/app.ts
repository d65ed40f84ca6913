// One life of the application. What it does depends on what it finds in the database.
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "agentflow";
import { embeddedPostgres } from "agentflow/sql";
import { threadMessenger } from "agentflow/thread";
import { postgresThreads } from "agentflow/thread-pg";
import { startWorker } from "agentflow/worker";
import { billingModel, supportModel } from "./model.ts";
import { BillingAgent, SupportAgent } from "./team_af.ts";

const db = await embeddedPostgres({ dataDir: process.argv[2] });
const store = postgresThreads(db);
await store.migrate();

const messenger = threadMessenger({ store });
const support = new SupportAgent({ model: supportModel, messenger });
const billing = new BillingAgent({
  model: billingModel,
  messenger,
  tools: {
    // A real one would give the payment provider ctx.callId as its idempotency key.
    refundOrder({ order_id, dollars }, ctx) {
      console.log(`paid $${dollars} on order ${order_id}, approved by ${ctx.decision?.by}`);
      return "paid";
    },
  },
});
const worker = startWorker({
  store,
  resolve: ({ thread }) => ({ agent: thread.agent === "billing" ? billing : support }),
});

const owner = "ada";
const [waiting] = (await store.pendingAcrossOwners()).items;
if (waiting) {
  await store.decide({ ...waiting, approved: true, by: "sam", reason: "The parcel was lost." });
  const [chat] = (await store.listThreads({ owner, agent: "support" })).items;
  const history = async () => (await store.history({ owner, thread: chat!.id })).items;
  while (!(await history()).some((entry) => textOf(entry).includes("on its way"))) await sleep(20);
  for (const { role, content } of await history()) console.log(`  ${role}: ${content}`);
  await worker.stop();
  await db.close();
} else {
  const chat = await store.createThread({ owner, agent: "support" });
  const desk = await store.createThread({ owner, agent: "billing" });
  await store.send({ owner, thread: chat.id, key: "message-1", content: "Order A-1 never came. Refund my $40." });
  const pending = () => store.pending({ owner, thread: desk.id });
  while ((await pending()).length === 0) await sleep(20);
  for (const { name, args } of await pending()) console.log(`${name} ${JSON.stringify(args)} waits for approval`);
  process.kill(process.pid, "SIGKILL");
}
