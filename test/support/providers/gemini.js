import { demand, demandKeywords, isObject, piecesOf, sign, subschemas } from "./rules.js";

const outputKeywords = `$id $defs $ref $anchor type format title description enum items prefixItems minItems maxItems
  minimum maximum anyOf oneOf properties additionalProperties required`.split(/\s+/);

const signatureOf = (body, index) => sign(body.systemInstruction, body.tools, body.contents.slice(0, index));
const membersOf = (content, member) => content?.parts.flatMap((part) => part[member] ?? []) ?? [];
const labelsOf = (list) => list.map(({ id, name }) => `${id} ${name}`).join();

function checkContent({ role, parts }, index, body, { model, isCount }) {
  const { contents } = body;
  const isOld = model.startsWith("gemini-2");
  const responses = membersOf(contents[index], "functionResponse");
  demand(role === "user" || role === "model", "a role is user or model");
  demand(parts?.length > 0, "contents.parts must not be empty");
  demand(
    labelsOf(responses) === labelsOf(membersOf(contents[index - 1], "functionCall")),
    "calls and responses differ",
  );
  for (const { response, parts: media } of responses) {
    demand(isObject(response) && !JSON.stringify(response).includes('"$ref":'), "a response must be a plain object");
    demand(!(media && isOld), "this model takes no media in a function response");
  }
  for (const { text, functionCall: call, thoughtSignature: signature } of parts) {
    demand(text !== "" || signature, "a text part must not be empty");
    demand(!call || (isObject(call.args) && /^[a-zA-Z_][\w.:-]{0,127}$/.test(call.name)), "a function call is invalid");
    const isValid = [undefined, "skip_thought_signature_validator", signatureOf(body, index)].includes(signature);
    demand(isValid || isCount, "Corrupted thought signature.");
  }
  const firstCall = parts.find((part) => part.functionCall);
  if (!firstCall) return;
  demand(contents[index - 1]?.role === "user", "a function call turn must follow a user turn or a function response");
  demand(isOld || firstCall.thoughtSignature, "Function call is missing a thought_signature");
}

function check(body, route) {
  const { contents, tools = [], generationConfig = {} } = body;
  const { thinkingLevel, thinkingBudget } = generationConfig.thinkingConfig ?? {};
  demand(contents.at(-1).role === "user", "the conversation must end with a user turn");
  contents.forEach((content, index) => checkContent(content, index, body, route));
  const isOld = route.model.startsWith("gemini-2");
  demand((isOld ? thinkingLevel : thinkingBudget) === undefined, "this model does not take that thinking setting");
  demand([undefined, "LOW", "MEDIUM", "HIGH"].includes(thinkingLevel), "unsupported thinking level");
  const schema = generationConfig.responseJsonSchema;
  if (!schema) return;
  demand(generationConfig.responseMimeType === "application/json", "a response schema needs its MIME type");
  demand(!(isOld && tools.length > 0), "function calling with a JSON response is unsupported");
  demandKeywords(schema, (keyword) => outputKeywords.includes(keyword));
  demand(
    subschemas(schema).every((part) => !part.$ref || Object.keys(part).length === 1),
    "$ref takes no siblings",
  );
}

/** Gemini sends arguments as an object, so a script's invalid ones arrive as none. */
function argsOf(written) {
  try {
    return [JSON.parse(written)].find(isObject);
  } catch {
    return undefined;
  }
}

function partsOf({ text = "", thinking, calls }, body, split) {
  const thoughtSignature = signatureOf(body, body.contents.length);
  const called = calls.map(({ id, name, arguments: written }, index) => ({
    functionCall: { id, name, args: argsOf(written) },
    ...(index === 0 && { thoughtSignature }),
  }));
  return [
    ...split(thinking ?? "").map((piece) => ({ text: piece, thought: true })),
    ...split(text).map((piece) => ({ text: piece })),
    ...called,
    { text: "", ...(thinking !== undefined && calls.length === 0 && { thoughtSignature }) },
  ];
}

function frameOf(parts, { usage, stop }, isLast) {
  const finishReason = isLast ? ({ max_tokens: "MAX_TOKENS", refusal: "SAFETY" }[stop] ?? "STOP") : undefined;
  return {
    responseId: "response-1",
    modelVersion: "gemini",
    candidates: [{ content: { role: "model", parts }, finishReason }],
    usageMetadata: {
      promptTokenCount: usage.inputTokens,
      cachedContentTokenCount: usage.cacheReadTokens,
      thoughtsTokenCount: 1,
      candidatesTokenCount: isLast ? usage.outputTokens - 1 : 0,
    },
  };
}

function error({ status, kind, message, retryAfterSeconds }) {
  if (status === 401) return error({ status: 400, message: "API key not valid. Please pass a valid API key." });
  const quotaId = `GenerateRequests${kind === "quota" ? "PerDay" : "PerMinute"}PerProjectPerModel`;
  const details = [{ violations: [{ quotaId, quotaValue: "10" }] }, { retryDelay: `${retryAfterSeconds ?? 0}s` }];
  const overflow = "The input token count (2000000) exceeds the maximum number of tokens allowed (1048576).";
  return {
    error: { code: status, message: kind === "overflow" ? overflow : message, ...(status === 429 && { details }) },
  };
}

export const gemini = {
  basePath: "",
  path: /^\/v1(?:beta)?\/models\/[^:]+:(?:generateContent|streamGenerateContent\?alt=sse|(countTokens))$/,
  check,
  whole: (reply, body) =>
    frameOf(
      partsOf(reply, body, (text) => (text ? [text] : [])),
      reply,
      true,
    ),
  events: (reply, body) =>
    partsOf(reply, body, piecesOf).map((part, index, all) => frameOf([part], reply, index === all.length - 1)),
  terminalEvents: 1,
  frame: (event) => `data: ${JSON.stringify(event)}\r\n\r\n`,
  count: (tokens) => ({ totalTokens: tokens }),
  error,
};
