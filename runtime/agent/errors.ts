import { brand } from "../tool/index.ts";
import type { Message } from "./message.ts";
import { noUsage, type Usage } from "./usage.ts";

export type ErrorCode =
  | "authentication_error"
  | "permission_error"
  | "invalid_request_error"
  | "not_found_error"
  | "rate_limit_error"
  | "overloaded_error"
  | "provider_error"
  | "context_length_exceeded"
  | "refusal"
  | "truncated"
  | "max_iterations_exceeded"
  | "streaming_unsupported"
  | "aborted"
  | "over_budget"
  | "unknown_error";

export interface AgentErrorDetails {
  retryable?: boolean | undefined;
  retryAfterMs?: number | undefined;
  provider?: string | undefined;
  status?: number | undefined;
  cause?: unknown;
  messages?: Message[] | undefined;
  usage?: Usage | undefined;
}

/** Why a model call or a run failed. */
export class AgentError extends Error {
  static {
    brand(this, "AgentError");
  }

  readonly code: ErrorCode;
  /** Whether the same request may succeed later. */
  readonly retryable: boolean;
  /** How long the provider asked callers to wait. */
  readonly retryAfterMs: number | undefined;
  readonly provider: string | undefined;
  /** The provider's HTTP status. */
  readonly status: number | undefined;
  /** The conversation so far, in a state that every provider accepts. */
  readonly messages: Message[];
  /** The tokens spent so far, those of the failed call included. */
  readonly usage: Usage;

  constructor(code: ErrorCode, message: string, details: AgentErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.retryable = details.retryable ?? false;
    this.retryAfterMs = details.retryAfterMs;
    this.provider = details.provider;
    this.status = details.status;
    this.messages = details.messages ?? [];
    this.usage = details.usage ?? noUsage();
    // Logging an error must not print the conversation.
    Object.defineProperty(this, "messages", { enumerable: false });
  }
}

export function invalidRequest(message: string): AgentError {
  return new AgentError("invalid_request_error", message);
}
