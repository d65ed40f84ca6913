import { parseObject, readGoogleError, type Failure } from "../model/index.ts";

/** The SDK's error has no headers, and carries the response's body as text at the end of its message. */
export function readError(thrown: unknown): Failure | undefined {
  if (!(thrown instanceof Error && "status" in thrown && typeof thrown.status === "number")) return undefined;
  const body = parseObject(thrown.message.slice(thrown.message.indexOf("{")))?.error as
    { message?: string } | undefined;
  const { status } = thrown;
  return {
    message: `${status} ${body?.message ?? thrown.message}`,
    status,
    ...readGoogleError(status, thrown.message),
  };
}
