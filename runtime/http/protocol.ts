// What a served agent and its clients say to each other.
import { conform, type JsonSchema } from "../tool/index.ts";
import type { ClientEvent } from "./client-event.ts";
import { invalidRequest } from "./errors.ts";
import type { HttpRequest } from "./exchange.ts";

/** A client's decision. Who made it is for `canApprove` to say. */
export interface ClientDecision {
  approved: boolean;
  reason?: string;
}

/** A message, or decisions by `callId`. With `regenerate`, the message is the latest one, to be answered again. */
export type Ask = { message: string; regenerate?: boolean } | { decisions: Record<string, ClientDecision> };

/** `body` is the JSON that an error response would have. */
export type StreamEvent = ClientEvent | { type: "error"; body: string };

export interface Protocol {
  /** Reads a request's JSON body, or throws an `HttpError`. */
  read(body: unknown): Ask;
  /** Whether to answer with server-sent events. If not, the response is the JSON of the `done` event. */
  streams(request: HttpRequest): boolean;
  /** Added to the headers of a stream. */
  headers?: Record<string, string>;
  /** Makes the function that writes one stream's events. `body` is what `read` was given, if it was called. */
  encoder(body?: unknown): (event: StreamEvent) => string;
}

export const askSchema: JsonSchema = {
  type: "object",
  properties: {
    message: { type: "string", minLength: 1, description: "The user's new message." },
    regenerate: { type: "boolean", description: "The message is the latest one, and is to be answered again." },
    decisions: {
      type: "object",
      description: "In place of a message: a decision for each pending call, by its callId.",
      additionalProperties: {
        type: "object",
        properties: { approved: { type: "boolean" }, reason: { type: "string" } },
        required: ["approved"],
        additionalProperties: false,
      },
    },
  },
  additionalProperties: false,
};

export const defaultProtocol: Protocol = {
  read(body) {
    const { value, issues } = conform(askSchema, body);
    if (issues.length > 0) throw invalidRequest(issues);
    const { message, regenerate, decisions } = value as {
      message?: string;
      regenerate?: boolean;
      decisions?: Record<string, ClientDecision>;
    };
    const refuse = (field: string, problem: string) => invalidRequest([{ path: [field], message: problem }]);
    if (!decisions) {
      if (message?.trim()) return { message, ...(regenerate && { regenerate }) };
      throw refuse("message", message === undefined ? "required, but missing" : "must not be blank");
    }
    if (message !== undefined) throw refuse("decisions", "cannot be sent together with a message");
    if (Object.keys(decisions).length === 0) throw refuse("decisions", "must not be empty");
    return { decisions };
  },
  streams: (request) =>
    /(?:^|,)\s*text\/event-stream\b(?!\s*;\s*q=0(?![.\d]*[1-9]))/i.test(request.headers.get("accept") ?? ""),
  encoder: () => encode,
};

function encode(event: StreamEvent): string {
  if (event.type === "error") return `event: error\ndata: ${event.body}\n\n`;
  const { type, id, ...data } = event;
  // An output's text is held back until it has passed its checks.
  const text = "output" in data ? encode({ type: "text", text: JSON.stringify(data.output) }) : "";
  return `${text}${id === undefined ? "" : `id: ${id}\n`}event: ${type}\ndata: ${JSON.stringify(data)}\n\n`;
}
