// Checked files -> an OpenAPI 3.1 document.
import type { Address } from "../../analysis/address.ts";
import { entry } from "../../analysis/directory.ts";
import type { CheckedFile } from "../../analysis/model.ts";
import { uniqueName } from "../../analysis/names.ts";
import { stemOf } from "../../syntax/parse.ts";
import { Components } from "./components.ts";
import type { OperationObject } from "./operation.ts";
import { routeOperation } from "./route.ts";
import { serveOperation } from "./serve.ts";

export interface OpenApiSettings {
  info: { title: string; version: string; description?: string | undefined };
  servers?: string[] | undefined;
  /** Any one of them authenticates a caller. */
  securitySchemes?: Record<string, object> | undefined;
}

const bearer = { bearerAuth: { type: "http", scheme: "bearer" } };

/** The files have no errors, and no two of their addresses conflict. Members that are `undefined` are to be left out. */
export function emitOpenApi(files: readonly CheckedFile[], settings: OpenApiSettings): object {
  const { info, servers, securitySchemes = bearer } = settings;
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  const templates = new Map<string, Address>();
  const operationIds = new Set<string>();
  const tags = new Set<string>();

  for (const file of files) {
    const tag = stemOf(file.syntax.source.path);
    for (const [address, operation] of operationsOf(file, components)) {
      // OpenAPI forbids two paths that differ only in the names of their parameters.
      const first = entry(templates, address.path.replace(/\{.*?\}/g, "{}"), () => address);
      const parameters = operation.parameters.map((parameter, index) =>
        parameter.in === "path" ? { ...parameter, name: first.parameters[index]!.text } : parameter,
      );
      tags.add(tag);
      (paths[first.path] ??= {})[address.method.toLowerCase()] = {
        tags: [tag],
        ...operation,
        operationId: uniqueName(operation.operationId, operationIds),
        parameters: parameters.length > 0 ? parameters : undefined,
      };
    }
  }
  return {
    openapi: "3.1.1",
    info,
    servers: servers?.map((url) => ({ url })),
    security: Object.keys(securitySchemes).map((name) => ({ [name]: [] })),
    tags: Array.from(tags, (name) => ({ name })),
    paths,
    components: { schemas: components.schemas, securitySchemes },
  };
}

function* operationsOf(
  { routes, declarations }: CheckedFile,
  components: Components,
): Iterable<[Address, OperationObject]> {
  for (const operation of routes?.operations ?? [])
    yield [operation.route.address, routeOperation(operation, components)];
  for (const agent of declarations) {
    if (agent.kind === "agent" && agent.serve) yield [agent.serve, serveOperation(agent, agent.serve, components)];
  }
}
