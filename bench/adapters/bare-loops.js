// The least that a tool loop on each official SDK can do: no validation, no retries, no checks of any kind.
// Each takes `{ model, apiKey, baseURL, system, tools, run, newSignal }`, and gives a function of a question and a text
// listener. With `newSignal`, each request can be cancelled.
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

function anthropic({ model, apiKey, baseURL, system, tools, run, newSignal }) {
  const client = new Anthropic({ apiKey, baseURL, openTelemetry: false });
  const settings = () => newSignal && { signal: newSignal() };
  const entries = tools.map(({ name, description, schema }) => ({ name, description, input_schema: schema }));

  async function receive(body, onText) {
    const content = [];
    let json = "";
    for await (const event of await client.messages.create({ ...body, stream: true }, settings())) {
      const { type, index, delta } = event;
      if (type === "content_block_start") content.push(event.content_block);
      else if (delta?.type === "input_json_delta") json += delta.partial_json;
      else if (delta?.type === "text_delta") content[index].text += onText(delta.text);
      else if (type === "content_block_stop" && json) [content[index].input, json] = [JSON.parse(json), ""];
    }
    return { content };
  }

  return async (question, onText) => {
    const body = { model, max_tokens: 16_000, system, tools: entries, messages: [{ role: "user", content: question }] };
    for (;;) {
      const { content } = await (onText ? receive(body, onText) : client.messages.create(body, settings()));
      const calls = content.filter((block) => block.type === "tool_use");
      if (calls.length === 0) return content[0].text;
      const results = calls.map(({ id, input }) => ({ type: "tool_result", tool_use_id: id, content: run(input) }));
      body.messages.push({ role: "assistant", content }, { role: "user", content: results });
    }
  };
}

function openaiResponses({ model, apiKey, baseURL, system, tools, run, newSignal }) {
  const client = new OpenAI({ apiKey, baseURL });
  const settings = () => newSignal && { signal: newSignal() };
  const entries = tools.map(({ name, description, schema }) => ({
    type: "function",
    name,
    description,
    parameters: schema,
  }));

  async function receive(body, onText) {
    let response;
    for await (const event of await client.responses.create({ ...body, stream: true }, settings())) {
      if (event.type === "response.output_text.delta") onText(event.delta);
      else if (event.type === "response.completed") response = event.response;
    }
    return response;
  }

  return async (question, onText) => {
    const body = {
      model,
      store: false,
      instructions: system,
      tools: entries,
      input: [{ role: "user", content: question }],
    };
    for (;;) {
      const { output } = await (onText ? receive(body, onText) : client.responses.create(body, settings()));
      const calls = output.filter((item) => item.type === "function_call");
      if (calls.length === 0) return output[0].content[0].text;
      body.input.push(...output);
      for (const call of calls) {
        body.input.push({
          type: "function_call_output",
          call_id: call.call_id,
          output: run(JSON.parse(call.arguments)),
        });
      }
    }
  };
}

function openaiChat({ model, apiKey, baseURL, system, tools, run, newSignal }) {
  const client = new OpenAI({ apiKey, baseURL });
  const settings = () => newSignal && { signal: newSignal() };
  const entries = tools.map(({ name, description, schema }) => ({
    type: "function",
    function: { name, description, parameters: schema },
  }));

  async function receive(body, onText) {
    const message = { role: "assistant", content: "" };
    for await (const chunk of await client.chat.completions.create({ ...body, stream: true }, settings())) {
      const { content, tool_calls: [piece] = [] } = chunk.choices[0]?.delta ?? {};
      if (content) message.content += onText(content);
      if (piece?.id) (message.tool_calls ??= []).push(piece);
      else if (piece) message.tool_calls[piece.index].function.arguments += piece.function.arguments;
    }
    return { choices: [{ message }] };
  }

  return async (question, onText) => {
    const messages = [
      { role: "system", content: system },
      { role: "user", content: question },
    ];
    const body = { model, tools: entries, messages };
    for (;;) {
      const { choices } = await (onText ? receive(body, onText) : client.chat.completions.create(body, settings()));
      const [{ message }] = choices;
      if (!message.tool_calls) return message.content;
      messages.push(message);
      for (const call of message.tool_calls) {
        messages.push({ role: "tool", tool_call_id: call.id, content: run(JSON.parse(call.function.arguments)) });
      }
    }
  };
}

function gemini({ model, apiKey, baseURL, system, tools, run, newSignal }) {
  const { models } = new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl: baseURL } });
  const functionDeclarations = tools.map(({ name, description, schema }) => ({
    name,
    description,
    parametersJsonSchema: schema,
  }));
  const config = { systemInstruction: system, tools: [{ functionDeclarations }] };

  async function receive(request, onText) {
    const parts = [{ text: "" }];
    for await (const frame of await models.generateContentStream(request)) {
      const [part] = frame.candidates[0].content.parts;
      if (part.functionCall) parts.push(part);
      else parts[0].text += onText(part.text);
    }
    return { candidates: [{ content: { role: "model", parts } }] };
  }

  return async (question, onText) => {
    const request = { model, config, contents: [{ role: "user", parts: [{ text: question }] }] };
    for (;;) {
      if (newSignal) request.config = { ...config, abortSignal: newSignal() };
      const { candidates } = await (onText ? receive(request, onText) : models.generateContent(request));
      const [{ content }] = candidates;
      const calls = content.parts.flatMap((part) => part.functionCall ?? []);
      if (calls.length === 0) return content.parts[0].text;
      const parts = calls.map(({ id, name, args }) => ({
        functionResponse: { id, name, response: { output: run(args) } },
      }));
      request.contents.push(content, { role: "user", parts });
    }
  };
}

export const bareLoops = { anthropic, openaiResponses, openaiChat, gemini };
