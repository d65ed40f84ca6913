import { AgentError, type Model, type ModelRequest, type ModelResponse } from "../agent/index.ts";
import { Gate } from "./gate.ts";
import { beneath, wrapModel } from "./layers.ts";
import { budgetOf, defaultMaxRetryAfterMs, type RetryBudget } from "./retry.ts";
import { abortedWhileWaiting } from "./wait.ts";

export interface Limits {
  /** The most calls that run at once. */
  concurrency?: number | undefined;
  /** The most calls that start in a minute. They are spaced evenly. */
  callsPerMinute?: number | undefined;
}

const firstPauseMs = 1000;

/** A request that is too large for the rate limit is refused for ever, however well the others fare. */
const maxFreeRefusals = 30;

/** Queues calls to stay within limits. When one call is rate limited, all of them pause. */
export function limit(model: Model, { concurrency = Infinity, callsPerMinute = Infinity }: Limits = {}): Model {
  if (!(concurrency >= 1)) throw new RangeError(`limit: concurrency must be 1 or more, not ${concurrency}`);
  if (!(callsPerMinute > 0)) throw new RangeError(`limit: callsPerMinute must be above 0, not ${callsPerMinute}`);
  const gate = new Gate(concurrency, callsPerMinute);
  return beneath(["retry", "fallback"], model, (inner) => gated(inner, new Lane(gate)));
}

function gated(model: Model, lane: Lane): Model {
  return wrapModel(model, (request) => lane.send(model, request), {
    kind: "limit",
    rebuild: (change) => gated(change(model), lane),
  });
}

/** One model's way through a gate, and how its calls have fared. */
class Lane {
  readonly #gate: Gate;
  readonly #refusals = new WeakMap<RetryBudget, { count: number; successes: number }>();
  #successes = 0;
  #pauses = 0;
  #unhintedPauseMs = firstPauseMs;

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  async send(model: Model, request: ModelRequest): Promise<ModelResponse> {
    await this.#gate.enter(request.signal);
    const pausesAtStart = this.#pauses;
    try {
      // The signal may be shared with the call whose abort made room for this one.
      if (request.signal?.aborted) throw abortedWhileWaiting(request.signal);
      const response = await model.generate(request);
      this.#successes++;
      this.#unhintedPauseMs = firstPauseMs;
      this.#gate.widen();
      return response;
    } catch (error) {
      if (error instanceof AgentError && error.code === "rate_limit_error" && error.retryable) {
        this.#refused(error, budgetOf(request), pausesAtStart);
      }
      throw error;
    } finally {
      this.#gate.leave();
    }
  }

  #refused({ retryAfterMs }: AgentError, budget: RetryBudget | undefined, pausesAtStart: number): void {
    // No call would wait that long, so the queue had better fail now than later.
    if ((retryAfterMs ?? 0) > (budget?.maxRetryAfterMs ?? defaultMaxRetryAfterMs)) return;
    if (retryAfterMs !== undefined) this.#gate.pause(retryAfterMs);
    if (budget) this.#forgive(budget);

    // Calls that were in flight together are refused together, and that is one event.
    if (pausesAtStart !== this.#pauses) return;
    this.#pauses++;
    this.#gate.narrow();
    if (retryAfterMs !== undefined) return;
    this.#gate.pause(this.#unhintedPauseMs);
    this.#unhintedPauseMs = Math.min(this.#unhintedPauseMs * 2, defaultMaxRetryAfterMs);
  }

  /** While other calls get through, one that is refused again has only lost a race, and keeps its retry. */
  #forgive(budget: RetryBudget): void {
    const before = this.#refusals.get(budget);
    if (before && before.successes < this.#successes && before.count <= maxFreeRefusals) budget.forgiven = true;
    this.#refusals.set(budget, { count: (before?.count ?? 0) + 1, successes: this.#successes });
  }
}
