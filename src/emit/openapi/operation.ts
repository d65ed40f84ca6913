// What routes and served agents have in common.
import type { JsonSchema } from "../../../runtime/tool/json.ts";
import type { Components } from "./components.ts";

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  required: boolean;
  description?: string | undefined;
  schema?: JsonSchema;
  content?: object;
}

export interface OperationObject {
  operationId: string;
  summary?: string | undefined;
  description?: string | undefined;
  /** Empty on a public route. Otherwise the document's applies. */
  security?: [] | undefined;
  parameters: Parameter[];
  requestBody?: object | undefined;
  responses: Record<string, object>;
}

export const jsonContent = (schema: JsonSchema) => ({ "application/json": { schema } });

/** The first sentence is the summary, and a longer text is also the description. */
export function proseOf(text: string): Pick<OperationObject, "summary" | "description"> {
  const [first = ""] = text.split(/(?<=[.!?])\s+(?=\p{Lu})|\n\n/u);
  return { summary: first.replaceAll("\n", " ") || undefined, description: first === text ? undefined : text };
}

const errorMeanings = {
  400: "An input is not valid.",
  401: "The caller is not authenticated.",
  403: "The request is not allowed.",
  409: "The request conflicts with what is stored.",
  413: "The body is too large.",
  415: "The body is not JSON.",
  502: "The model failed to answer.",
};

const string = { type: "string" };

const errorSchema: JsonSchema = {
  type: "object",
  required: ["message", "code", "ref", "action", "status"],
  properties: {
    fields: { type: "object", description: "What is wrong with each bad input.", additionalProperties: string },
    message: string,
    code: string,
    ref: { type: "string", description: "Finds the error in the server's log." },
    action: { type: "string", enum: ["fix_input", "authenticate", "retry", "none"] },
    status: { type: "integer" },
  },
};

export function errorResponse(description: string, components: Components): object {
  return { description, content: jsonContent(components.named("Error", errorSchema)) };
}

export function errorResponses(
  statuses: (keyof typeof errorMeanings)[],
  components: Components,
): Record<string, object> {
  const listed = statuses.map((status) => [status, errorResponse(errorMeanings[status], components)]);
  return { ...Object.fromEntries(listed), default: errorResponse("Any other error.", components) };
}
