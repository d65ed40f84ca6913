// A stored conversation that waits for an approval and is compacted. It runs offline, on a scripted model.
//   npx tsx examples/sessions/main.ts
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Agent, tool } from "agentflow";
import { windowCompactor } from "agentflow/compact";
import { fileSessions, Session } from "agentflow/session";
import { scriptedModel } from "agentflow/testing";
import { z } from "zod";

const refund = tool({
  name: "refund",
  description: "Refunds an order.",
  input: z.object({ order_id: z.string() }),
  needsApproval: true,
  run: ({ order_id }) => `Refunded ${order_id}.`,
});

const model = scriptedModel([
  "Hello, Ada.",
  { calls: [{ name: "refund", args: { order_id: "A-1" } }] },
  "Your refund is on its way.",
  "You are welcome.",
]);
const agent = new Agent({ model, tools: [refund] });

const folder = await mkdtemp(join(tmpdir(), "sessions-"));

// Each step opens the session afresh, as another request or another process would.
function open() {
  return new Session({ agent, id: "ada", store: fileSessions(folder), compact: windowCompactor(5) });
}

console.log((await open().send("I am Ada.")).text);
console.log((await open().send("Order A-1 came broken.")).status);

for (const { callId, name, args } of await open().pending()) {
  console.log(`Approving ${name} ${JSON.stringify(args)}`);
  const result = await open().send({ decisions: { [callId]: { approved: true, by: "staff" } } });
  console.log(result.text);
}

console.log((await open().send("Thanks.")).text);
console.log(`The oldest message kept: ${(await open().history())[0]?.content}`);

await rm(folder, { recursive: true });
