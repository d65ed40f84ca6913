import { HttpError, HttpHandler, mount, readJson, throwIfRefusal, unauthorized } from "../http/index.ts";
import type { Awaitable, HttpOptions, HttpRequest, Incoming, PathParams, Reply } from "../http/index.ts";
import { requireDistinct } from "./distinct.ts";
import type { McpOptions } from "./options.ts";
import { loadSdk } from "./sdk.ts";
import { serverFactory } from "./server.ts";

export interface McpHandlerOptions<Context> extends McpOptions<Context>, HttpOptions {
  /** Says who is calling, which tools get as `ctx.context`. Null or a throw is a 401, but an `HttpError` is sent as it is. */
  auth(request: HttpRequest, info: { params: PathParams }): Awaitable<Context | null | undefined>;
  /** Default `/mcp`. */
  path?: string | undefined;
  /** The largest request body. Default 1 MiB. */
  maxBytes?: number | undefined;
}

/** Tools over streamable HTTP. It keeps no sessions: each request is authenticated, and any instance can answer it. */
export class McpHandler<Context> extends HttpHandler {
  constructor(options: McpHandlerOptions<Context>) {
    const { path = "/mcp", tools } = options;
    if (typeof options.auth !== "function") {
      throw new TypeError(`POST ${path} needs "auth", to authenticate. To let anyone in, pass () => ({})`);
    }
    if (typeof tools !== "function") requireDistinct(tools);
    const respond = (request: Incoming, params: PathParams) =>
      serve(options as McpHandlerOptions<unknown>, request, params);
    super(mount([{ method: "POST", path, respond, listedOriginsOnly: true }], options));
  }
}

async function serve(options: McpHandlerOptions<unknown>, request: Incoming, params: PathParams): Promise<Reply> {
  let context;
  try {
    context = await options.auth(request, { params });
    throwIfRefusal(context, "auth");
  } catch (error) {
    throw error instanceof HttpError ? error : unauthorized(error);
  }
  if (!context) throw unauthorized();

  const parsedBody = await readJson(request, options.maxBytes);
  const handler = (await loadSdk()).createMcpHandler(await serverFactory(options, context));
  const init = { method: "POST", headers: protocolHeaders(request), signal: request.signal };
  return replyOf(await handler.fetch(new Request("http://mcp.invalid", init), { parsedBody }), request);
}

/** The SDK is shown the protocol's headers, and no credentials. */
function protocolHeaders({ raw }: HttpRequest): [string, string][] {
  const { headers } = raw as { headers: Headers | Record<string, string> };
  const all = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  return all.filter(([name]) => /^(?:accept$|content-type$|mcp-)/.test(name));
}

async function replyOf(response: Response, { signal }: HttpRequest): Promise<Reply> {
  const { status, body } = response;
  const headers: Reply["headers"] = {
    ...Object.fromEntries(response.headers),
    "cache-control": "no-store, no-transform",
  };
  // HTTP/2 forbids it, and the transport knows best.
  delete headers["connection"];
  if (!body) return { status, headers };
  if (!headers["content-type"]?.startsWith("text/event-stream"))
    return { status, headers, body: await response.text() };
  const texts = body.pipeThrough(new TextDecoderStream());
  return {
    status,
    headers,
    // A stream fails only when its client has left.
    body: (write) => texts.pipeTo(new WritableStream({ write }), { signal }).catch(() => {}),
  };
}
