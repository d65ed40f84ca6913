import { HttpError, tooLarge } from "./errors.ts";
import type { Incoming } from "./exchange.ts";

const jsonType = /^application\/json\s*(?:;\s*charset="?utf-?8"?\s*)?;?$/i;
const utf8 = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true });

/** A request's JSON body. No body at all is `{}`. */
export async function readJson(request: Incoming, maxBytes = 1 << 20): Promise<unknown> {
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge(maxBytes);
  const body = await request.readBody(maxBytes);
  if (!("parsed" in body) && body.length === 0) return {};
  if (!jsonType.test(request.headers.get("content-type") ?? "")) {
    throw new HttpError(415, "the body must be UTF-8 JSON, with Content-Type: application/json");
  }
  if ("parsed" in body) return body.parsed;
  try {
    return JSON.parse(utf8.decode(body));
  } catch (error) {
    const encoding = request.headers.get("content-encoding") ?? "identity";
    if (encoding !== "identity") throw new HttpError(415, "the body must not be compressed");
    throw new HttpError(
      400,
      `the body is not valid ${error instanceof SyntaxError ? `JSON: ${error.message}` : "UTF-8"}`,
    );
  }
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
