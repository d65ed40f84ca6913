import { addUsage, AgentError, type ModelRequest, type ModelResponse, type Usage } from "../agent/index.ts";

/** The attempts at one call: whether another may follow, and what the failed ones cost. */
export class Attempts {
  /** What each attempt sends. */
  readonly request: ModelRequest;
  #streamed = false;
  #wasted: Usage | undefined;

  constructor(request: ModelRequest) {
    const { onDelta } = request;
    // Not a spread: V8 gives each such copy a shape of its own once a member is added, which slows every reader.
    this.request = Object.assign({}, request);
    if (!onDelta) return;
    this.request.onDelta = (delta) => {
      this.#streamed ||= delta.type === "tool_call_start" || delta.text !== "";
      onDelta(delta);
    };
  }

  /** False once a listener has had part of an answer, which must not start twice. */
  get repeatable(): boolean {
    return !this.#streamed && !this.request.signal?.aborted;
  }

  /** Keeps the cost of a failure that another attempt will follow. */
  discard({ usage }: AgentError): void {
    if (usage.inputTokens > 0 || usage.outputTokens > 0) this.#wasted = addUsage(usage, this.#wasted);
  }

  succeeded(response: ModelResponse): ModelResponse {
    return this.#wasted ? { ...response, usage: addUsage(this.#wasted, response.usage) } : response;
  }

  failed(error: unknown): unknown {
    if (!this.#wasted || !(error instanceof AgentError)) return error;
    const { code, message, cause, messages, usage } = error;
    return new AgentError(code, message, { ...error, cause, messages, usage: addUsage(usage, this.#wasted) });
  }
}
