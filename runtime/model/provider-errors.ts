import { AgentError, type ErrorCode, type Usage } from "../agent/index.ts";

/** What a provider said went wrong. */
export interface Failure {
  message: string;
  /** The HTTP status, or the one that an error inside a stream stands for. */
  status?: number | undefined;
  headers?: Headers | undefined;
  /** A wait that the provider gave outside the headers. */
  retryAfterMs?: number | undefined;
  /** Money or quota has run out, so waiting will not help. */
  exhausted?: boolean | undefined;
  /** For a failure that its status describes wrongly. */
  code?: ErrorCode | undefined;
}

const overflow =
  /prompt (is )?too long|context.length.exceeded|maximum context length|exceeds? (the )?(available )?context|input token count.*exceeds/i;

/** OpenAI's 429 for one request that has more tokens than a whole minute allows. No wait lets it through. */
const overRate = /request too large for .* on tokens per/i;

const codeOfStatus: Record<number, ErrorCode> = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  503: "overloaded_error",
  529: "overloaded_error",
};

function retryAfterOf(headers: Headers | undefined): number | undefined {
  const milliseconds = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  if (milliseconds >= 0) return milliseconds;
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

function classify({ message, status = 500, headers, exhausted, code }: Failure): [ErrorCode, retryable: boolean] {
  if (code) return [code, false];
  if (exhausted || status === 402) return ["rate_limit_error", false];
  if (overRate.test(message) || (status !== 429 && overflow.test(message))) return ["context_length_exceeded", false];
  const isTransient = status >= 500 || [408, 409, 425, 429].includes(status);
  const advice = headers?.get("x-should-retry");
  return [
    codeOfStatus[status] ?? (isTransient ? "provider_error" : "invalid_request_error"),
    advice ? advice === "true" : isTransient,
  ];
}

/** Maps a provider's failure to the common codes. One with no status, such as a broken stream, is transient. */
export function providerError(provider: string, failure: Failure, cause: unknown, usage?: Usage): AgentError {
  const [code, retryable] = classify(failure);
  const { message, status, headers, retryAfterMs = retryAfterOf(headers) } = failure;
  return new AgentError(code, `${provider}: ${message}`, { provider, status, retryable, retryAfterMs, cause, usage });
}

/** Reads an exception that carries no answer from the provider. The SDKs give most of these no class or code. */
export function localFailure(error: unknown): Failure {
  if (!(error instanceof Error)) return { message: String(error), code: "unknown_error" };
  let root = error;
  for (let depth = 0; depth < 4 && root.cause instanceof Error; depth++) root = root.cause;
  const message = root === error ? error.message : `${error.message} (${root.message})`;
  if (/credentials|authentication method/i.test(error.message)) return { message, code: "authentication_error" };
  const isBroken = /connection|fetch failed|network|socket|terminated|timed? ?out|aborted|incomplete json/i;
  return error.name === "SyntaxError" || isBroken.test(message) ? { message } : { message, code: "unknown_error" };
}
