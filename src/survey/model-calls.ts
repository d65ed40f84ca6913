// Recognises calls to a language model, which loops, retries and fallbacks are built around.
import type { Node } from "oxc-parser";
import { enclosingFunction, isCall, isFunction, nameOf, ownName, pathOf, propertiesOf, type Call } from "./nodes.ts";
import type { Tree } from "./tree.ts";

const sdkCall =
  /\b(?:chat\.completions\.(?:create|parse|stream)|responses\.(?:create|parse|stream)|generateContent(?:Stream)?|(?:generate|stream)(?:Text|Object)|do(?:Generate|Stream)|sendMessageStream|Converse(?:Stream)?Command|InvokeModel\w*Command)$/;
const helperCall =
  /chat_?completion$|\b(?:call|ask|query|invoke|prompt)_?(?:llm|ai|model|openai|claude|anthropic|gemini|gpt)\w*$/i;
const modelMethod =
  /(?:llm|model|openai|anthropic|claude|gemini|ollama|mistral|groq|cohere)\w*\.(?:\w+\.)?(?:invoke|stream|chat|call|complete|completion|generate|generateResponse|predict)$/i;
/** Other clients have these too (a text message is also `messages.create`), so the arguments decide. */
const ambiguousCall = /\.(?:messages\.(?:create|parse|stream)|chat|chatStream|complete|generate|sendMessage)$/;
const modelEndpoint = /\/chat\/completions|\/v1\/(?:messages|responses)\b|:(?:stream)?generateContent/i;

const sdkModule =
  /^(?:npm:)?(?:ai|openai|ollama|langchain|llamaindex|groq-sdk|cohere-ai|together-ai|@(?:ai-sdk|anthropic-ai|langchain|mistralai|openrouter)|@google\/(?:genai|generative-ai)|@google-cloud\/vertexai|@azure\/openai|@aws-sdk\/client-bedrock-runtime)(?:\/|$)/;
const gatewayPath = /(?:^|[/._-])(?:llms?|inference)[/._-]/i;

/** Whether the file imports a model SDK, or is named or placed like a gateway to one. */
export function isGatewayFile(tree: Tree): boolean {
  const required = tree.all("CallExpression").filter(({ callee }) => nameOf(callee) === "require");
  const modules = [
    ...tree.all("ImportDeclaration", "ImportExpression").map(({ source }) => source),
    ...required.flatMap((call) => call.arguments),
  ];
  return gatewayPath.test(tree.file) || modules.some((module) => sdkModule.test(nameOf(module)));
}

export interface ModelCalls {
  /** In source order: calls that reach a model, directly or through one function of this file. */
  calls: Call[];
  /** The function of this file through which a call does so. */
  helperOf(call: Call): Node | undefined;
}

export function findModelCalls(tree: Tree, isGateway: boolean): ModelCalls {
  const all = tree.all("CallExpression", "NewExpression");
  const direct = new Set(all.filter((call) => callsModel(call, tree, isGateway)));
  const owners = [...direct].flatMap((call) => enclosingFunction(call) ?? []);
  const helpers = new Map(owners.map((owner) => [ownName(owner), owner]));
  const helperOf = (call: Call) => {
    const called = isRetryHelper(call) && call.arguments[0]?.type === "Identifier" ? call.arguments[0] : call;
    return helpers.get(pathOf(called).replace(/^this\./, ""));
  };
  const calls = direct.size > 0 ? all.filter((call) => direct.has(call) || helperOf(call)) : [];
  return { calls: calls.sort((a, b) => a.start - b.start), helperOf };
}

/** `pRetry(…)` and its like, which hold a retry loop for the function they are given. */
export function isRetryHelper(node: Node): node is Call {
  if (!isCall(node) || !/retry|backoff/i.test(nameOf(node.callee))) return false;
  return /^(?:p|with|async)?(?:retry|backoff)/i.test(nameOf(node.callee)) || node.arguments.some(isFunction);
}

function callsModel(call: Call, tree: Tree, isGateway: boolean): boolean {
  const [first] = call.arguments;
  const path = pathOf(call);
  if (sdkCall.test(path) || helperCall.test(path) || modelMethod.test(path)) return true;
  if (!first || /error\./i.test(path)) return false;
  if (/\b(?:fetch|post)$/.test(path)) return modelEndpoint.test(tree.text(first));
  if (!ambiguousCall.test(path)) return false;
  return isGateway || propertiesOf(first).has("model") || tree.mentions(first, /messages$/i);
}
