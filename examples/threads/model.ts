import { textOf, type Message, type Model } from "agentflow";
import { scriptedModel, type ScriptedReply } from "agentflow/testing";

const call = (name: string, args: object): ScriptedReply => ({ calls: [{ name, args }] });

function lastOf(messages: readonly Message[]): string {
  const last = messages.at(-1)!;
  return last.role === "tool" ? last.content[0]!.name : textOf(last);
}

// These go by the conversation alone, as a real model does, so they work the same after a restart.
export const supportModel = scriptedModel(({ messages }) => {
  if (lastOf(messages) === "send_message") return "I have asked billing to refund you.";
  if (lastOf(messages).includes('"billing"')) return "Your $40 is on its way.";
  return call("send_message", { to: "billing", message: "Please refund $40 on order A-1." });
});

export const billingModel = scriptedModel(({ messages }) => {
  if (lastOf(messages) === "refund_order") return call("send_message", { to: "support", message: "Refunded." });
  if (lastOf(messages) === "send_message") return "Done.";
  return call("refund_order", { order_id: "A-1", dollars: 40 });
});

// `af test --record` takes one model for every agent.
export default {
  ...supportModel,
  generate(request) {
    const isBilling = request.tools.some(({ name }) => name === "refund_order");
    return (isBilling ? billingModel : supportModel).generate(request);
  },
} satisfies Model;
