// What the four strict servers share.
import { createHash } from "node:crypto";

export class BadRequest extends Error {}

export function demand(condition, message) {
  if (!condition) throw new BadRequest(message);
}

/** A signature over part of a request. Cache markers move from turn to turn, and are no part of what is signed. */
export function sign(...signed) {
  const json = JSON.stringify(signed, (key, value) => (key === "cache_control" ? undefined : value));
  return createHash("sha256").update(json).digest("base64");
}

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const hasRepeats = (list) => new Set(list).size < list.length;

/** Text as a stream would carry it: in small pieces, each of whole characters. */
export const piecesOf = (text) => text.match(/.{1,4}/gsu) ?? [];

export function subschemas(schema) {
  const { properties = {}, $defs = {}, anyOf = [], allOf = [], items } = schema;
  const children = [...Object.values(properties), ...Object.values($defs), ...anyOf, ...allOf, items];
  return [schema, ...children.filter(isObject).flatMap(subschemas)];
}

export function demandKeywords(schema, isAllowed) {
  for (const keyword of subschemas(schema).flatMap(Object.keys)) {
    demand(isAllowed(keyword), `the schema keyword ${keyword} is not supported`);
  }
}

export function demandClosedObjects(schema) {
  for (const part of subschemas(schema)) {
    demand(part.type !== "object" || part.additionalProperties === false, "additionalProperties must be false");
  }
}
