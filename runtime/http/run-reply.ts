// A run's events as a response.
import { AgentError } from "../agent/index.ts";
import type { ClientEvent } from "./client-event.ts";
import { HttpError } from "./errors.ts";
import { jsonReply, type HttpRequest, type Reply, type Write } from "./exchange.ts";
import type { Protocol } from "./protocol.ts";
import { errorReply, type OnError } from "./report.ts";

/** Proxies drop a connection that stays silent, as it does while a slow tool runs. */
const heartbeatMs = 15_000;

/** Nobody reads this status. It is what access logs show for a client that left. */
const clientLeft = 499;

export async function resultReply(events: AsyncIterable<ClientEvent>, request: HttpRequest): Promise<Reply> {
  try {
    for await (const { type, id: _, ...result } of events) {
      if (type === "done") return jsonReply(200, result, { "cache-control": "no-store" });
    }
    throw endedEarly();
  } catch (error) {
    if (wasCancelled(error, request)) return { status: clientLeft, headers: {} };
    throw runFailure(error);
  }
}

export function streamReply(
  events: AsyncIterable<ClientEvent>,
  request: HttpRequest,
  protocol: Protocol,
  onError: OnError | undefined,
  requestBody?: unknown,
): Reply {
  async function body(write: Write): Promise<void> {
    const encode = protocol.encoder(requestBody);
    const beat = () => void write(":\n\n");
    const heartbeat = setInterval(beat, heartbeatMs);
    // The first bytes take the headers with them.
    beat();
    try {
      for await (const event of events) {
        const catchingUp = write(encode(event));
        if (event.type === "done") return;
        if (catchingUp) await catchingUp;
      }
      throw endedEarly();
    } catch (error) {
      if (wasCancelled(error, request)) return;
      const reply = await errorReply(runFailure(error), request, onError);
      void write(encode({ type: "error", body: reply.body as string }));
    } finally {
      clearInterval(heartbeat);
    }
  }
  const headers = {
    "content-type": "text/event-stream; charset=utf-8",
    // Both stop compression middleware and nginx from holding events back.
    "cache-control": "no-store, no-transform",
    "x-accel-buffering": "no",
    ...protocol.headers,
  };
  return { status: 200, headers, body };
}

function endedEarly(): AgentError {
  return new AgentError("aborted", "the run's events ended before it was done");
}

function wasCancelled(error: unknown, { signal }: HttpRequest): boolean {
  return signal.aborted && (error === signal.reason || (error instanceof AgentError && error.code === "aborted"));
}

/** A model's failure is a 502. That of a hook or a tool is the server's own, unless it is an `HttpError`. */
function runFailure(error: unknown): unknown {
  if (!(error instanceof AgentError)) return error;
  if (error.cause instanceof HttpError) return error.cause;
  if (error.code === "unknown_error" && error.provider === undefined) return error;
  return new HttpError(502, "the model failed to answer", { action: error.retryable ? "retry" : "none", cause: error });
}
