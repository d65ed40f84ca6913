import { textOf } from "agentflow";
import { scriptedModel } from "agentflow/testing";

/** Finds or cancels the order that the user named last, which may have been in an earlier message. */
export const offlineModel = scriptedModel(({ messages }) => {
  const last = messages.at(-1)!;
  const said = messages.filter(({ role }) => role === "user").map(textOf);
  const order_id = said.join(" ").match(/\d+/g)?.at(-1);
  if (!order_id) return "Which order is it?";
  if (last.role !== "tool")
    return { calls: [{ name: /cancel/i.test(textOf(last)) ? "cancel_order" : "find_order", args: { order_id } }] };
  const { name, isError } = last.content[0]!;
  return name === "find_order" || isError ? `Order ${order_id} is on its way.` : `Order ${order_id} is cancelled.`;
});

export default offlineModel;
