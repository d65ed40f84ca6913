import {
  AgentError,
  partsOf,
  type AssistantMessage,
  type AssistantPart,
  type Capabilities,
  type Delta,
  type Model,
  type ModelRequest,
  type ModelResponse,
} from "../agent/index.ts";

export interface ScriptedCall {
  name: string;
  /** A value to send as JSON, or a string to send as it is. Default `{}`. */
  args?: unknown;
  id?: string;
}

export interface ScriptedReply extends Pick<ModelResponse, "stopReason" | "usage"> {
  thinking?: string;
  text?: string;
  /** A structured answer, sent as JSON text. */
  output?: unknown;
  calls?: ScriptedCall[];
}

type Reply = string | ScriptedReply | ModelResponse | Error;

/** Text to answer with, a fuller reply, an error to throw, or a function that picks one of them. */
export type ScriptedTurn = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

export interface ScriptedModel extends Model {
  /** Every request so far, each with the messages that it had then. */
  readonly requests: ModelRequest[];
}

/** A model for tests that plays a list of turns in order, or asks one function for every turn. It streams by word. */
export function scriptedModel(
  script: readonly ScriptedTurn[] | ((request: ModelRequest) => Reply | Promise<Reply>),
  options: { capabilities?: Capabilities } = {},
): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    provider: "scripted",
    id: "scripted",
    capabilities: options.capabilities,
    requests,
    async generate(request) {
      const recorded = { ...request, messages: request.messages.slice() };
      const number = requests.push(recorded);
      const turn = typeof script === "function" ? script : script[number - 1];
      if (turn === undefined) {
        throw new AgentError("unknown_error", `the script has no turn ${number}: it ends at ${script.length}`);
      }
      const reply = typeof turn === "function" ? await turn(recorded) : turn;
      if (reply instanceof Error) throw reply;
      const response = responseOf(typeof reply === "string" ? { text: reply } : reply, number);
      if (request.onDelta) for (const delta of deltasOf(response.message)) request.onDelta(delta);
      return response;
    },
  };
}

function responseOf(reply: ScriptedReply | ModelResponse, turn: number): ModelResponse {
  if ("message" in reply) return reply;
  const { thinking, output, text = JSON.stringify(output), calls = [], usage } = reply;
  const content: AssistantPart[] = [];
  if (thinking !== undefined) content.push({ type: "thinking", text: thinking });
  if (text !== undefined) content.push({ type: "text", text });
  for (const [index, { name, args = {}, id = `call_${turn}_${index + 1}` }] of calls.entries()) {
    content.push({ type: "tool_call", id, name, arguments: typeof args === "string" ? args : JSON.stringify(args) });
  }
  const stopReason = reply.stopReason ?? (calls.length > 0 ? "tool_use" : "end_turn");
  return { message: { role: "assistant", content }, stopReason, usage };
}

function* deltasOf(message: AssistantMessage): Generator<Delta> {
  for (const part of partsOf(message.content)) {
    if (part.type === "tool_call") {
      yield { type: "tool_call_start", id: part.id, name: part.name };
      yield { type: "tool_call_delta", id: part.id, text: part.arguments };
    } else {
      // Commas end a piece too, so that compact JSON arrives member by member.
      for (const text of part.text.match(/[^\s,]*[\s,]+|[^\s,]+/g) ?? []) yield { type: part.type, text };
    }
  }
}
