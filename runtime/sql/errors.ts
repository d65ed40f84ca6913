import { brand } from "../tool/index.ts";

/** An argument that its Postgres type cannot hold. The message is safe to show to whoever sent it. */
export class SqlInputError extends Error {
  static {
    brand(this, "SqlInputError");
  }

  readonly field: string;
  readonly problem: string;

  constructor(field: string, problem: string, options?: ErrorOptions) {
    super(`${field}: ${problem}`, options);
    this.field = field;
    this.problem = problem;
  }
}

/** A result that does not fit the query's generated type. */
export class SqlResultError extends Error {
  static {
    brand(this, "SqlResultError");
  }
}

/** What went wrong, in words that reveal nothing of the schema or of other rows. */
export interface SqlFailure {
  kind: "invalid" | "conflict" | "forbidden" | "unavailable" | "internal";
  message: string;
  /** The argument at fault, when that is known. */
  field?: string;
}

const malformed: SqlFailure = { kind: "invalid", message: "a value is not valid" };
const unavailable: SqlFailure = { kind: "unavailable", message: "the database is unavailable" };
const contended: SqlFailure = { kind: "unavailable", message: "the database is busy" };
const internal: SqlFailure = { kind: "internal", message: "internal error" };

/** By SQLSTATE, or by its first two characters, or by the code of a network error. */
const failures = new Map<string, SqlFailure>([
  ...["22007", "22008", "2201B", "2201W", "2201X", "22025", "22P02"].map((code) => [code, malformed] as const),
  ["22001", { kind: "invalid", message: "a value is too long" }],
  ["22003", { kind: "invalid", message: "a number is out of range" }],
  ["23", { kind: "conflict", message: "it conflicts with a related record" }],
  ["23502", { kind: "invalid", message: "a required value is missing" }],
  ["23503", { kind: "conflict", message: "a related record is missing or still in use" }],
  ["23505", { kind: "conflict", message: "it already exists" }],
  ["23514", { kind: "invalid", message: "a value is not allowed" }],
  ["44000", { kind: "invalid", message: "a value is not allowed" }],
  ["42501", { kind: "forbidden", message: "not allowed" }],
  ...["40001", "40P01", "55P03", "57014"].map((code) => [code, contended] as const),
  ...["08", "53", "57", "ECONNREFUSED", "ECONNRESET", "ETIMEDOUT", "EPIPE"].map((code) => [code, unavailable] as const),
]);

/** Sorts any error that a query threw. */
export function classifyError(error: unknown): SqlFailure {
  if (error instanceof SqlInputError) return { kind: "invalid", message: error.problem, field: error.field };
  if (!(error instanceof Error)) return internal;
  const { code } = error as { code?: unknown };
  // pg gives these no code.
  if (typeof code !== "string")
    return /^Connection terminated|is not queryable$/.test(error.message) ? unavailable : internal;
  return failures.get(code) ?? failures.get(code.slice(0, 2)) ?? internal;
}
