import { brand, formatPath, type Issue } from "../tool/index.ts";

/** What a client should do about an error. */
export type ErrorAction = "fix_input" | "authenticate" | "retry" | "none";

/** The JSON of every error response, and of a stream's `error` event. */
export interface ErrorBody {
  /** What is wrong with each bad input. */
  fields?: Record<string, string>;
  message: string;
  code: string;
  /** Also in the server's log, beside the cause. */
  ref: string;
  action: ErrorAction;
  status: number;
}

export interface HttpErrorDetails {
  /** By default, the one for the status. */
  code?: string | undefined;
  action?: ErrorAction | undefined;
  fields?: Record<string, string> | undefined;
  headers?: Record<string, string> | undefined;
  /** For `onError` and the log. It is never sent. */
  cause?: unknown;
}

const meanings = new Map<number, [code: string, action: ErrorAction]>([
  [400, ["invalid_request", "fix_input"]],
  [401, ["unauthorized", "authenticate"]],
  [403, ["forbidden", "none"]],
  [404, ["not_found", "none"]],
  [405, ["method_not_allowed", "none"]],
  [408, ["timeout", "retry"]],
  [409, ["conflict", "fix_input"]],
  [413, ["too_large", "fix_input"]],
  [415, ["unsupported_media_type", "fix_input"]],
  [422, ["invalid_request", "fix_input"]],
  [429, ["rate_limited", "retry"]],
  [502, ["model_failed", "retry"]],
  [503, ["unavailable", "retry"]],
]);

/** An error that is sent to the client as it is, less its `cause`. */
export class HttpError extends Error {
  static {
    brand(this, "HttpError");
  }

  readonly status: number;
  readonly code: string;
  readonly action: ErrorAction;
  readonly fields: Record<string, string> | undefined;
  readonly headers: Record<string, string>;
  readonly ref: string = crypto.randomUUID();

  constructor(status: number, message: string, details: HttpErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    const [code, action] = meanings.get(status) ?? [status < 500 ? "refused" : "internal", "none"];
    this.status = checkedStatus(status);
    this.code = details.code ?? code;
    this.action = details.action ?? action;
    this.fields = details.fields;
    this.headers = checkedHeaders(details.headers);
  }

  toJSON(): ErrorBody {
    const { fields, message, code, ref, action, status } = this;
    return { ...(fields && { fields }), message, code, ref, action, status };
  }
}

export function checkedStatus(status: number): number {
  if (Number.isInteger(status) && status >= 400 && status <= 599) return status;
  throw new RangeError(`an error's status must be from 400 to 599, but it is ${JSON.stringify(status)}`);
}

/** With names in lower case. Throws on a name or value that HTTP cannot carry. */
export function checkedHeaders(headers: Record<string, string> | undefined): Record<string, string> {
  return headers ? Object.fromEntries(new Headers(headers)) : {};
}

export function toHttpError(error: unknown): HttpError {
  return error instanceof HttpError ? error : new HttpError(500, "internal error", { cause: error });
}

export function unauthorized(cause?: unknown): HttpError {
  return new HttpError(401, "unauthorized", { cause, headers: { "www-authenticate": "Bearer" } });
}

/** A refusal that `auth` or `prepare` returned, and did not throw, must not pass for a caller. */
export function throwIfRefusal(returned: unknown, hook: string): void {
  if (returned instanceof Error) throw returned;
  // Naming the class would make Node load its whole `fetch`.
  if (Object.prototype.toString.call(returned) === "[object Response]") {
    throw new TypeError(`${hook} returned a Response: to refuse a request, return null or throw an HttpError`);
  }
}

export function tooLarge(maxBytes: number): HttpError {
  return new HttpError(413, `the body is larger than ${maxBytes} bytes`);
}

export function cutShort(): HttpError {
  return new HttpError(400, "the body was cut short");
}

/** A 400 that names each bad input. */
export function invalidRequest(issues: readonly Issue[]): HttpError {
  const named = issues.filter(({ path }) => path.length > 0);
  if (named.length === 0) return new HttpError(400, `invalid request: ${issues[0]?.message}`);
  const fields = new Map<string, string>();
  for (const { path, message } of named) if (!fields.has(formatPath(path))) fields.set(formatPath(path), message);
  return new HttpError(400, "invalid request", { fields: Object.fromEntries(fields) });
}
