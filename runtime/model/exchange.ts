import { AgentError, noUsage, onAbort, type Delta, type ModelRequest, type Usage } from "../agent/index.ts";
import { providerError, type Failure } from "./provider-errors.ts";

const longestTimerMs = 2 ** 31 - 1;
/** Silence is counted in ticks, which costs less than a timer or a look at the clock for every delta. */
const ticksPerTimeout = 8;

/**
 * One call to a provider. The SDKs end a stream silently when it is aborted or cut, and most wait for ever when it
 * stalls, so this keeps the time and knows why a call ended.
 */
export class Exchange {
  /** Give this to the SDK. */
  readonly signal: AbortSignal;
  /** Whether anyone wants deltas. */
  readonly isHeard: boolean;
  /** Keep this current while reading, so that a call that fails is still accounted for. */
  usage: Usage = noUsage();

  private readonly provider: string;
  private readonly request: ModelRequest;
  private readonly idleTimeoutMs: number;
  private readonly controller = new AbortController();
  private readonly stopListening: (() => void) | undefined;
  private readonly timer: ReturnType<typeof setInterval>;
  private silentTicks = 0;
  private isAborted = false;
  private listenerFailed = false;

  constructor(provider: string, request: ModelRequest, idleTimeoutMs: number) {
    this.provider = provider;
    this.request = request;
    this.idleTimeoutMs = idleTimeoutMs;
    this.signal = this.controller.signal;
    this.isHeard = request.onDelta !== undefined;
    this.stopListening = request.signal && onAbort(request.signal, () => this.abort());
    this.timer = setInterval(() => this.tick(), Math.min(idleTimeoutMs / ticksPerTimeout, longestTimerMs));
  }

  /** Call this for whatever arrives. It throws once the call is aborted, as events may still be buffered. */
  alive(): void {
    if (this.isAborted) throw this.signal.reason;
    this.silentTicks = 0;
  }

  /** For a stream whose SDK keeps the time itself. */
  stopWatching(): void {
    clearInterval(this.timer);
  }

  emit(delta: Delta): void {
    if (delta.type !== "tool_call_start" && !delta.text) return;
    try {
      this.request.onDelta?.(delta);
    } catch (error) {
      this.listenerFailed = true;
      throw error;
    }
  }

  /** The error to throw for a failure that the provider reported inside a response. */
  failure(failure: Failure, cause?: unknown): AgentError {
    return providerError(this.provider, failure, cause, this.usage);
  }

  /** The error to throw when a stream has no terminal event. */
  endedEarly(): AgentError {
    return this.failure({ message: "the response ended before it was complete" });
  }

  /** What an exception during the call really means. Also closes the connection. */
  explain(error: unknown, read: (error: unknown) => Failure): unknown {
    this.abort();
    const { provider, usage } = this;
    const { signal } = this.request;
    if (signal?.aborted) {
      return new AgentError("aborted", `${provider}: the call was aborted`, { provider, usage, cause: signal.reason });
    }
    if (this.silentTicks > ticksPerTimeout)
      return this.failure({ message: `nothing arrived for ${this.idleTimeoutMs} ms (idleTimeoutMs)` });
    return this.listenerFailed || error instanceof AgentError ? error : this.failure(read(error), error);
  }

  end(): void {
    this.stopWatching();
    this.stopListening?.();
  }

  private tick(): void {
    if (++this.silentTicks > ticksPerTimeout) this.abort();
  }

  private abort(): void {
    this.isAborted = true;
    this.controller.abort();
  }
}
