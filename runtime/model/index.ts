export { fallback } from "./fallback.ts";
export { limit, type Limits } from "./limit.ts";
export { meter, type MeteredCall } from "./meter.ts";
export { retry, type RetryPolicy } from "./retry.ts";

// For writing adapters.
export { createAdapter, type AdapterOptions, type Protocol } from "./adapter.ts";
export { newCallId, portableCallId } from "./call-ids.ts";
export type { Exchange } from "./exchange.ts";
export { readGoogleError } from "./google-errors.ts";
export type { Failure } from "./provider-errors.ts";
export { isUnwrapped, readEvents } from "./server-events.ts";
export {
  isBlank,
  joinedText,
  parseObject,
  plainTextOf,
  sendableName,
  soleText,
  systemText,
  translatedOnce,
} from "./sendable.ts";
export type { AssistantTurn, Prompt, Reply, ReplyPart, SentPart, SentResult, Turn, UserTurn } from "./turns.ts";
