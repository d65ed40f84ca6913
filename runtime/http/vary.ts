// A browser shares one private cache among the accounts that sign in to it, so it must be told what sets them apart.
import type { HttpRequest } from "./exchange.ts";

/** A request that notes which of its headers `auth` reads. */
export class WatchedRequest implements HttpRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: HttpRequest["headers"];
  readonly #request: HttpRequest;
  /** A framework can give `auth` these two by a way of its own. */
  readonly #names = new Map([
    ["authorization", "Authorization"],
    ["cookie", "Cookie"],
  ]);
  #hasReadRaw = false;

  constructor(request: HttpRequest) {
    this.method = request.method;
    this.url = request.url;
    this.#request = request;
    this.headers = {
      get: (name) => {
        if (!this.#names.has(name.toLowerCase())) this.#names.set(name.toLowerCase(), name);
        return request.headers.get(name);
      },
    };
  }

  get signal(): AbortSignal {
    return this.#request.signal;
  }

  get raw(): unknown {
    this.#hasReadRaw = true;
    return this.#request.raw;
  }

  /** What middleware left on `raw` may have come from anything. */
  get vary(): string {
    return this.#hasReadRaw ? "*" : [...this.#names.values()].join(", ");
  }
}
