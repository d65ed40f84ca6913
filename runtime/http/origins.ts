// Browsers attach cookies to requests that other sites make, so those may change nothing unless the site is trusted.
import { addVary, type Endpoint, type Incoming, type Reply } from "./exchange.ts";

const safeMethods = new Set(["GET", "HEAD", "OPTIONS"]);

export class Origins {
  readonly #trusted: Set<string>;

  constructor(trusted: readonly string[] = []) {
    this.#trusted = new Set(trusted.map(checkedOrigin));
  }

  allows(request: Incoming, { listedOriginsOnly }: Endpoint): boolean {
    if (safeMethods.has(request.method) || this.#trustedOriginOf(request)) return true;
    if (listedOriginsOnly && request.headers.get("origin")) return false;
    const site = request.headers.get("sec-fetch-site");
    if (site) return site === "same-origin" || site === "none";
    // Browsers send Sec-Fetch-Site only over HTTPS and to localhost. A request with neither header is not a browser's.
    const origin = request.headers.get("origin");
    return !origin || (URL.canParse(origin) && new URL(origin).host === request.host?.toLowerCase());
  }

  /** The method that a trusted site's CORS preflight asks about, if this is one. */
  preflightMethod(request: Incoming): string | null {
    const isTrusted = request.method === "OPTIONS" && this.#trustedOriginOf(request);
    return isTrusted ? request.headers.get("access-control-request-method") : null;
  }

  /** Lets a trusted site read the response. */
  share(request: Incoming, reply: Reply): Reply {
    if (this.#trusted.size === 0) return reply;
    addVary(reply.headers, "Origin");
    const origin = this.#trustedOriginOf(request);
    if (origin) {
      reply.headers["access-control-allow-origin"] = origin;
      reply.headers["access-control-allow-credentials"] = "true";
    }
    return reply;
  }

  #trustedOriginOf(request: Incoming): string | undefined {
    const origin = request.headers.get("origin");
    return origin && this.#trusted.has(origin) ? origin : undefined;
  }
}

export function preflightReply(request: Incoming, method: string): Reply {
  const headers = {
    "access-control-allow-methods": method,
    "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
    "access-control-max-age": "600",
  };
  return { status: 204, headers };
}

/** An origin as a browser spells it. */
function checkedOrigin(given: string): string {
  const url = URL.canParse(given) && !given.includes("*") ? new URL(given) : undefined;
  if (url?.host && url.pathname.length <= 1) return `${url.protocol}//${url.host}`;
  throw new TypeError(`trustedOrigins: "${given}" is not an origin such as "https://app.example.com"`);
}
