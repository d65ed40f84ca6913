import { AgentError } from "./errors.ts";
import { partsOf, type AssistantMessage } from "./message.ts";
import type { Delta, ModelRequest, ModelResponse, ToolChoice } from "./model.ts";
import { choicesOf, PartialJson } from "./partial-json.ts";
import type { Run } from "./run.ts";

export function requestOf(run: Run): ModelRequest {
  const { setup, options } = run;
  const { maxTokens, thinking, metadata } = setup.options;
  return {
    system: run.system,
    messages: run.state.messages,
    tools: run.tools,
    toolChoice: toolChoiceOf(run),
    output: setup.capabilities.structuredOutput === false ? undefined : setup.answer?.described,
    maxTokens,
    thinking,
    metadata: options.metadata ? { ...metadata, ...options.metadata } : metadata,
    context: run.context,
    signal: options.signal || run.listener ? run.signal : undefined,
    onDelta: undefined,
  };
}

function toolChoiceOf({ setup, state, tools, turn }: Run): ToolChoice | undefined {
  const { toolChoice } = setup.options;
  if (tools.length === 0) return undefined;
  // The tools stay listed, since caches and signatures depend on them.
  if (toolChoice === "none" || turn >= setup.maxTurns || state.toolCalls >= setup.maxToolCalls) return "none";
  if (typeof toolChoice === "object" && !tools.some((tool) => tool.name === toolChoice.name)) return undefined;
  return state.toolCalls === 0 ? toolChoice : undefined;
}

/** Asks the model for its next message. A response that is cut off or refused is an error. */
export async function callModel(run: Run): Promise<ModelResponse> {
  const { model, hooks } = run;
  const request = requestOf(run);
  const relay = run.listener && new Relay(run);
  request.onDelta = relay?.onDelta;
  if (hooks.beforeModelCall) await hooks.beforeModelCall(request, run);
  if (run.setup.options.preflight) await checkWindow(run, request);
  run.throwIfStopped();

  let response: ModelResponse;
  try {
    const wrap = hooks.wrap?.modelCall;
    response = await (wrap ? wrap(request, run, async () => model.generate(request)) : model.generate(request));
  } catch (error) {
    if (error instanceof AgentError) run.spend(error.usage);
    throw error;
  }
  run.spend(response?.usage);
  run.throwIfStopped();
  if (response?.message?.role !== "assistant" || response.message.content == null) {
    throw modelError(run, "provider_error", "the model's response has no assistant message");
  }
  if (hooks.afterModelCall) await hooks.afterModelCall(response, run);

  const { stopReason } = response;
  if (stopReason === "max_tokens") throw modelError(run, "truncated", "the response was cut off by the token limit");
  if (stopReason === "refusal") throw modelError(run, "refusal", "the model refused to answer");
  if (stopReason === "content_filter") throw modelError(run, "refusal", "the provider's filter blocked the response");
  relay?.finish(response.message);
  return response;
}

async function checkWindow(run: Run, request: ModelRequest): Promise<void> {
  const tokens = await run.model.countTokens!(request);
  const window = run.setup.capabilities.maxContextTokens!;
  if (tokens > window) {
    throw modelError(run, "context_length_exceeded", `the request has ${tokens} tokens; the model takes ${window}`);
  }
}

function modelError(run: Run, code: AgentError["code"], message: string): AgentError {
  return new AgentError(code, message, { provider: run.model.provider });
}

/** Turns one model call's deltas into the events of a streamed run. */
class Relay {
  readonly #run: Run;
  readonly #partial: PartialJson | undefined;
  readonly #heard = { text: false, thinking: false, tool_call_start: false, tool_call_delta: false };

  constructor(run: Run) {
    const { answer, capabilities } = run.setup;
    this.#run = run;
    this.#partial = answer && new PartialJson(choicesOf(answer.described.schema));
    if (capabilities.streaming === false) this.#refuseBurst();
  }

  readonly onDelta = (delta: Delta): void => {
    const run = this.#run;
    this.#heard[delta.type] = true;
    run.emit(delta);
    const json = delta.type === "text" && this.#partial?.push(delta.text);
    const output = json ? run.setup.answer!.unwrap(json) : undefined;
    if (output !== undefined) run.emit({ type: "partial_output", output });
  };

  /** Sends, in one burst, the kinds of content that the model did not stream. */
  finish(message: AssistantMessage): void {
    const heard = { ...this.#heard };
    const missed = partsOf(message.content).flatMap((part): Delta[] => {
      if (part.type !== "tool_call")
        return heard[part.type] || !part.text ? [] : [{ type: part.type, text: part.text }];
      if (heard.tool_call_start) return [];
      return [
        { type: "tool_call_start", id: part.id, name: part.name },
        { type: "tool_call_delta", id: part.id, text: part.arguments },
      ];
    });
    const isKnownToStream = heard.text || this.#run.setup.capabilities.streaming;
    if (!isKnownToStream && missed.some((delta) => delta.type === "text")) this.#refuseBurst();
    missed.forEach(this.onDelta);
  }

  #refuseBurst(): void {
    const run = this.#run;
    if (run.setup.options.requireStreaming) throw modelError(run, "streaming_unsupported", "the model cannot stream");
  }
}
