// OpenAI's rules, and those of the gateway that a model's name points to.
import { checkDefinition, checkEffort, checkName, error } from "./openai.js";
import { demand, hasRepeats, isObject, piecesOf, sign } from "./rules.js";

const signatureOf = (body, index) => sign(body.model, body.tools, body.messages.slice(0, index));

function checkCall({ id, function: { name, arguments: written } }, model) {
  checkName(name);
  demand(/mistral/.test(model) ? /^[a-zA-Z0-9]{9}$/.test(id) : id && id.length <= 40, `the call id "${id}" is invalid`);
  demand(isObject(JSON.parse(written)), "arguments must be a JSON object");
}

function checkMessages(body) {
  const { model, messages } = body;
  let waiting = [];
  messages.forEach((message, index) => {
    const { role, content, tool_calls: calls, reasoning_details: details } = message;
    if (role === "tool") {
      demand(waiting.includes(message.tool_call_id), "a tool message must answer a call of the message before it");
      demand(typeof content === "string", "a tool message is text only");
      waiting = waiting.filter((id) => id !== message.tool_call_id);
      return;
    }
    demand(waiting.length === 0, "every tool call must be answered before the next message");
    demand(role !== "system" || index === 0 || model.startsWith("gpt"), "a system message must be the first");
    demand(!(/mistral/.test(model) && role === "user" && messages[index - 1]?.role === "tool"), "user after tool");
    demand(calls ? calls.length > 0 : typeof content === "string" || content?.length, "a message must not be empty");
    demand(
      !(/deepseek/.test(model) && calls) || "reasoning_content" in message,
      "reasoning_content must be passed back",
    );
    demand(!details || details[0].signature === signatureOf(body, index), "invalid signature in reasoning_details");
    calls?.forEach((call) => checkCall(call, model));
    waiting = calls?.map(({ id }) => id) ?? [];
    demand(!hasRepeats(waiting), "call ids must be unique");
  });
  demand(waiting.length === 0, "every tool call must be answered");
}

function check(body) {
  const { model, tools, reasoning_effort: effort } = body;
  demand(tools === undefined ? !body.tool_choice : tools.length > 0, "tool_choice needs tools, which cannot be empty");
  demand(!body.stream_options || body.stream, "stream_options needs stream");
  demand(!(model.startsWith("gpt") ? body.max_tokens : body.max_completion_tokens), "unsupported token limit field");
  const reasons = effort ? effort !== "none" && /^gpt-(5\.[4-9]|6)/.test(model) : /^gpt-(5\.[6-9]|6)/.test(model);
  demand(!(tools && reasons), "Function tools with reasoning_effort are not supported. Please use /v1/responses.");
  checkEffort(model, effort);
  tools?.forEach((tool) => checkDefinition(tool.function));
  if (body.response_format) checkDefinition(body.response_format.json_schema);
  checkMessages(body);
}

function whole({ text, thinking, calls, usage, stop }, body) {
  const message = { role: "assistant", content: text ?? null, refusal: stop === "refusal" ? "No." : null };
  if (thinking !== undefined && /deepseek/.test(body.model)) {
    message.reasoning_content = thinking;
  } else if (thinking !== undefined) {
    const signature = signatureOf(body, body.messages.length);
    message.reasoning = thinking;
    message.reasoning_details = [{ type: "reasoning.text", index: 0, text: thinking, signature }];
  }
  if (calls.length > 0) message.tool_calls = calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
  const finish_reason = stop === "max_tokens" ? "length" : calls.length > 0 ? "tool_calls" : "stop";
  return {
    id: "chatcmpl-1",
    model: body.model,
    choices: [{ index: 0, message, finish_reason }],
    usage: {
      prompt_tokens: usage.inputTokens,
      prompt_tokens_details: { cached_tokens: usage.cacheReadTokens, cache_write_tokens: usage.cacheWriteTokens },
      completion_tokens: usage.outputTokens,
    },
  };
}

function events(reply, body) {
  const { id, model, choices, usage } = whole(reply, body);
  const [{ message, finish_reason }] = choices;
  const { reasoning_details, tool_calls: calls = [] } = message;
  const split = (field) => piecesOf(message[field] ?? "").map((piece) => ({ [field]: piece }));
  const deltas = [
    { role: "assistant", content: "" },
    ...["reasoning", "reasoning_content"].flatMap(split),
    ...(reasoning_details ? [{ reasoning_details }] : []),
    ...["content", "refusal"].flatMap(split),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: "" } }] },
      ...piecesOf(call.function.arguments).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
  ];
  return [
    ...deltas.map((delta) => ({ id, model, choices: [{ index: 0, delta, finish_reason: null }] })),
    { id, model, choices: [{ index: 0, delta: {}, finish_reason }] },
    { id, model, choices: [], usage: body.stream_options?.include_usage ? usage : null },
    "[DONE]",
  ];
}

export const openaiChat = {
  basePath: "/v1",
  path: /^\/v1\/chat\/completions$/,
  check,
  whole,
  events,
  terminalEvents: 3,
  frame: (event) => `data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`,
  error,
};
