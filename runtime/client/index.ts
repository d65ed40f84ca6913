export {
  AgentClient,
  type AgentCallOptions,
  type AgentRequest,
  type AgentResult,
  type AgentStreamEvent,
} from "./agent-client.ts";
export { Connection, type CallOptions, type ClientOptions } from "./connection.ts";
export { ResponseError } from "./errors.ts";
export type { Serialized } from "./serialized.ts";
