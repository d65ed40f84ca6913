// Typed tools, a mistake that the model corrects, and an approval. Run it with `npx tsx examples/tools/main.ts`.
import { Agent, textOf, tool, ToolError, type ToolContext } from "agentflow";
import { scriptedModel } from "agentflow/testing";
import { z } from "zod";

console.log("This runs offline, on a scripted model.\n");

interface Customer {
  id: string;
}

const orders = [{ id: "A-1", customer: "ada", status: "late", total: 40 }];

function findOrder(id: string, customer: Customer) {
  const order = orders.find((order) => order.id === id && order.customer === customer.id);
  if (!order) throw new ToolError(`there is no order ${id}; ids look like A-1`);
  return order;
}

const lookupOrder = tool({
  name: "lookup_order",
  description: "Loads one of the customer's orders.",
  input: z.object({ id: z.string() }),
  run: ({ id }, ctx: ToolContext<Customer>) => findOrder(id, ctx.context),
});

const refundOrder = tool({
  name: "refund_order",
  description: "Refunds an order in full.",
  input: z.object({ id: z.string() }),
  needsApproval: true,
  run({ id }, ctx: ToolContext<Customer>) {
    const order = findOrder(id, ctx.context);
    order.status = "refunded";
    return `refunded $${order.total}, approved by ${ctx.decision?.by}`;
  },
});

const model = scriptedModel([
  { calls: [{ name: "lookup_order", args: { id: "A1" } }] },
  { calls: [{ name: "lookup_order", args: { id: "A-1" } }] },
  { calls: [{ name: "refund_order", args: { id: "A-1" } }] },
  "Your order was late, so I have refunded it.",
]);

const agent = new Agent({
  model,
  system: "You help a shop's customers. Refund late orders.",
  tools: [lookupOrder, refundOrder],
  onEvent(event) {
    if (event.type === "tool_result") console.log(`${event.name}: ${textOf(event)}`);
  },
});

const context = { id: "ada" };
let result = await agent.run({ message: "Order A1 never came.", context });

while (result.status === "paused") {
  const call = result.pending[0]!;
  console.log(`${call.name} waits for approval: ${JSON.stringify(call.args)}`);
  // The state is plain JSON, so the decision could come days later, in another process.
  const decisions = { [call.callId]: { approved: true, by: "the manager" } };
  result = await agent.run({ state: result.state, decisions, context });
}
console.log(result.text);
