import { isObject } from "../tool/index.ts";
import { checkedHeaders, checkedStatus, toHttpError, type HttpError } from "./errors.ts";
import { jsonReply, type HttpRequest, type Reply } from "./exchange.ts";

/** An error response in a format of your own. */
export interface ErrorResponse {
  /** Sent as JSON. */
  body: unknown;
  status?: number | undefined;
  headers?: Record<string, string> | undefined;
}

/** Sees every error, in place of the default log. It may return an `ErrorResponse`; anything else is ignored. */
export type OnError = (error: HttpError, request: HttpRequest) => unknown;

/** Reports a failure, and gives the response that tells the client. It never rejects. */
export async function errorReply(thrown: unknown, request: HttpRequest, onError: OnError = log): Promise<Reply> {
  const error = toHttpError(thrown);
  const headers = { "cache-control": "no-store", ...error.headers };
  try {
    const own = await onError(error, request);
    if (isErrorResponse(own)) {
      const status = checkedStatus(own.status ?? error.status);
      return jsonReply(status, own.body, { ...headers, ...checkedHeaders(own.headers) });
    }
  } catch (failure) {
    log(error, request);
    console.error("onError failed:", failure);
  }
  return jsonReply(error.status, error, headers);
}

/** Only a plain object counts: a one-line `onError` may return a logger, or the `Response` of a log service. */
function isErrorResponse(value: unknown): value is ErrorResponse {
  return isObject(value) && Object.getPrototypeOf(value) === Object.prototype && "body" in value;
}

function log(error: HttpError, { method, url }: HttpRequest): void {
  // An `auth` that threw may be a bug, and a permission that Postgres denied may be a missing GRANT.
  const mayBeOurs = (error.status === 401 || error.status === 403) && error.cause !== undefined;
  if (error.status < 500 && !mayBeOurs) return;
  // The query string may hold private values.
  console.error("%s %s: %d, ref %s:", method, url.split("?")[0], error.status, error.ref, error.cause ?? error);
}
