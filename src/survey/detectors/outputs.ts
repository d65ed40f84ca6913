import type { Node } from "oxc-parser";
import { enclosingName, isCall, nameOf, ownName, pathOf, propertiesOf, userOf, type Call } from "../nodes.ts";
import { isSchema, referenceIn, schemaIn } from "../schemas.ts";
import type { Match } from "../site.ts";
import type { Tree } from "../tree.ts";

const takesSchemaFirst =
  /\b(?:withStructuredOutput|StructuredOutputParser\.fromZodSchema|zodResponseFormat|zodTextFormat|(?:beta)?[zZ]odOutputFormat|toolStrategy|providerStrategy)$/;
const takesSchemaOption =
  /\b(?:(?:generate|stream|use)Object|generate(?:Json|JSON|Structured\w*)|Output\.(?:object|array))$/;
const schemaHolder = /^(?:json_schema|response_model|structuredOutput)$/;

/** Schemas that a model's answer must follow. One that is only named here is judged where it is declared. */
export function findOutputs(tree: Tree): Match[] {
  const given = [...tree.all("CallExpression").map(fromCall), ...tree.all("ObjectExpression").map(fromOptions)];
  return [...new Set(given.filter((node) => node !== undefined).map(schemaIn))].flatMap((schema): Match[] => {
    if (isSchema(schema)) return [{ kind: "output", name: enclosingName(schema), spans: [schema] }];
    return referenceIn(schema) ? [{ kind: "output", name: nameOf(schema), spans: [], schema }] : [];
  });
}

function fromCall(call: Call): Node | undefined {
  const path = pathOf(call);
  if (takesSchemaFirst.test(path)) return call.arguments[0];
  if (/\.(?:generate|stream)$/.test(path)) return propertiesOf(call.arguments[1]).get("output");
  if (!takesSchemaOption.test(path)) return undefined;
  const options = propertiesOf(call.arguments[0]);
  return (
    options.get("schema") ?? options.get("element") ?? call.arguments.find((given) => /schema$/i.test(nameOf(given)))
  );
}

function fromOptions(object: Node): Node | undefined {
  const options = propertiesOf(object);
  const type = options.get("type");
  if (schemaHolder.test(ownName(object)) || (type && nameOf(type) === "json_schema")) return options.get("schema");
  // HTTP clients have a `responseSchema` too.
  const isGemini = options.has("responseMimeType");
  const isAgent = options.has("model") || options.has("llm") || options.has("instructions");
  return (
    (isGemini ? options.get("responseSchema") : undefined) ??
    options.get("responseJsonSchema") ??
    (isAgent && !isSchemaBody(object) ? (options.get("responseFormat") ?? options.get("outputType")) : undefined)
  );
}

/** The fields of `z.object({ … })` describe options, and set none. */
function isSchemaBody(object: Node): boolean {
  const user = userOf(object);
  return isCall(user) && isSchema(user);
}
