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

const each = (keys: string, failure: SqlFailure) => keys.split(" ").map((key) => [key, failure] as const);

/** By SQLSTATE, or by its first two characters, or by the code of a network error. */
const failures = new Map<string, SqlFailure>([
  ["22", malformed],
  ["22001", { kind: "invalid", message: "a value is too long" }],
  ["22003", { kind: "invalid", message: "a number is out of range" }],
  // Division by zero, and a sequence that has run out.
  ["22012", internal],
  ["2200H", internal],
  ["23", { kind: "conflict", message: "it conflicts with a related record" }],
  ["23502", { kind: "invalid", message: "a required value is missing" }],
  ["23503", { kind: "conflict", message: "a related record is missing or still in use" }],
  ["23505", { kind: "conflict", message: "it already exists" }],
  ["23514", { kind: "invalid", message: "a value is not allowed" }],
  ["44000", { kind: "invalid", message: "a value is not allowed" }],
  ["42501", { kind: "forbidden", message: "not allowed" }],
  ["54000", { kind: "invalid", message: "a value is too large" }],
  ...each("40001 40P01 55P03 57014", contended),
  ...each("08 53 57 25P03 25P04", unavailable),
  ...each("ECONNREFUSED ECONNRESET ETIMEDOUT EPIPE ENOTFOUND EAI_AGAIN EHOSTUNREACH ENETUNREACH", unavailable),
]);

/** Errors that pg and PGlite give no code. */
const lostConnection =
  /^Connection terminated|is not queryable$|^timeout (?:exceeded when trying to connect|expired)$|^Query read timeout$|^PGlite is clos/;

/**
 * A bad `to_tsquery` text, and an upsert that is given one key twice, share their codes with faults of the query.
 * The function of Postgres that reports them tells them apart, in any language.
 */
const valueRoutines = /^(?:makepol|gettoken_query_standard|prssyntaxerror|parse_tsquery|ExecOnConflict\w+)$/;

/** Sorts any error that a query threw. */
export function classifyError(error: unknown): SqlFailure {
  if (error instanceof SqlInputError) return { kind: "invalid", message: error.problem, field: error.field };
  if (!(error instanceof Error)) return internal;
  const { code, routine } = error as { code?: unknown; routine?: unknown };
  if (typeof code !== "string") return lostConnection.test(error.message) ? unavailable : internal;
  const known = failures.get(code) ?? failures.get(code.slice(0, 2));
  return known ?? (valueRoutines.test(String(routine)) ? malformed : internal);
}
