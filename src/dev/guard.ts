// The server runs tools and spends the user's keys, so only its own page may talk to it.
import type { IncomingMessage } from "node:http";

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

export const safetyHeaders = {
  "content-security-policy": policy.join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

export function refusalOf({ headers, method, url }: IncomingMessage): string | undefined {
  const { host = "", origin, "sec-fetch-site": site = "none" } = headers;
  // Any other name may be one that a stranger's DNS points here. The port may differ behind a tunnel.
  if (!/^(?:127\.0\.0\.1|localhost)(?::\d+)?$/i.test(host)) return "af dev answers only at 127.0.0.1 and localhost";
  const followsLink = method === "GET" && url === "/" && headers["sec-fetch-mode"] === "navigate";
  const isOwn = (origin === undefined || origin === `http://${host}`) && (site === "none" || site === "same-origin");
  return isOwn || followsLink ? undefined : "af dev answers only its own page";
}
