import { parseObject, type Failure } from "../model/index.ts";

interface ErrorBody {
  message?: string;
  details?: { reason?: string; retryDelay?: string; violations?: { quotaId?: string; quotaValue?: string }[] }[];
}

/** The SDK's error has no headers, and carries the response's body as text at the end of its message. */
export function readError(thrown: unknown): Failure | undefined {
  if (!(thrown instanceof Error && "status" in thrown && typeof thrown.status === "number")) return undefined;
  const body = parseObject(thrown.message.slice(thrown.message.indexOf("{")))?.error as ErrorBody | undefined;
  const { message = thrown.message, details = [] } = body ?? {};
  const delay = details.find((detail) => detail.retryDelay)?.retryDelay;
  const quotas = details.flatMap((detail) => detail.violations ?? []);
  const isSpent = quotas.some(({ quotaId, quotaValue }) => quotaId?.includes("PerDay") || quotaValue === "0");
  const isBadKey = details.some(({ reason }) => reason === "API_KEY_INVALID") || /API key not valid/.test(message);
  return {
    message: `${thrown.status} ${message}`,
    status: thrown.status,
    retryAfterMs: delay ? Math.round(Number.parseFloat(delay) * 1000) : undefined,
    exhausted: thrown.status === 429 && (isSpent || /limit: 0\b/.test(message)),
    code: isBadKey ? "authentication_error" : undefined,
  };
}
