import type { Anthropic, APIError } from "@anthropic-ai/sdk";
import { parseObject, type Failure } from "../model/index.ts";

/** An error inside a stream has a type and no status. */
const statusOfType: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  rate_limit_error: 429,
  overloaded_error: 529,
};

/** The exception that a client's SDK has for an error event. */
export function streamError(client: object, data: string, { headers }: Response): APIError {
  const body: { error?: { type?: APIError["type"] } } | undefined = parseObject(data);
  const sdk = client.constructor as typeof Anthropic;
  return new sdk.APIError(undefined, body, data, headers, body?.error?.type);
}

export function readError(thrown: unknown): Failure | undefined {
  if (!(thrown instanceof Error && "headers" in thrown && thrown.headers)) return undefined;
  const { message, status, headers, type, errorCode } = thrown as APIError;
  return {
    message,
    headers,
    status: status ?? statusOfType[type ?? ""],
    exhausted: errorCode?.endsWith("spend_limit_reached") || /credit balance is too low/i.test(message),
  };
}
