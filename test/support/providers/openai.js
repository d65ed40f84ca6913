// The rules that OpenAI's two protocols share.
import { demand, demandClosedObjects, demandKeywords, subschemas } from "./rules.js";

const unsupported = /^(oneOf|allOf|not|if|patternProperties|propertyNames|prefixItems|uniqueItems|contains)$/;

export function checkName(name) {
  demand(/^[\w-]{1,64}$/.test(name), `the name "${name}" does not match its pattern`);
}

/** Checks a function or an output format. */
export function checkDefinition({ name, strict, parameters, schema = parameters }) {
  checkName(name);
  demand(typeof strict === "boolean", "strict must be given, or optional arguments get filled in");
  if (!strict) return;
  demand(schema.type === "object" && !schema.anyOf, "the root of a strict schema must be an object");
  demandClosedObjects(schema);
  demandKeywords(schema, (keyword) => !unsupported.test(keyword));
  for (const { properties = {}, required = [] } of subschemas(schema)) {
    demand(
      Object.keys(properties).every((key) => required.includes(key)),
      "every property must be required",
    );
  }
}

export function checkEffort(model, effort) {
  demand(effort !== "none" || !/astra|6\.2-sol/.test(model), "this model does not support the effort none");
}

const errorCodes = { quota: "insufficient_quota", overflow: "context_length_exceeded" };

export function error({ status, kind, message }) {
  const code = errorCodes[kind] ?? (status === 429 ? "rate_limit_exceeded" : null);
  return { error: { message, type: status >= 500 ? "server_error" : "invalid_request_error", param: null, code } };
}
