import type { classifyError, DatabaseFor, hasFields, withDatabase } from "../sql/index.ts";
import type { Issue } from "../tool/index.ts";
import { readJson } from "./body.ts";
import { HttpError, invalidRequest, throwIfRefusal, unauthorized } from "./errors.ts";
import { jsonReply } from "./exchange.ts";
import type { Awaitable, Endpoint, HttpRequest, Incoming, PathParams, Reply } from "./exchange.ts";
import { HttpHandler, mount, type HttpOptions } from "./handler.ts";
import { Inputs, type Values } from "./inputs.ts";
import type { ArgumentSource, Route } from "./route.ts";
import { WatchedRequest } from "./vary.ts";

/** Says who is calling. Null or a throw is a 401, but a thrown `HttpError` is sent as it is. */
export type Auth<Caller> = (
  request: HttpRequest,
  /** `route` is as declared, such as `GET /todos/{id}`. */
  info: { route: string; params: PathParams },
) => Awaitable<Caller | null | undefined>;

/** A database, or a fake of the queries. On a `.public` route, a `db` function gets no caller. */
export type RoutesOptions<Queries, Caller> = HttpOptions &
  ({ db: DatabaseFor<NoInfer<Caller>>; queries?: undefined } | { queries: Partial<Queries>; db?: undefined });

/** Generated code passes these in, so that serving an agent needs nothing of `agentflow/sql`. */
export interface SqlRuntime {
  classifyError: typeof classifyError;
  hasFields: typeof hasFields;
  withDatabase: typeof withDatabase;
}

type AnyOptions = RoutesOptions<Record<string, (params: Values) => Promise<unknown>>, unknown> & {
  auth?: Auth<unknown>;
};

/** The base of every generated `<File>Routes`. */
export class Routes<Queries, Caller> extends HttpHandler {
  constructor(options: RoutesOptions<Queries, Caller>, sql: SqlRuntime, routes: Route[]) {
    const given = options as AnyOptions;
    if (!given.db && !given.queries) throw new TypeError(`routes need "db", or "queries" in its place`);
    const endpoints = routes.map((route) => new RouteEndpoint(route, given, sql));
    super(mount(endpoints, options));
  }
}

const failureStatus = { invalid: 400, forbidden: 403, conflict: 409, internal: 500, unavailable: 503 };

class RouteEndpoint implements Endpoint {
  readonly method: string;
  readonly path: string;
  readonly #route: Route;
  readonly #options: AnyOptions;
  readonly #sql: SqlRuntime;
  readonly #args: [name: string, source: ArgumentSource][];
  readonly #callerFields: string[];
  readonly #inputs: Record<"path" | "query" | "body", Inputs>;
  readonly #headers: Reply["headers"];

  constructor(route: Route, options: AnyOptions, sql: SqlRuntime) {
    const { method, path, args = {}, inputs = {} } = route;
    if (!route.public && typeof options.auth !== "function") {
      throw new TypeError(`${method} ${path} is not .public, so the routes need an "auth" function`);
    }
    this.method = method;
    this.path = path;
    this.#route = route;
    this.#options = options;
    this.#sql = sql;
    this.#args = Object.entries(args);
    this.#callerFields = Object.values(args).flatMap(([from, name]) => (from === "caller" ? name : []));
    this.#inputs = { path: new Inputs(inputs.path), query: new Inputs(inputs.query), body: new Inputs(inputs.body) };
    const cache = route.cache ?? (route.public ? undefined : "no-store");
    this.#headers = cache ? { "cache-control": cache } : {};
  }

  async respond(request: Incoming, params: PathParams): Promise<Reply> {
    const route = this.#route;
    const watched = route.cache && !route.public ? new WatchedRequest(request) : undefined;
    const caller = route.public ? undefined : await this.#authenticate(watched ?? request, params);
    const headers = watched ? { ...this.#headers, vary: watched.vary } : this.#headers;
    const hasBody = this.method !== "GET" && this.method !== "HEAD";
    const args = this.#bind(request, params, caller, hasBody ? await readJson(request, route.maxBytes) : undefined);
    const result = await this.#query(args, caller);
    if (!result && route.command !== "exec") {
      throw new HttpError(route.empty?.status ?? 404, route.empty?.message ?? "not found");
    }
    if (route.command === "exec" || route.command === "execrows" || route.status === 204) {
      return { status: route.status, headers: { ...headers } };
    }
    const value = route.map || route.mapAll ? await mapped(route, result, args) : result;
    return jsonReply(route.status, route.wrap === undefined ? value : { [route.wrap]: value ?? null }, headers);
  }

  async #authenticate(request: HttpRequest, params: PathParams): Promise<unknown> {
    let caller;
    try {
      caller = await this.#options.auth!(request, { route: `${this.method} ${this.path}`, params: { ...params } });
      throwIfRefusal(caller, "auth");
    } catch (error) {
      if (error instanceof HttpError) throw error;
      // A 401 would sign every user out while the database is down.
      const isOutage = this.#sql.classifyError(error).kind === "unavailable";
      throw isOutage ? new HttpError(503, "authentication is unavailable", { cause: error }) : unauthorized(error);
    }
    if (!this.#sql.hasFields(caller, this.#callerFields)) throw unauthorized();
    return caller;
  }

  #bind({ url }: Incoming, params: PathParams, caller: unknown, body: unknown): Values {
    const { inputs } = this.#route;
    const issues: Issue[] = [];
    const parts: Partial<Record<ArgumentSource[0], Values>> = { caller: caller as Values };
    if (inputs?.path) parts.path = this.#inputs.path.fromText(Object.entries(params), "ignore", issues);
    const queryStart = url.indexOf("?");
    const query = queryStart < 0 ? [] : new URLSearchParams(url.slice(queryStart));
    // Links pick up tracking parameters. But a write that ignored a mistyped or misplaced filter would change too much.
    if (this.method === "DELETE") parts.query = this.#inputs.query.fromText(query, "refuse", issues);
    else if (inputs?.query) parts.query = this.#inputs.query.fromText(query, "ignore", issues);
    else this.#inputs.body.refuseInQuery(query, issues);
    if (body !== undefined) parts.body = this.#inputs.body.fromJson(body, issues);
    if (issues.length > 0) throw invalidRequest(issues);

    const args: Values = {};
    for (const [name, [from, key]] of this.#args) {
      const value = parts[from]![key];
      if (value !== undefined) args[name] = value;
    }
    return args;
  }

  async #query(args: Values, caller: unknown): Promise<unknown> {
    const { db, queries } = this.#options;
    const { name, run } = this.#route;
    try {
      if (queries) return await queries[name]!(args);
      return await this.#sql.withDatabase(db, caller, (own) => run(own, args));
    } catch (cause) {
      throw cause instanceof HttpError ? cause : this.#failure(cause);
    }
  }

  #failure(cause: unknown): unknown {
    const { kind, message, field } = this.#sql.classifyError(cause);
    if (field === undefined) return new HttpError(failureStatus[kind], message, { cause });
    const source = this.#args.find(([name]) => name === field)?.[1];
    // The client cannot fix a value that `auth` gave.
    if (!source || source[0] === "caller") return cause;
    return new HttpError(400, "invalid request", { fields: { [source[1]]: message }, cause });
  }
}

function mapped({ command, map, mapAll }: Route, result: unknown, args: Values): unknown {
  if (mapAll) return mapAll(result as unknown[], args);
  if (command === "one") return map!(result);
  const items = (result as unknown[]).map((row) => map!(row));
  return items.some((item) => item instanceof Promise) ? Promise.all(items) : items;
}
