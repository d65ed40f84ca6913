// An AI SDK model's exceptions as failures.
import { readGoogleError, type Failure } from "../model/index.ts";
import { isObject } from "../tool/index.ts";

const exhausted = /insufficient_quota|(?:spend|usage)_limit_(?:reached|exceeded)|credit_balance_exhausted/;

/** Reads the AI SDK's errors by their members, since each provider may bring its own copy of the classes. */
export function readError(error: unknown): Failure | undefined {
  if (!isObject(error)) return undefined;
  const { name, statusCode, responseHeaders, responseBody, data } = error;
  // A body that the provider's package could not read has no `data`, and a message that is only the status.
  const unread = !data && typeof responseBody === "string" ? ` ${responseBody.slice(0, 500)}` : "";
  const message = `${String(error["message"])}${unread}`.trim();
  if (name === "AI_LoadAPIKeyError") return { message, code: "authentication_error" };
  if (/^AI_(?:UnsupportedFunctionality|InvalidPrompt|InvalidArgument)Error$/.test(String(name))) {
    return { message, code: "invalid_request_error" };
  }
  if (name !== "AI_APICallError" && typeof statusCode !== "number") return undefined;
  // A response that breaks off is reported with the status that it began with.
  const status = typeof statusCode === "number" && statusCode >= 400 ? statusCode : undefined;
  const headers = new Headers(responseHeaders as Record<string, string> | undefined);
  const said = `${String(responseBody)} ${JSON.stringify(data)}`;
  const google = readGoogleError(status, said);
  return {
    message,
    status,
    headers,
    code: said.includes("context_length_exceeded") ? "context_length_exceeded" : google.code,
    retryAfterMs: google.retryAfterMs,
    exhausted: exhausted.test(said) || google.exhausted,
  };
}

/** Providers pass on an error event as it came, in any shape. */
export function inStream(error: unknown): Failure {
  const message = isObject(error) && typeof error["message"] === "string" ? error["message"] : JSON.stringify(error);
  return { message, exhausted: exhausted.test(JSON.stringify(error) ?? "") };
}
