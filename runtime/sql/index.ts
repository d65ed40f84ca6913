export {
  bool,
  bytea,
  float,
  int2,
  int4,
  int8,
  int8String,
  json,
  nullable,
  numeric,
  text,
  uuid,
  vector,
} from "./codec.ts";
export type { Codec } from "./codec.ts";
export { hasFields } from "./caller.ts";
export { array, composite } from "./containers.ts";
export { namedStatements, runSql, setLocal, toDb, transaction, withDatabase } from "./database.ts";
export type { Database, DatabaseFor, Db, Driver, SqlResult, SqlText, Transaction } from "./db.ts";
export { embeddedPostgres, loadExtension, type EmbeddedOptions, type EmbeddedPostgres } from "./embedded.ts";
export { classifyError, SqlInputError, SqlResultError, type SqlFailure } from "./errors.ts";
export { batch, copyFrom, exec, execResult, execRows, many, one, type Query } from "./query.ts";
export { date, timestamp, timestamptz, tstzrange } from "./time.ts";
export { sqlTool, type AuthSqlToolsOptions, type SqlToolHandler, type SqlToolsOptions } from "./tool.ts";
