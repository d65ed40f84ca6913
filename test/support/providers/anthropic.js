import { demand, demandClosedObjects, demandKeywords, hasRepeats, isObject, piecesOf, sign } from "./rules.js";

const blocksOf = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const ofType = (message, type) => blocksOf(message?.content).filter((block) => block.type === type);
const signatureOf = (body, index, text) => sign(body.system, body.tools, body.messages.slice(0, index), text);

function checkBlock(block) {
  if (block.type === "text") demand(block.text.trim(), "text content blocks must contain non-whitespace text");
  if (block.type === "image" && block.source.type === "base64") {
    demand(/^image\/(jpeg|png|gif|webp)$/.test(block.source.media_type), "unsupported image type");
  }
  if (block.type === "document" && block.source.type === "base64") {
    demand(block.source.media_type === "application/pdf", "a base64 document must be a PDF");
  }
  if (block.type === "tool_use") {
    demand(/^[\w-]+$/.test(block.id), "tool_use.id does not match its pattern");
    demand(/^[\w-]{1,128}$/.test(block.name), "tool_use.name does not match its pattern");
    demand(isObject(block.input), "tool_use.input must be an object");
  }
  if (block.type === "tool_result") {
    demand(!block.is_error || block.content?.length, "content cannot be empty if is_error is true");
    if (Array.isArray(block.content)) block.content.forEach(checkBlock);
  }
}

function checkMessages(body) {
  const { model, messages } = body;
  const isPaused = blocksOf(messages.at(-1).content).at(-1)?.type === "server_tool_use";
  demand(messages.at(-1).role !== "assistant" || isPaused, "the conversation must end with a user message");
  demand(
    !hasRepeats(messages.flatMap((m) => ofType(m, "tool_use")).map(({ id }) => id)),
    "tool_use ids must be unique",
  );
  messages.forEach((message, index) => {
    const [before, after] = [messages[index - 1], messages[index + 1]];
    const blocks = blocksOf(message.content);
    demand(blocks.length > 0, `messages.${index}: content must not be empty`);
    blocks.forEach(checkBlock);
    if (message.role === "system") {
      demand(/opus-(4-8|5)|fable/.test(model), "this model does not support the system role in messages");
      demand(before?.role === "user" && (!after || after.role === "assistant"), "a system message is misplaced");
    }
    const called = ofType(before, "tool_use").map(({ id }) => id);
    const answered = ofType(message, "tool_result").map((result) => result.tool_use_id);
    demand(called.toSorted().join() === answered.toSorted().join(), `messages.${index}: calls and results must pair`);
    demand(
      blocks.slice(0, answered.length).every(({ type }) => type === "tool_result"),
      "results must come first",
    );
    demand(blocks.at(-1).type !== "thinking", "the final block of a message cannot be thinking");
    for (const { thinking, signature } of ofType(message, "thinking")) {
      const problem = "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
      demand(signature === signatureOf(body, index, thinking), problem);
    }
  });
}

function checkThinking({ model, thinking, tool_choice, max_tokens = Infinity }) {
  const alwaysThinks = /(opus|sonnet)-5-[56]|fable-5-[12]/.test(model);
  const isForced = ["any", "tool"].includes(tool_choice?.type);
  demand(!isForced || !(alwaysThinks || thinking?.type === "enabled"), "tool_choice cannot force a call here");
  demand(thinking?.type !== "disabled" || !alwaysThinks, "thinking cannot be disabled on this model");
  demand(thinking?.type !== "adaptive" || !model.includes("haiku-4-5"), "adaptive thinking is not supported");
  if (thinking?.type !== "enabled") return;
  demand(!/-[a-z]+-5|opus-4-[78]/.test(model), "this model takes no thinking budget");
  demand(thinking.budget_tokens >= 1024 && thinking.budget_tokens < max_tokens, "budget_tokens is out of range");
}

function check(body, { isCount }) {
  const { tools = [], system, output_config } = body;
  const json = JSON.stringify(body);
  demand(isCount ? !("max_tokens" in body || "stream" in body) : body.max_tokens >= 0, "max_tokens is misused");
  demand(!["temperature", "top_p", "top_k"].some((field) => field in body), "sampling fields are not supported");
  demand(!/\\ud[89a-f]/.test(json.replaceAll("\\\\", "")), "the request body is not valid JSON: no low surrogate");
  demand(json.split('"cache_control":').length - 1 <= 4, "at most 4 blocks may have cache_control");
  demand(!hasRepeats(tools.map(({ name }) => name)), "tool names must be unique");
  demand(!body.tool_choice || tools.length > 0, "tool_choice needs tools");
  for (const { name, input_schema: schema = {} } of tools) {
    demand(/^[\w-]{1,128}$/.test(name), "a tool's name does not match its pattern");
    demand(!(schema.oneOf ?? schema.anyOf ?? schema.allOf), "input_schema cannot have a combinator at the top level");
  }
  if (output_config?.format) {
    demandClosedObjects(output_config.format.schema);
    demandKeywords(output_config.format.schema, (key) => !/^(oneOf|not|maxItems)$|imum$|Length$/.test(key));
  }
  blocksOf(system).forEach(checkBlock);
  checkThinking(body);
  checkMessages(body);
}

/** Each block as its start, its deltas and its finished form. */
function blocksFor({ text, thinking, calls }, body) {
  const deltas = (type, field, written) => piecesOf(written).map((piece) => ({ type, [field]: piece }));
  const blocks = [];
  if (thinking !== undefined) {
    const signature = signatureOf(body, body.messages.length, thinking);
    blocks.push({
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [...deltas("thinking_delta", "thinking", thinking), { type: "signature_delta", signature }],
      filled: () => ({ thinking, signature }),
    });
  }
  if (text !== undefined) {
    blocks.push({
      start: { type: "text", text: "" },
      deltas: deltas("text_delta", "text", text),
      filled: () => ({ text }),
    });
  }
  for (const { id, name, arguments: written } of calls) {
    blocks.push({
      start: { type: "tool_use", id, name, input: {} },
      deltas: [{ type: "input_json_delta", partial_json: "" }, ...deltas("input_json_delta", "partial_json", written)],
      filled: () => ({ input: JSON.parse(written || "{}") }),
    });
  }
  return blocks;
}

function envelope({ calls, usage, stop }, { model }) {
  return {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model,
    stop_reason: stop ?? (calls.length > 0 ? "tool_use" : "end_turn"),
    usage: {
      input_tokens: usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens,
      cache_read_input_tokens: usage.cacheReadTokens,
      cache_creation_input_tokens: usage.cacheWriteTokens,
      output_tokens: usage.outputTokens,
    },
  };
}

function whole(reply, body) {
  return {
    ...envelope(reply, body),
    content: blocksFor(reply, body).map(({ start, filled }) => ({ ...start, ...filled() })),
  };
}

function events(reply, body) {
  const { stop_reason, usage, ...message } = envelope(reply, body);
  return [
    { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    { type: "ping" },
    ...blocksFor(reply, body).flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason },
      usage: { input_tokens: null, output_tokens: usage.output_tokens },
    },
    { type: "message_stop" },
  ];
}

const errorTypes = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  503: "overloaded_error",
};

export const anthropic = {
  basePath: "",
  path: /^\/v1\/messages(\/count_tokens)?$/,
  check,
  whole,
  events,
  terminalEvents: 1,
  frame: (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
  count: (tokens) => ({ input_tokens: tokens }),
  error: ({ status, kind, message }) => ({
    type: "error",
    error: {
      type: errorTypes[status] ?? "api_error",
      message: kind === "overflow" ? "prompt is too long: 250000 tokens > 200000 maximum" : message,
      ...(kind === "quota" && { details: { error_code: "enforced_spend_limit_reached" } }),
    },
  }),
};
