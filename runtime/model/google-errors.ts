// Google tells these only in the body: a bad key is a 400, and a day's quota is a 429 like any other.
import type { Failure } from "./provider-errors.ts";

const badKey = /API_KEY_INVALID|API key not valid/;
const spentQuota = /"quotaId":\s*"[^"]*PerDay|"quotaValue":\s*"0"|limit: 0\b/;
const retryDelay = /"retryDelay":\s*"([\d.]+)s"/;

/** `text` is anything that holds the response's body. */
export function readGoogleError(
  status: number | undefined,
  text: string,
): Pick<Failure, "code" | "retryAfterMs" | "exhausted"> {
  const seconds = retryDelay.exec(text)?.[1];
  return {
    code: badKey.test(text) ? "authentication_error" : undefined,
    retryAfterMs: seconds === undefined ? undefined : Math.round(Number(seconds) * 1000),
    exhausted: status === 429 && spentQuota.test(text),
  };
}
