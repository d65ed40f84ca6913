import { offsetOfCodePoint } from "./tokens.ts";

export interface PostgresError extends Error {
  code: string;
  hint?: string;
  detail?: string;
  position?: string;
}

/** Passes on any other error, since that is a fault of ours and not of the user's SQL. */
export function asPostgresError(error: unknown): PostgresError {
  if (error instanceof Error && "severity" in error) return error as unknown as PostgresError;
  throw error;
}

/** Where in the statement's text Postgres found the error. */
export function errorOffset({ position = "1" }: PostgresError, text: string): number {
  return offsetOfCodePoint(text, Number(position) - 1);
}
