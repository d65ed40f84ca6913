// What `af gen` calls for each tool that is written in SQL.
import { FatalError, ToolError, type ToolContext } from "../tool/index.ts";
import { hasFields } from "./caller.ts";
import { cappedRow, cappedRows, type Row } from "./capped.ts";
import { withDatabase } from "./database.ts";
import type { Database, DatabaseFor } from "./db.ts";
import { classifyError } from "./errors.ts";

type FindCaller<Context, Caller> = (
  ctx: ToolContext<Context>,
) => Caller | null | undefined | Promise<Caller | null | undefined>;

export interface SqlToolsOptions<Context, Caller> {
  db: DatabaseFor<NoInfer<Caller>>;
  /** Who the tool runs for. Null, or a throw, tells the model `unauthorized`. */
  caller?: FindCaller<Context, Caller>;
  /** The most rows of a `:many` result that the model is shown. Default 200. */
  maxRows?: number | undefined;
  /** The most characters of JSON that those rows, or the row of a `:one`, may take. Default 50,000. */
  maxChars?: number | undefined;
}

export interface AuthSqlToolsOptions<Context, Caller> extends SqlToolsOptions<Context, Caller> {
  caller: FindCaller<Context, Caller>;
}

/** It also fits an agent that has no context, since `caller` may not need one. */
export type SqlToolHandler<Args, Context> = (args: Args, ctx: ToolContext<Context | undefined>) => Promise<unknown>;

interface SqlToolQuery<Args, Caller> {
  command: "one" | "many" | "exec" | "execrows";
  /** The caller's fields that the query reads. */
  auth?: readonly string[];
  /** What the model is told when no row is found or changed. */
  empty?: string;
  run(db: Database, args: Args, caller: Caller): Promise<unknown>;
}

export function sqlTool<Args, Context, Caller>(
  options: SqlToolsOptions<Context, Caller>,
  { command, auth = [], empty = "not found", run }: SqlToolQuery<Args, Caller>,
): SqlToolHandler<Args, Context> {
  const { db, maxRows = 200, maxChars = 50_000 } = options;
  const needsCaller = auth.length > 0 || (typeof db === "function" && options.caller !== undefined);

  async function authorize(ctx: ToolContext<Context>): Promise<Caller> {
    let caller;
    try {
      caller = await options.caller?.(ctx);
    } catch (cause) {
      throw cause instanceof FatalError ? cause : new ToolError("unauthorized", { cause });
    }
    if (!hasFields(caller, auth)) throw new ToolError("unauthorized");
    return caller;
  }

  return async (args, ctx) => {
    const caller = needsCaller ? await authorize(ctx as ToolContext<Context>) : (undefined as Caller);
    ctx.signal.throwIfAborted();
    const result = await withDatabase(db, caller, (own) => run(own, args, caller)).catch((cause) => {
      throw forModel(cause, args);
    });
    if (command === "many") return cappedRows(result as Row[], maxRows, maxChars);
    if (command === "exec") return { ok: true };
    if (!result) throw new ToolError(empty);
    return command === "one" ? cappedRow(result as Row, maxChars) : { rows_affected: result };
  };
}

/** The model hears of its own bad values. The agent reports any other error to it as `internal error`. */
function forModel(cause: unknown, args: unknown): unknown {
  const { kind, field, message } = classifyError(cause);
  if (kind !== "invalid" || (field !== undefined && !Object.hasOwn(args as object, field))) return cause;
  return new ToolError(`invalid arguments: ${field === undefined ? "" : `${field}: `}${message}`);
}
