// Binds each argument of a route's query to the part of the request that gives it.
import * as problems from "../diagnostics/catalogue/routes.ts";
import type { Report } from "../diagnostics/diagnostic.ts";
import { closest } from "../diagnostics/suggest.ts";
import type { SqlField } from "../sql/model.ts";
import type { Word } from "../syntax/source.ts";
import { isSafe, type Address } from "./address.ts";
import { argumentKey, type QueryLink } from "./query-link.ts";
import type { Field, Shape } from "./shape.ts";

export type RequestPart = "path" | "query" | "body";

export interface RouteArgument {
  param: SqlField;
  from: RequestPart | "caller";
  /** Named as the client, or the caller, spells it. */
  field: Field;
}

export interface RouteInputs {
  /** In the order of the query's parameters. */
  args: RouteArgument[];
  /** What a client sends. The path may also hold parameters that only `auth` reads. */
  inputs: Record<RequestPart, Field[]>;
}

const textKinds = new Set(["string", "int", "float", "bool", "enum"]);

/** Whether its values are written in a URL as they are, and not as JSON. */
export function isPlainText(shape: Shape): boolean {
  return shape.kind === "nullable" ? isPlainText(shape.inner) : textKinds.has(shape.kind);
}

export function bindInputs({ method, parameters, location }: Address, link: QueryLink, report: Report): RouteInputs {
  const named = (fields: Field[], name: string) =>
    fields.find((field) => argumentKey(field.name) === argumentKey(name));

  function pathField(name: Word): Field | undefined {
    const at = location.source.at(name);
    if (named(link.auth, name.text)) return void report(problems.authInPath(at, name.text));
    const field = named([...link.inputs.fields, ...link.unbound], name.text);
    if (!field) return void report(problems.unusedParameter(at, name.text, meantBy(name.text, link)));
    if (!isPlainText(field.shape)) report(problems.unfitParameter(at, name.text));
    return { ...field, name: name.text, optional: false, default: undefined };
  }

  const rest = isSafe(method) || method === "DELETE" ? "query" : "body";
  const path = parameters.flatMap((name) => pathField(name) ?? []);
  const args = link.bindings.map(({ param, from, field }): RouteArgument => {
    if (from === "caller") return { param, from, field };
    const inPath = named(path, field.name);
    return inPath ? { param, from: "path", field: inPath } : { param, from: rest, field };
  });
  const others = link.inputs.fields.filter((field) => !named(path, field.name));
  return { args, inputs: { path, query: [], body: [], [rest]: others } };
}

/** `{idd}` for `@id`, or `{id}` for `@note_id`. */
function meantBy(name: string, { inputs }: QueryLink): string | undefined {
  const open = inputs.fields.map((field) => field.name);
  const overlap = (a: string, b: string) => argumentKey(a).endsWith(argumentKey(b));
  return closest(name, open) ?? open.find((other) => overlap(other, name) || overlap(name, other));
}
