import { askSchema } from "../../../runtime/http/protocol.ts";
import type { JsonSchema } from "../../../runtime/tool/json.ts";
import type { Address } from "../../analysis/address.ts";
import type { Agent } from "../../analysis/model.ts";
import { camelCase } from "../../analysis/names.ts";
import { objectWith, type Components } from "./components.ts";
import { errorResponses, jsonContent, proseOf, type OperationObject } from "./operation.ts";

const [string, integer] = [{ type: "string" }, { type: "integer" }];

const usageSchema = objectWith({
  inputTokens: integer,
  outputTokens: integer,
  cacheReadTokens: integer,
  cacheWriteTokens: integer,
});

const eventStream = {
  type: "string",
  description:
    "Server-sent events: `text`, `tool_called`, `tool_returned` and `answer_rejected`, then `done` with the JSON " +
    "response or `error` with an error.",
};

export function serveOperation(agent: Agent, { parameters }: Address, components: Components): OperationObject {
  const ask = components.named("AgentRequest", { ...askSchema, minProperties: 1, maxProperties: 1 });
  const content = { ...jsonContent(resultOf(agent, components)), "text/event-stream": { schema: eventStream } };
  return {
    operationId: camelCase(agent.name),
    ...proseOf(agent.description),
    parameters: parameters.map(({ text }) => ({ name: text, in: "path", required: true, schema: string })),
    requestBody: { required: true, content: jsonContent(ask) },
    responses: {
      200: { description: "The answer, or the calls that wait for a decision.", content },
      ...errorResponses([400, 401, 403, 409, 413, 415, 502], components),
    },
  };
}

function resultOf({ output }: Agent, components: Components): JsonSchema {
  const usage = components.named("Usage", usageSchema);
  const done = output
    ? objectWith({ output: components.ofShape(output.exports.type, output.shape, "output"), usage })
    : components.named("AgentAnswer", objectWith({ answer: string, usage }));
  // Any agent may pause, since a tool's implementation can ask for approval.
  const details = { description: "What the server chooses to show of the call." };
  const call = { ...objectWith({ callId: string, name: string, details }), required: ["callId", "name"] };
  const pending = { type: "array", items: call };
  const paused = objectWith({ status: { type: "string", const: "paused" }, pending, usage });
  return { oneOf: [done, components.named("AgentPaused", paused)] };
}
