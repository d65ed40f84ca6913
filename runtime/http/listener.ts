// The transport for Node's servers. It names only the members it uses, so it needs neither `node:http` nor its types.
import { Backlog } from "./backlog.ts";
import { Chunks } from "./body.ts";
import { cutShort, tooLarge } from "./errors.ts";
import { addVary, type Body, type HttpRequest, type Incoming, type Reply, type Write } from "./exchange.ts";

export interface NodeRequest {
  method?: string | undefined;
  url?: string | undefined;
  headers: Record<string, string | string[] | undefined>;
  httpVersionMajor: number;
  readableEnded: boolean;
  destroyed: boolean;
  /** Left by middleware such as `express.json()`. */
  body?: unknown;
  on(event: "data", listener: (chunk: Uint8Array) => void): unknown;
  on(event: "end" | "close", listener: () => void): unknown;
}

export interface NodeResponse {
  readonly headersSent: boolean;
  readonly writableEnded: boolean;
  readonly destroyed: boolean;
  getHeader(name: string): unknown;
  writeHead(status: number, headers: Record<string, string>): unknown;
  write(text: string): boolean;
  end(text: string): unknown;
  destroy(): unknown;
  on(event: "close" | "drain", listener: () => void): unknown;
}

export class NodeIncoming implements Incoming {
  readonly method: string;
  readonly url: string;
  readonly headers: HttpRequest["headers"];
  readonly raw: NodeRequest;
  readonly #response: NodeResponse;
  #signal: AbortSignal | undefined;

  constructor(raw: NodeRequest, response: NodeResponse) {
    const { method = "GET", url = "/" } = raw;
    this.method = method;
    // A client that talks through a proxy sends the whole URL.
    this.url = url.startsWith("/") ? url : url.replace(/^https?:\/\/[^/?]*\/?/i, "/");
    this.headers = { get: (name) => headerOf(raw, name.toLowerCase()) };
    this.raw = raw;
    this.#response = response;
  }

  get host(): string | null {
    return headerOf(this.raw, "host") ?? headerOf(this.raw, ":authority");
  }

  /** Made on first use, since it costs more than the rest of a route's plumbing. */
  get signal(): AbortSignal {
    if (this.#signal) return this.#signal;
    const controller = new AbortController();
    const leave = () => this.#response.writableEnded || controller.abort();
    if (this.#response.destroyed) leave();
    else this.#response.on("close", leave);
    return (this.#signal = controller.signal);
  }

  readBody(maxBytes: number): Promise<Body> {
    const { raw } = this;
    return new Promise((resolve, reject) => {
      if (raw.readableEnded) return resolve(bodyReadEarlier(raw, maxBytes));
      if (raw.destroyed) return reject(cutShort());
      let chunks: Chunks | undefined = new Chunks();
      raw.on("data", (chunk) => {
        if (!chunks || chunks.add(chunk) <= maxBytes) return;
        chunks = undefined;
        reject(tooLarge(maxBytes));
      });
      raw.on("end", () => chunks && resolve(chunks.join()));
      raw.on("close", () => raw.readableEnded || reject(cutShort()));
    });
  }
}

function headerOf({ headers }: NodeRequest, name: string): string | null {
  const value = headers[name];
  return typeof value === "string" ? value : Array.isArray(value) ? value.join(", ") : null;
}

function bodyReadEarlier({ body, headers }: NodeRequest, maxBytes: number): Body {
  const length = headers["content-length"];
  if (length === "0" || (length === undefined && !headers["transfer-encoding"])) return new Uint8Array();
  if (body === undefined) throw new Error("middleware read the request's body and kept nothing: mount this before it");
  const isParsed = typeof body !== "string" && !(body instanceof Uint8Array);
  // The declared length has been checked, and is the body's true size unless it was compressed.
  if (isParsed && length !== undefined && !headers["content-encoding"]) return { parsed: body };
  const text = isParsed ? JSON.stringify(body) : body;
  const bytes = typeof text === "string" ? new TextEncoder().encode(text) : text;
  if (bytes.length > maxBytes) throw tooLarge(maxBytes);
  return isParsed ? { parsed: body } : bytes;
}

export async function send(replying: Promise<Reply>, request: NodeRequest, response: NodeResponse): Promise<void> {
  try {
    const { status, headers, body } = await replying;
    // Middleware may have answered in the meantime, as on a timeout.
    if (response.headersSent) return;
    const vary = headers["vary"] && response.getHeader("vary");
    if (vary) addVary(headers, String(vary));
    // Keeping the connection would mean reading the rest of the body.
    if ((status === 408 || status === 413) && request.httpVersionMajor === 1) headers["connection"] = "close";
    if (typeof body === "string") headers["content-length"] = String(Buffer.byteLength(body));
    response.writeHead(status, headers);
    if (typeof body === "function") await body(writerOf(response));
    response.end(typeof body === "string" && request.method !== "HEAD" ? body : "");
  } catch (error) {
    console.error("could not send a response:", error);
    response.destroy();
  }
}

declare const Buffer: { byteLength(text: string): number };

function writerOf(response: NodeResponse): Write {
  const backlog = new Backlog(() => response.destroy());
  let isClosed = response.destroyed;
  response.on("drain", backlog.clear);
  response.on("close", () => {
    isClosed = true;
    backlog.clear();
  });
  return (text) => (isClosed || response.write(text) ? undefined : backlog.wait());
}
