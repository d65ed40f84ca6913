import type { JsonSchema } from "../../../runtime/tool/json.ts";
import { isSafe } from "../../analysis/address.ts";
import { pascalCase } from "../../analysis/names.ts";
import { isPlainText } from "../../analysis/route-inputs.ts";
import type { Operation } from "../../analysis/route.ts";
import type { Field } from "../../analysis/shape.ts";
import { rowShape } from "../../analysis/sql-shape.ts";
import { jsonSchemaOf } from "../json-schema.ts";
import { objectWith, type Components } from "./components.ts";
import {
  errorResponse,
  errorResponses,
  jsonContent,
  proseOf,
  type OperationObject,
  type Parameter,
} from "./operation.ts";

export function routeOperation(operation: Operation, components: Components): OperationObject {
  const { route, name } = operation;
  const { path, query, body } = route.inputs;
  const parameter = (field: Field, place: Parameter["in"]) => parameterOf(field, place, pascalCase(name), components);
  const statuses = [
    ...(path.length + query.length + body.length > 0 ? ([400] as const) : []),
    ...(route.isPublic ? [] : ([401] as const)),
    ...(isSafe(route.address.method) ? [] : ([403, 409] as const)),
    ...(body.length > 0 ? ([413, 415] as const) : []),
  ];
  return {
    operationId: name,
    ...proseOf(route.description || operation.query.description),
    security: route.isPublic ? [] : undefined,
    parameters: [...path.map((field) => parameter(field, "path")), ...query.map((field) => parameter(field, "query"))],
    requestBody: body.length > 0 ? requestBodyOf(body, `${pascalCase(name)}Body`, components) : undefined,
    responses: {
      [route.status]: successOf(operation, components),
      ...errorResponses(statuses, components),
      ...(route.empty && { [route.empty.status]: errorResponse(route.empty.message, components) }),
    },
  };
}

/** A list repeats its name, which is OpenAPI's default. Any other structure is written as JSON. */
function parameterOf(field: Field, place: Parameter["in"], owner: string, components: Components): Parameter {
  const { name, shape, description } = field;
  const common = { name, in: place, required: !field.optional, description };
  if (isPlainText(shape) || (shape.kind === "array" && isPlainText(shape.item))) {
    const fallback = field.default === undefined ? {} : { default: field.default };
    return { ...common, schema: { ...jsonSchemaOf(shape, "args"), ...fallback } };
  }
  return { ...common, content: jsonContent(components.ofShape(owner + pascalCase(name), shape, "args")) };
}

function requestBodyOf(fields: Field[], name: string, components: Components): object {
  const schema = components.ofShape(name, { kind: "object", fields }, "args");
  return { required: fields.some((field) => !field.optional), content: jsonContent(schema) };
}

function successOf(operation: Operation, components: Components): object {
  const { route, query } = operation;
  const hasBody = query.exports.row !== undefined && route.status !== 204 && route.address.method !== "HEAD";
  return {
    description: "Success.",
    headers: route.cache && { "Cache-Control": { schema: { type: "string", const: route.cache } } },
    content: hasBody ? jsonContent(resultOf(operation, components)) : undefined,
  };
}

function resultOf({ route: { map, wrap }, query }: Operation, components: Components): JsonSchema {
  let schema: JsonSchema = {};
  if (!map) schema = components.ofShape(query.exports.row!, rowShape(query.typed.columns, query.int8), "output");
  else if (map.result) schema = components.ofShape(pascalCase(map.result.type.name), map.result, "input");
  if (query.command === "many" && !map?.isWhole) schema = { type: "array", items: schema };
  return wrap === undefined ? schema : objectWith({ [wrap]: schema });
}
