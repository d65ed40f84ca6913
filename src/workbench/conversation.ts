// A chat with an agent, which keeps what a test needs to know about it.
import { partsOf, textOf, type AgentEvent, type Decisions, type Hooks } from "agentflow/agent";
import type { ModelRequest, ModelResponse, RunResult, RunSettings } from "agentflow/agent";
import { jsonOrText, type Decision, type Json } from "agentflow/tool";
import type { Agent } from "../analysis/model.ts";
import { buildAgent, type AgentSetup, type BuiltAgent } from "./build-agent.ts";
import type { Workspace } from "./workspace.ts";

export interface SeenCall {
  /** The agent or subagent that made it. */
  agent: string;
  name: string;
  /** The text as written, if it is not JSON. */
  args: Json;
  /** False when it was denied, invalid or is still waiting. */
  ran: boolean;
  decision?: Decision | undefined;
  result?: { text: string; isError: boolean; hasMedia: boolean };
}

/** A message, and all that the agent did about it. */
export interface Exchange {
  message: string | undefined;
  /** By `callId`, in the order that they finished, those of subagents included. */
  calls: Map<string, SeenCall>;
  modelCalls: { request: ModelRequest; response: ModelResponse }[];
  result: RunResult;
}

export interface ConversationSetup extends AgentSetup {
  /** Gets the events of the agent and its subagents. The agent streams when someone listens. */
  onEvent?: ((event: AgentEvent, agent: string) => void) | undefined;
  /** Gets each exception that the model sees only as `internal error`. */
  onToolError(error: unknown, tool: string, callId: string): void;
}

export class Conversation {
  readonly agent: Agent;
  readonly workspace: Workspace;
  readonly setup: ConversationSetup;
  /** One that fails is left out, so its message can be sent again. */
  readonly exchanges: Exchange[] = [];
  #built: Promise<BuiltAgent> | undefined;
  #current: Omit<Exchange, "result"> = { message: undefined, calls: new Map(), modelCalls: [] };

  constructor(agent: Agent, workspace: Workspace, setup: ConversationSetup) {
    this.agent = agent;
    this.workspace = workspace;
    this.setup = setup;
  }

  /** The first message may be left out when the agent has a `.user` prompt. */
  async send(message: string | undefined, signal?: AbortSignal): Promise<Exchange> {
    const last = this.exchanges.at(-1)?.result;
    if (last?.status === "paused") throw new Error("decide the pending calls before sending another message");
    this.#current = { message, calls: new Map(), modelCalls: [] };
    return this.#run({ messages: last?.messages, message, signal });
  }

  /** Carries on with the last exchange, whose result is paused. */
  async decide(decisions: Decisions, signal?: AbortSignal): Promise<Exchange> {
    const state = this.exchanges.at(-1)?.result.state;
    if (!state) throw new Error("no call is waiting for a decision");
    this.exchanges.pop();
    return this.#run({ state, decisions, signal });
  }

  async #run(settings: RunSettings): Promise<Exchange> {
    const { input, caller, onEvent } = this.setup;
    const agent = await (this.#built ??= buildAgent(this.agent, this.workspace, this.setup, this.#hooks()));
    const options = { ...settings, input, context: caller };
    const result = await (onEvent ? resultOf(agent.stream(options)) : agent.run(options));
    this.exchanges.push({ ...this.#current, result });
    return this.exchanges.at(-1)!;
  }

  #hooks(): Hooks {
    return {
      wrap: {
        modelCall: async (request, _, next) => {
          const { modelCalls } = this.#current;
          const sent = { ...request, messages: request.messages.slice() };
          const response = await next();
          modelCalls.push({ request: sent, response });
          return response;
        },
      },
      beforeToolCall: ({ callId }) => {
        this.#current.calls.get(callId)!.ran = true;
      },
      onError: (error, _, call) => call && this.setup.onToolError(error, call.name, call.callId),
      onEvent: (event, { agent }) => {
        noteCall(event, agent, this.#current.calls);
        this.setup.onEvent?.(event, agent);
      },
    };
  }
}

async function resultOf(events: AsyncIterable<AgentEvent>): Promise<RunResult> {
  let result: RunResult | undefined;
  for await (const event of events) if (event.type === "done") result = event.result;
  return result!;
}

function noteCall(event: AgentEvent, agent: string, calls: Map<string, SeenCall>): void {
  if (event.type === "tool_call_end") {
    calls.set(event.callId, { agent, name: event.name, args: jsonOrText(event.arguments.trim() || "{}"), ran: false });
  } else if (event.type === "tool_result") {
    const { callId, content, decision, isError } = event;
    const result = { text: textOf(event), isError, hasMedia: partsOf(content).some(({ type }) => type !== "text") };
    const call = { ...calls.get(callId)!, decision, result };
    calls.delete(callId);
    calls.set(callId, call);
  }
}

/** Reading `output` on a paused result throws. */
export function outputOf({ result }: Exchange): Json | undefined {
  return result.status === "done" ? (result.output as Json | undefined) : undefined;
}
