import { HttpError } from "./errors.ts";
import type { Endpoint, Incoming, Reply } from "./exchange.ts";
import { fromRequest, toResponse } from "./fetch.ts";
import { NodeIncoming, send, type NodeRequest, type NodeResponse } from "./listener.ts";
import { Origins, preflightReply } from "./origins.ts";
import { errorReply, type OnError } from "./report.ts";
import { matchMethod, Router, type Match, type Pattern } from "./router.ts";

export interface HttpOptions {
  /** Other sites whose pages may call these endpoints, such as `https://app.example.com`. */
  trustedOrigins?: readonly string[] | undefined;
  /** A prefix such as `/api`, for a framework that leaves it in the URL. */
  basePath?: string | undefined;
  onError?: OnError | undefined;
}

/** An endpoint with the options of its handler, which it keeps when handlers are combined. */
export interface Mounted extends Pattern {
  endpoint: Endpoint;
  origins: Origins;
  onError: OnError | undefined;
}

export function mount(endpoints: Endpoint[], { trustedOrigins, basePath = "", onError }: HttpOptions): Mounted[] {
  const origins = new Origins(trustedOrigins);
  const prefix = basePath.replace(/\/$/, "");
  return endpoints.map((endpoint) => {
    const path = endpoint.path === "/" ? prefix || "/" : prefix + endpoint.path;
    if (!path.startsWith("/")) throw new TypeError(`the path "${path}" must start with "/"`);
    return { method: endpoint.method, path, endpoint, origins, onError };
  });
}

/** Endpoints behind both `fetch` and `listener`. Either can be passed around without its object. */
export class HttpHandler {
  readonly endpoints: readonly Mounted[];
  readonly #router = new Router<Mounted>();

  constructor(endpoints: readonly Mounted[]) {
    this.endpoints = endpoints;
    for (const endpoint of endpoints) {
      const rival = this.#router.add(endpoint);
      if (rival)
        throw new TypeError(`${endpoint.method} ${endpoint.path} conflicts with ${rival.method} ${rival.path}`);
    }
  }

  /** For Next.js, Hono, Bun, Deno and edge runtimes. */
  readonly fetch = async (original: Request): Promise<Response> => {
    const request = fromRequest(original);
    return toResponse(await (this.#serve(request) ?? this.#refuse(request)), request);
  };

  /** For `http.createServer`. As middleware, it passes the requests that are not its own to `next`. */
  readonly listener = (original: NodeRequest, response: NodeResponse, next?: () => void): void => {
    const request = new NodeIncoming(original, response);
    const serving = this.#serve(request);
    if (!serving && next) return next();
    void send(serving ?? this.#refuse(request), original, response);
  };

  #serve(request: Incoming): Promise<Reply> | undefined {
    const matches = this.#router.match(request.url);
    const match = matchMethod(matches, request.method);
    if (match) return respond(match, request);
    for (const { target } of matches) {
      if (target.origins.preflightMethod(request)?.replace("HEAD", "GET") !== target.method) continue;
      return Promise.resolve(target.origins.share(request, preflightReply(request, target.method)));
    }
    return undefined;
  }

  async #refuse(request: Incoming): Promise<Reply> {
    const targets = this.#router.match(request.url).map(({ target }) => target);
    const methods = targets.flatMap(({ method }) => (method === "GET" ? ["GET", "HEAD"] : method));
    const allow = [...new Set([...methods, "OPTIONS"])].sort().join(", ");
    if (targets.length > 0 && request.method === "OPTIONS") return { status: 204, headers: { allow } };
    const error =
      targets.length > 0
        ? new HttpError(405, "method not allowed", { headers: { allow } })
        : new HttpError(404, "not found");
    const nearest = targets[0] ?? this.endpoints[0];
    const reply = await errorReply(error, request, nearest?.onError);
    return nearest?.origins.share(request, reply) ?? reply;
  }
}

async function respond({ target, params }: Match<Mounted>, request: Incoming): Promise<Reply> {
  const { endpoint, origins, onError } = target;
  try {
    if (!origins.allows(request, endpoint))
      throw new HttpError(403, "cross-origin request refused", { code: "cross_origin" });
    return origins.share(request, await endpoint.respond(request, params()));
  } catch (error) {
    return origins.share(request, await errorReply(error, request, onError));
  }
}

/** One handler for several sets of routes and served agents. Each keeps its own options. */
export function combine(...handlers: Pick<HttpHandler, "endpoints">[]): HttpHandler {
  return new HttpHandler(handlers.flatMap(({ endpoints }) => endpoints));
}
