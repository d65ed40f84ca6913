// What the model conformance suite needs of whoever runs it.
import type { Model, Usage } from "../agent/index.ts";

/** What the backend must answer a request with, in its own protocol. */
export interface BackendReply {
  text?: string;
  thinking?: string;
  /** `args` is JSON text, which may be blank or cut off. */
  calls?: { name: string; args: string }[];
  usage?: Partial<Usage>;
  stop?: "max_tokens" | "refusal";
  /**
   * Sends the reply without its end. Then `cut` closes the response cleanly, `reset` destroys the connection,
   * `stall` leaves it open and `error` reports a server error.
   */
  fault?: "cut" | "reset" | "stall" | "error";
  /** An HTTP error in place of a reply. */
  error?: { status: number; kind?: "quota" | "overflow"; retryAfterSeconds?: number };
}

/** An adapter, and the fake provider that it talks to. */
export interface ModelBackend {
  model: Model;
  /** Queues the reply to the next request. */
  reply(reply: BackendReply): void;
  /** The body of each request that the provider has received. */
  requests(): unknown[];
  close?(): unknown;
}
