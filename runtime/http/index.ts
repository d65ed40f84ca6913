export { AgentServer } from "./agent-server.ts";
export type { AgentServerOptions, Prepared, ServeInfo, ServeOptions } from "./agent-server.ts";
export { readJson } from "./body.ts";
export { clientEvent, type ClientCall, type ClientEvent, type ClientResult } from "./client-event.ts";
export {
  HttpError,
  invalidRequest,
  throwIfRefusal,
  unauthorized,
  type ErrorAction,
  type ErrorBody,
  type HttpErrorDetails,
} from "./errors.ts";
export { jsonReply } from "./exchange.ts";
export type { Awaitable, Endpoint, HttpRequest, Incoming, PathParams, Reply } from "./exchange.ts";
export { combine, HttpHandler, mount, type HttpOptions } from "./handler.ts";
export { defaultProtocol, type Ask, type ClientDecision, type Protocol, type StreamEvent } from "./protocol.ts";
export type { ErrorResponse, OnError } from "./report.ts";
export { route } from "./route.ts";
export { Routes, type Auth, type RoutesOptions } from "./routes.ts";
export { streamReply } from "./run-reply.ts";
export type { RunSource, Turn } from "./source.ts";
