// The transport for `Request` and `Response`.
import { onAbort } from "../agent/index.ts";
import { Backlog } from "./backlog.ts";
import { Chunks } from "./body.ts";
import { cutShort, tooLarge } from "./errors.ts";
import type { Incoming, Reply, Write } from "./exchange.ts";

/** How many bytes of a stream may wait for a slow client before the run waits too. */
const bufferedBytes = 16_384;

interface FetchIncoming extends Incoming {
  /** Some servers report a disconnect only by cancelling the response's body. */
  leave(): void;
}

export function fromRequest(raw: Request): FetchIncoming {
  const { pathname, search, host } = new URL(raw.url);
  let controller: AbortController | undefined;
  function connection(): AbortController {
    if (controller) return controller;
    controller = new AbortController();
    onAbort(raw.signal, leave);
    return controller;
  }
  const leave = () => connection().abort();
  return {
    method: raw.method,
    url: pathname + search,
    host: raw.headers.get("host") ?? host,
    headers: raw.headers,
    raw,
    get signal() {
      return connection().signal;
    },
    leave,
    readBody: (maxBytes) => readBody(raw, maxBytes),
  };
}

async function readBody({ body }: Request, maxBytes: number): Promise<Uint8Array> {
  const chunks = new Chunks();
  const reader = body?.getReader();
  while (reader) {
    const { done, value } = await reader.read().catch(() => Promise.reject(cutShort()));
    if (done) break;
    // Cancelling the body would make some servers drop the connection before the 413 is sent.
    if (chunks.add(value) > maxBytes) throw tooLarge(maxBytes);
  }
  return chunks.join();
}

export function toResponse({ status, headers, body }: Reply, request: FetchIncoming): Response {
  if (typeof body === "function") return new Response(streamOf(body, request), { status, headers });
  if (request.method !== "HEAD" || body === undefined) return new Response(body ?? null, { status, headers });
  const length = new TextEncoder().encode(body).length;
  return new Response(null, { status, headers: { ...headers, "content-length": String(length) } });
}

function streamOf(produce: (write: Write) => Promise<void>, request: FetchIncoming): ReadableStream<Uint8Array> {
  const encoder = new TextEncoder();
  let stream: ReadableStreamDefaultController<Uint8Array>;
  let isCancelled = false;
  const backlog = new Backlog(() => {
    stream.error(new Error("the client stopped reading"));
    cancel();
  });
  onAbort(request.signal, backlog.clear);

  const write: Write = (text) => {
    if (request.signal.aborted) return undefined;
    stream.enqueue(encoder.encode(text));
    return stream.desiredSize! > 0 ? undefined : backlog.wait();
  };
  function start(controller: typeof stream): void {
    stream = controller;
    void produce(write).then(() => {
      backlog.clear();
      if (!isCancelled) stream.close();
    });
  }
  function cancel(): void {
    isCancelled = true;
    request.leave();
  }
  const strategy = { highWaterMark: bufferedBytes, size: (chunk: Uint8Array) => chunk.length };
  return new ReadableStream({ start, pull: backlog.clear, cancel }, strategy);
}
