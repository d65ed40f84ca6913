import { afBinary, createProject, run } from "../support/project.js";

/** A project whose `af` sees no key or model from this machine's environment. */
export function workbench(files, options) {
  const project = createProject(files, options);
  const afWith = ({ env, input }, ...args) =>
    run(process.execPath, [afBinary, ...args], { cwd: project.root, input, env: { PATH: process.env.PATH, ...env } });
  return { ...project, afWith, af: (...args) => afWith({}, ...args) };
}

/** A model module. `reply` is the source of a function of `{ said, results, request }`: the last user message and the results since. */
export function modelModule(reply) {
  return `
    import { textOf } from "agentflow/agent";
    import { scriptedModel } from "agentflow/testing";
    export default scriptedModel((request) => {
      const start = request.messages.findLastIndex(({ role }) => role === "user");
      const results = request.messages.slice(start).flatMap((m) => (m.role === "tool" ? m.content.map(textOf) : []));
      const turn = (${reply})({ said: textOf(request.messages[start]), results, request });
      return turn instanceof Error ? turn : { usage: { inputTokens: 100, outputTokens: 10 }, ...(typeof turn === "string" ? { text: turn } : turn) };
    });`;
}

export const support = `.title Support
You help the customers of <!shop>.
Be brief.

.tool lookup_order
.param order_id string The order.
Finds an order.

.tool offer_refund
.param order_id string
.param cents int(1..5000)
.approve
Offers a refund.

.agent support
`;

export const supportModel = modelModule(`({ said, results }) => {
  if (!said.includes("A-1")) return "You said: " + said;
  if (results.length === 0) return { calls: [{ name: "lookup_order", args: { order_id: "A-1" } }] };
  if (results.length === 1 && results[0].includes("late"))
    return { calls: [{ name: "offer_refund", args: { order_id: "A-1", cents: 500 } }] };
  return "Done: " + results.at(-1);
}`);
