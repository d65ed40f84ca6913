import { Agent } from "agentflow/agent";
import { scriptedModel } from "agentflow/testing";
import { tool } from "agentflow/tool";

/** A tool that takes any object. */
export const anyTool = (name, run, options) =>
  tool({ name, description: name, schema: { type: "object" }, run, ...options });

/** A turn that calls tools, each given as a name or as `[name, args]`. */
export const calls = (...list) => ({
  calls: list.map((call) => (typeof call === "string" ? { name: call } : { name: call[0], args: call[1] })),
});

export function scripted(script, options = {}) {
  const model = scriptedModel(script, { capabilities: options.capabilities });
  return { model, agent: new Agent({ model, ...options }) };
}

export const resultsOf = (messages) => messages.filter(({ role }) => role === "tool").flatMap(({ content }) => content);
export const contentsOf = (messages) => resultsOf(messages).map(({ content }) => content);
export const rolesOf = (messages) => messages.map(({ role }) => role);
export const viaJson = (value) => JSON.parse(JSON.stringify(value));
export const tick = () => new Promise((resolve) => setImmediate(resolve));
export const never = () => new Promise(() => {});

export async function collect(events) {
  const list = [];
  for await (const event of events) list.push(event);
  return list;
}

export function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error("expected a failure")),
    (error) => error,
  );
}
