import type { ErrorAction, ErrorBody } from "../http/index.ts";
import { brand, isObject, jsonOrText } from "../tool/index.ts";

/** A server's refusal or failure, from an error response or a stream's `error` event. */
export class ResponseError extends Error {
  static {
    brand(this, "ResponseError");
  }

  readonly status: number;
  /** This and the next three are absent when the body is not agentflow's, as from a proxy or an `onError`. */
  readonly code: string | undefined;
  readonly action: ErrorAction | undefined;
  /** What is wrong with each bad input. */
  readonly fields: Record<string, string> | undefined;
  /** Finds the cause in the server's log. */
  readonly ref: string | undefined;
  /** The body's JSON, or else its text. */
  readonly body: unknown;

  constructor(status: number, text: string) {
    const body = jsonOrText(text);
    const known: Partial<ErrorBody> = isObject(body) ? body : {};
    super(typeof known.message === "string" ? known.message : `the server answered with status ${status}`);
    this.status = typeof known.status === "number" ? known.status : status;
    this.code = known.code;
    this.action = known.action;
    this.fields = known.fields;
    this.ref = known.ref;
    this.body = body;
  }
}
