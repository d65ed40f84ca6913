import { brand } from "../tool/index.ts";

/** Why a store refused. The message is safe to show to whoever asked. */
export class ThreadError extends Error {
  static {
    brand(this, "ThreadError");
  }

  readonly code: "not_found" | "invalid" | "conflict" | "lease_lost";

  constructor(code: ThreadError["code"], message: string) {
    super(message);
    this.code = code;
  }
}

export function threadNotFound(): ThreadError {
  return new ThreadError("not_found", "thread not found");
}

export function invalid(field: string, problem: string): ThreadError {
  return new ThreadError("invalid", `"${field}" ${problem}`);
}
