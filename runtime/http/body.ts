import { HttpError, tooLarge } from "./errors.ts";
import type { Body, Incoming } from "./exchange.ts";
import { checkedJson } from "./json.ts";

const jsonType = /^application\/json\s*(?:;\s*charset="?utf-?8"?\s*)?;?$/i;
const utf8 = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true });

/** Node's own limit for a request, which Fastify turns off and other servers lack. */
const bodyTimeoutMs = 300_000;

/** A request's JSON body. No body at all is `{}`. */
export async function readJson(request: Incoming, maxBytes = 1 << 20): Promise<unknown> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge(maxBytes);
  const body = await inTime(request.readBody(maxBytes));
  if (!("parsed" in body) && body.length === 0) return {};
  if (!jsonType.test(request.headers.get("content-type") ?? "")) {
    throw new HttpError(415, "the body must be UTF-8 JSON, with Content-Type: application/json");
  }
  if ("parsed" in body) return checkedJson(body.parsed);
  let text, value;
  try {
    text = utf8.decode(body);
    value = JSON.parse(text);
  } catch (error) {
    const encoding = request.headers.get("content-encoding") ?? "identity";
    if (encoding !== "identity") throw new HttpError(415, "the body must not be compressed");
    const wanted = error instanceof SyntaxError ? `JSON: ${error.message}` : "UTF-8";
    throw new HttpError(400, `the body is not valid ${wanted}`);
  }
  return checkedJson(value, text);
}

function inTime(reading: Promise<Body>): Promise<Body> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new HttpError(408, "the body took too long to arrive")), bodyTimeoutMs);
    void reading.then(resolve, reject).then(() => clearTimeout(timer));
  });
}

/** A body as it arrives. */
export class Chunks {
  readonly #chunks: Uint8Array[] = [];
  #size = 0;

  /** Gives the size so far. */
  add(chunk: Uint8Array): number {
    this.#chunks.push(chunk);
    return (this.#size += chunk.length);
  }

  join(): Uint8Array {
    if (this.#chunks.length === 1) return this.#chunks[0]!;
    const whole = new Uint8Array(this.#size);
    let at = 0;
    for (const chunk of this.#chunks) {
      whole.set(chunk, at);
      at += chunk.length;
    }
    return whole;
  }
}
