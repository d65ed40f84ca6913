import type { Decisions, PendingCall, Runnable, RunResult, RunSettings, RunValues } from "../agent/index.ts";
import type { Decision, Json } from "../tool/index.ts";
import { readJson } from "./body.ts";
import type { ClientCall, ClientEvent } from "./client-event.ts";
import { HttpError, throwIfRefusal, unauthorized } from "./errors.ts";
import type { Awaitable, HttpRequest, Incoming, PathParams, Reply } from "./exchange.ts";
import { HttpHandler, mount, type HttpOptions } from "./handler.ts";
import { defaultProtocol, type ClientDecision, type Protocol } from "./protocol.ts";
import { resultReply, streamReply } from "./run-reply.ts";
import { conversationWith, localSource, notPending, type Conversation, type RunSource } from "./source.ts";

type Settings<Context, Input> = Omit<RunSettings<Context>, "message" | "state" | "decisions"> &
  RunValues<Context, Input>;

/** The run's options with its history, as `messages` or a `session`; or a `source` that runs it elsewhere. */
export type Prepared<Context = undefined, Input = undefined> =
  | (Settings<Context, Input> & { session?: Conversation<Settings<Context, Input>> | undefined })
  | { source: RunSource; context?: Context };

export interface ServeInfo<Context> {
  params: PathParams;
  /** What `prepare` gave as the context. */
  context: Context;
}

/** What a generated server takes. */
export interface ServeOptions<Context = undefined, Input = undefined, Output = undefined> extends HttpOptions {
  agent: Runnable<Context, Input, Output>;
  /** Authenticates, and loads what the run needs. Null is a 401, and a thrown `HttpError` is sent as it is. */
  prepare(
    request: HttpRequest,
    info: { params: PathParams },
  ): Awaitable<NoInfer<Prepared<Context, Input>> | null | undefined>;
  /** Stores the conversation, before the client hears that the run is done. Not called for a `source`. */
  done?: ((request: HttpRequest, result: RunResult<Output>, info: ServeInfo<Context>) => unknown) | undefined;
  /** Whether this client may approve or deny a call: true, or `{ by }` to record who did. Without it, nobody may. */
  canApprove?:
    | ((
        request: HttpRequest,
        call: PendingCall,
        info: ServeInfo<Context> & { approved: boolean },
      ) => Awaitable<boolean | { by: string }>)
    | undefined;
  /** What this client is shown of a call that waits, as its `details`. Without it, only the tool's name. */
  showPending?:
    ((request: HttpRequest, call: PendingCall, info: ServeInfo<Context>) => Awaitable<Json | undefined>) | undefined;
  /** The largest request body. Default 1 MiB. */
  maxBytes?: number | undefined;
  protocol?: Protocol | undefined;
}

export interface AgentServerOptions<Context = undefined, Input = undefined, Output = undefined> extends ServeOptions<
  Context,
  Input,
  Output
> {
  /** Such as `/chats/{id}`. */
  path: string;
  /** Default POST. */
  method?: "POST" | "PUT" | undefined;
}

type AnyOptions = AgentServerOptions<unknown, unknown, unknown>;

/** An agent as an endpoint. The client sends only its new message, so it cannot forge what was said before. */
export class AgentServer<Context = undefined, Input = undefined, Output = undefined> extends HttpHandler {
  constructor(options: AgentServerOptions<Context, Input, Output>) {
    const { method = "POST", path } = options;
    if (typeof options.prepare !== "function") {
      throw new TypeError(`${method} ${path} needs "prepare", to authenticate. To let anyone in, pass () => ({})`);
    }
    const respond = (request: Incoming, params: PathParams) => serve(options as unknown as AnyOptions, request, params);
    super(mount([{ method, path, respond }], options));
  }
}

async function serve(options: AnyOptions, request: Incoming, params: PathParams): Promise<Reply> {
  const { protocol = defaultProtocol } = options;
  const prepared = await options.prepare(request, { params });
  throwIfRefusal(prepared, "prepare");
  if (!prepared) throw unauthorized();
  const info = { params, context: prepared.context };
  /** Plain `messages` keep no calls to ask for later. */
  let ownPending: PendingCall[] | undefined;
  const source = sourceOf(prepared, options, (result) => {
    ownPending = result.pending;
    return options.done?.(request, result, info);
  });
  const hasSession = !("source" in prepared) && Boolean(prepared.session);
  const streaming = protocol.streams(request);
  const { signal } = request;
  let body: unknown;

  async function start(): Promise<AsyncIterable<ClientEvent>> {
    const after = request.headers.get("last-event-id");
    if (after && source.resume) return source.resume({ after, signal });
    // Taking a reconnect for a new message would run it twice.
    if (after) throw new HttpError(409, "this agent's runs cannot be resumed");
    body = await readJson(request, options.maxBytes);
    const ask = protocol.read(body);
    const turn = { key: request.headers.get("idempotency-key") || undefined, signal, streaming };
    if (!("message" in ask)) return source.send({ ...turn, decisions: await permitted(ask.decisions) });
    // Anything else would take it for a new message.
    if (ask.regenerate && !hasSession) throw new HttpError(400, "this agent's answers cannot be regenerated");
    return source.send({ ...turn, message: ask.message, regenerate: ask.regenerate });
  }

  /** All of the decisions or none. */
  async function permitted(asked: Record<string, ClientDecision>): Promise<Decisions> {
    const forbidden = () => new HttpError(403, "you may not decide this call");
    if (!options.canApprove) throw forbidden();
    const pending = await source.pending();
    const decisions: Record<string, Decision> = {};
    for (const [callId, { approved, reason }] of Object.entries(asked)) {
      const call = pending.find((waiting) => waiting.callId === callId);
      if (!call) throw notPending();
      const verdict = await options.canApprove(request, call, { ...info, approved });
      const by = typeof verdict === "object" ? verdict?.by : undefined;
      if (verdict !== true && !by) throw forbidden();
      decisions[callId] = { approved, ...(by && { by }), ...(reason && { reason }) };
    }
    return decisions;
  }

  async function* withDetails(events: AsyncIterable<ClientEvent>): AsyncIterable<ClientEvent> {
    for await (const event of events) {
      yield "pending" in event ? { ...event, pending: await detailed(event.pending) } : event;
    }
  }

  async function detailed(named: ClientCall[]): Promise<ClientCall[]> {
    const calls = ownPending ?? (await source.pending());
    return Promise.all(
      named.map(async (shown) => {
        const call = calls.find(({ callId }) => callId === shown.callId);
        const details = call && (await options.showPending!(request, call, info));
        return details === undefined ? shown : { ...shown, details };
      }),
    );
  }

  const events = options.showPending ? withDetails(await start()) : await start();
  return streaming ? streamReply(events, request, protocol, options.onError, body) : resultReply(events, request);
}

function sourceOf(
  prepared: Prepared<unknown, unknown>,
  { agent }: AnyOptions,
  done: (result: RunResult) => unknown,
): RunSource {
  if ("source" in prepared) return prepared.source;
  const { session, ...settings } = prepared;
  return localSource({ conversation: session ?? conversationWith(agent), settings, agent, done });
}
