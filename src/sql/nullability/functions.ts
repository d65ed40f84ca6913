// The built-in functions whose results are known. Strictness is no guide: `array_length('{}', 1)` is null.
import type { FuncCall, Node } from "libpg-query";
import { functionName, namesOf } from "../ast.ts";
import { anyOf, arrayOf, present, unknown, type Scope, type Value } from "./scope.ts";

const words = (list: string) => new Set(list.trim().split(/\s+/));

const neverNull = words(`
  count now clock_timestamp statement_timestamp transaction_timestamp concat pi num_nulls num_nonnulls quote_nullable
  row_number rank dense_rank percent_rank cume_dist current_database version pg_backend_pid txid_current pg_notify`);

const buildsJson = words("json_build_object jsonb_build_object json_build_array jsonb_build_array");

/** Null only when an argument is. */
const total = words(`
  abs age ascii bit_length btrim cardinality cbrt ceil ceiling char_length character_length chr date_bin date_trunc degrees div radians width_bucket uuid_generate_v5
  encode exp floor format gen_random_uuid initcap left length like_escape ln log lpad ltrim make_date make_interval
  make_timestamp make_timestamptz md5 mod nextval ntile octet_length position power quote_ident quote_literal random
  regexp_replace repeat replace reverse right round rpad rtrim sign split_part sqrt starts_with strpos substr timezone
  translate trunc array_to_string jsonb_array_length json_array_length jsonb_typeof json_typeof hashtext hashtextextended
  to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery to_tsvector ts_rank ts_rank_cd similarity
  uuid_generate_v4 uuidv4 uuidv7 pg_try_advisory_lock pg_try_advisory_xact_lock pg_advisory_unlock`);

/** The same, with results that are not simple. */
const totalComplex = words(`
  to_json to_jsonb row_to_json array_to_json jsonb_set jsonb_strip_nulls array_cat array_remove
  regexp_split_to_array decode sha256`);

/** Aggregates that skip nulls, and those that collect them. Both give null when there are no rows. */
const reducing = words("min max sum avg bool_and bool_or every bit_and bit_or string_agg");
const collecting = words("array_agg json_agg jsonb_agg json_object_agg jsonb_object_agg");

export function isAggregate(call: FuncCall, scope: Scope): boolean {
  const name = builtinName(call, scope) ?? "";
  return !call.over && (name === "count" || reducing.has(name) || collecting.has(name));
}

/** The function's name, unless the call may be to one of the schema's own. */
export function builtinName(call: FuncCall, scope: Scope): string | undefined {
  const name = functionName(call);
  const isBuiltin = namesOf(call.funcname)[0] === "pg_catalog" || !scope.context.catalog.userDefined.has(name);
  return isBuiltin && !call.func_variadic ? name : undefined;
}

function hasRows({ over, agg_filter }: FuncCall, scope: Scope): boolean {
  if (agg_filter) return false;
  if (!over) return scope.hasGroups === true;
  // The default frame holds the current row. A named window may have any frame.
  const explicitFrame = 1;
  return !over.name && !over.refname && !((over.frameOptions ?? 0) & explicitFrame);
}

const constant = (node: Node | undefined) => (node && "A_Const" in node ? node.A_Const : undefined);

export function callValue(call: FuncCall, args: Value[], scope: Scope): Value {
  const name = builtinName(call, scope) ?? "";
  const [first = unknown] = args;
  const all = anyOf(args);
  if (neverNull.has(name)) return present;
  if (buildsJson.has(name)) return { nullable: false, isSimple: false };
  if (total.has(name)) return { nullable: all.nullable, isSimple: all.isSimple || args.length === 0 };
  if (reducing.has(name)) return { ...first, nullable: first.nullable || !hasRows(call, scope) };
  if (name === "array_agg") return { ...arrayOf([first]), nullable: !hasRows(call, scope) };
  if (collecting.has(name)) return { ...unknown, nullable: !hasRows(call, scope) };
  if (name === "array_remove" && constant(call.args?.[1])?.isnull) return { ...first, nullableItems: false };
  if (totalComplex.has(name)) return { ...all, isSimple: false };
  switch (name) {
    // Of a range, these are its bounds, which it may lack.
    case "lower":
    case "upper":
      return first.isSimple ? first : unknown;
    case "array_append":
    case "array_prepend": {
      const [array = unknown, item = unknown] = name === "array_append" ? args : args.toReversed();
      return { nullable: false, isSimple: false, nullableItems: array.nullableItems === true || item.nullable };
    }
    // A third argument is the text that stands for null.
    case "string_to_array":
      return { nullable: first.nullable, isSimple: false, nullableItems: args.length > 2 };
    // A group that takes no part in the match is null.
    case "regexp_match":
    case "regexp_matches":
      return { ...unknown, nullableItems: true };
    case "array_fill":
    case "array_replace":
      return { ...unknown, nullableItems: all.nullable || all.nullableItems === true };
    case "concat_ws":
      return { nullable: first.nullable, isSimple: true };
    case "current_setting":
      return args.length === 1 ? first : unknown;
    // An infinite time has no month, but it does have these.
    case "extract":
    case "date_part":
      return /^(?:epoch|year)$/i.test(constant(call.args?.[0])?.sval?.sval ?? "")
        ? all
        : { ...present, nullable: true };
    default:
      return { ...unknown, nullableItems: all.nullableItems === true };
  }
}
