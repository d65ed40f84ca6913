import { ResponseError } from "./errors.ts";

type HeaderValues = Record<string, string>;

export interface ClientOptions {
  /** What goes before each path, such as `https://api.example.com` or `/api`. By default, the page's own origin. */
  baseUrl?: string | undefined;
  /** A function is asked before each request, so that a token can be renewed. */
  headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>) | undefined;
  /** `include` sends cookies to another origin. */
  credentials?: "omit" | "same-origin" | "include" | undefined;
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** Added to the client's own. */
  headers?: HeaderValues | undefined;
}

type Text = string | number | boolean;

export interface Call {
  method: string;
  /** Such as `/todos/{id}`. */
  path: string;
  params?: Record<string, Text | null> | undefined;
  query?: Record<string, Text | readonly (Text | null)[] | null | undefined>;
  body?: object;
}

/** What generated clients send their requests through. */
export class Connection {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions = {}) {
    this.#options = options;
  }

  async json<Result>(call: Call, options?: CallOptions): Promise<Result> {
    return (await this.send(call, options)).json() as Promise<Result>;
  }

  async empty(call: Call, options?: CallOptions): Promise<void> {
    await (await this.send(call, options)).body?.cancel();
  }

  /** Gives a successful response, or throws a `ResponseError`. */
  async send(call: Call, { signal, headers: added }: CallOptions = {}): Promise<Response> {
    const { baseUrl = "", headers: own, credentials, fetch = globalThis.fetch } = this.#options;
    const url = baseUrl.replace(/\/$/, "") + pathOf(call) + queryOf(call);
    const headers = new Headers(typeof own === "function" ? await own() : own);
    for (const [name, value] of Object.entries(added ?? {})) headers.set(name, value);
    if (call.body) headers.set("content-type", "application/json");
    const body = call.body ? JSON.stringify(call.body, refuseNonFinite) : null;
    const response = await fetch(url, {
      method: call.method,
      headers,
      body,
      signal: signal ?? null,
      ...(credentials && { credentials }),
    });
    if (!response.ok) throw new ResponseError(response.status, await response.text());
    return response;
  }
}

/** JSON would send null, which for an optional input means that it was left out. */
function refuseNonFinite(name: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value))
    throw new TypeError(`"${name}" is ${value}, which cannot be sent`);
  return value;
}

function pathOf({ method, path, params = {} }: Call): string {
  return path.replace(/\{([^}]+)\}/g, (_, name: string) => {
    const text = String(params[name] ?? "");
    // A URL drops such a segment, so the request would reach another route.
    if (/^\.{0,2}$/.test(text)) throw new TypeError(`${method} ${path}: "${name}" cannot be ${JSON.stringify(text)}`);
    return encodeURIComponent(text);
  });
}

function queryOf({ method, path, query = {} }: Call): string {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value == null) continue;
    const items: readonly unknown[] = Array.isArray(value) ? value : [value];
    // Leaving it out would lift a filter.
    if (items.length === 0) throw new TypeError(`${method} ${path}: a URL cannot hold the empty list "${name}"`);
    for (const item of items) search.append(name, String(item));
  }
  return search.toString().replace(/^(?=.)/, "?");
}
