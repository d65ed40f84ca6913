import { checkDefinition, checkEffort, checkName, error } from "./openai.js";
import { demand, hasRepeats, piecesOf, sign } from "./rules.js";

const encrypt = (body, index) => sign(body.model, body.instructions, body.tools, body.input.slice(0, index));

function checkItem(item, index, body) {
  const { input } = body;
  if (item.type === "reasoning") {
    demand(item.encrypted_content, `Item with id '${item.id}' not found. Items are not persisted when store is false.`);
    demand(item.encrypted_content === encrypt(body, index), "The encrypted content could not be verified.");
    demand(input[index + 1]?.id, "a reasoning item was provided without its required following item");
  } else if (item.id) {
    demand(input[index - 1]?.id, `${item.id} was provided without its required reasoning item`);
  }
  if (item.type === "function_call") {
    checkName(item.name);
    demand(item.call_id && item.call_id.length <= 64, "call_id must have 1 to 64 characters");
  }
  if (item.type === "function_call_output") demand(item.output !== undefined, "output is missing");
  if (item.role === "assistant" && Array.isArray(item.content)) {
    demand(
      item.content.every(({ type }) => type === "output_text"),
      "an assistant message takes only output_text",
    );
  }
}

function check(body, { isCount }) {
  const { input, tools = [], text } = body;
  const idsOf = (type) => input.filter((item) => item.type === type).map((item) => item.call_id);
  const [called, answered] = [idsOf("function_call"), idsOf("function_call_output")];
  demand(isCount !== (body.store === false), "store must be false, and is unknown when counting");
  demand(!(body.max_output_tokens < 16), "max_output_tokens must be at least 16");
  demand(!hasRepeats(called), "call ids must be unique");
  demand(called.toSorted().join() === answered.toSorted().join(), "every function call needs one output");
  checkEffort(body.model, body.reasoning?.effort);
  tools.forEach(checkDefinition);
  if (text?.format) checkDefinition(text.format);
  input.forEach((item, index) => checkItem(item, index, body));
}

function whole({ text, thinking, calls, usage, stop }, body) {
  const turn = body.input.length;
  const output = [];
  if (thinking !== undefined) {
    const summary = [{ type: "summary_text", text: thinking }];
    output.push({ type: "reasoning", id: `rs_${turn}`, summary, encrypted_content: encrypt(body, turn) });
  }
  if (text !== undefined || stop === "refusal") {
    const part =
      stop === "refusal" ? { type: "refusal", refusal: "No." } : { type: "output_text", text, annotations: [] };
    const phase = calls.length > 0 ? "commentary" : "final_answer";
    output.push({ type: "message", id: `msg_${turn}`, role: "assistant", status: "completed", phase, content: [part] });
  }
  for (const [index, { id, ...call }] of calls.entries()) {
    output.push({ type: "function_call", id: `fc_${turn}_${index}`, call_id: id, status: "completed", ...call });
  }
  const isCut = stop === "max_tokens";
  return {
    id: "resp_1",
    object: "response",
    created_at: 0,
    model: body.model,
    status: isCut ? "incomplete" : "completed",
    incomplete_details: isCut ? { reason: "max_output_tokens" } : null,
    error: null,
    output,
    usage: {
      input_tokens: usage.inputTokens,
      input_tokens_details: { cached_tokens: usage.cacheReadTokens, cache_write_tokens: usage.cacheWriteTokens },
      output_tokens: usage.outputTokens,
    },
  };
}

function itemEvents(item, output_index) {
  const [part] = item.content ?? [];
  const [type, text, unfilled] = {
    reasoning: ["reasoning_summary_text", item.summary?.[0].text, { summary: [], encrypted_content: "partial" }],
    message: [part?.type, part?.text ?? part?.refusal, { content: [] }],
    function_call: ["function_call_arguments", item.arguments, { arguments: "" }],
  }[item.type];
  const place = { output_index, item_id: item.id, ...(item.type === "reasoning" && { summary_index: 0 }) };
  return [
    { type: "response.output_item.added", output_index, item: { ...item, ...unfilled } },
    ...piecesOf(text ?? "").map((delta) => ({ type: `response.${type}.delta`, ...place, delta })),
    { type: "response.output_item.done", output_index, item },
  ];
}

function events(reply, body) {
  const response = whole(reply, body);
  return [
    { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
    ...response.output.flatMap(itemEvents),
    { type: `response.${response.status}`, response },
  ];
}

export const openaiResponses = {
  basePath: "/v1",
  path: /^\/v1\/responses(\/input_tokens)?$/,
  check,
  whole,
  events,
  terminalEvents: 1,
  frame: (event) => `event: ${event.type ?? "error"}\ndata: ${JSON.stringify(event)}\n\n`,
  count: (tokens) => ({ input_tokens: tokens }),
  error,
};
