// What passes between a transport (`fetch` or `listener`) and an endpoint.

export type { Awaitable } from "../agent/index.ts";

/** A request as `auth`, `prepare` and `onError` see it, on any transport. */
export interface HttpRequest {
  readonly method: string;
  /** The path and query string, such as `/todos?done=true`. */
  readonly url: string;
  readonly headers: { get(name: string): string | null };
  /** Aborts when the client leaves before its response is complete. */
  readonly signal: AbortSignal;
  /** The `Request`, or Node's request with whatever earlier middleware put on it. */
  readonly raw: unknown;
}

/** A body's bytes, or the value that a framework has already parsed from them. */
export type Body = Uint8Array | { parsed: unknown };

export interface Incoming extends HttpRequest {
  /** The host and port that the client addressed. */
  readonly host: string | null;
  /** Rejects as soon as more than `maxBytes` have arrived. */
  readBody(maxBytes: number): Promise<Body>;
}

/** Sends text. It gives a promise when the client is behind, and nothing more should be written until that settles. */
export type Write = (text: string) => Promise<void> | undefined;

export interface Reply {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** A function streams the body. It never rejects. */
  body?: string | ((write: Write) => Promise<void>);
}

/** The values of a path's `{parameters}`, percent-decoded. */
export type PathParams = Record<string, string>;

export interface Endpoint {
  method: string;
  /** Such as `/todos/{id}`. */
  path: string;
  respond(request: Incoming, params: PathParams): Promise<Reply>;
  /** Refuses every page that `trustedOrigins` does not list. By rebinding DNS, any site can pass for the server's own. */
  listedOriginsOnly?: boolean;
}

export function jsonReply(status: number, value: unknown, headers: Reply["headers"] = {}): Reply {
  return {
    status,
    headers: { "content-type": "application/json; charset=utf-8", "x-content-type-options": "nosniff", ...headers },
    body: JSON.stringify(value ?? null),
  };
}

export function addVary(headers: Reply["headers"], names: string): void {
  headers["vary"] = headers["vary"] ? `${headers["vary"]}, ${names}` : names;
}
