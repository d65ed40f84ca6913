import { AgentError, type Model, type ModelRequest, type ModelResponse } from "../agent/index.ts";
import { Attempts } from "./attempts.ts";
import { wrapModel } from "./layers.ts";
import { sleep } from "./wait.ts";

export interface RetryPolicy {
  /** How many attempts may follow the first. Default 2. */
  maxRetries?: number | undefined;
  /** The first wait, which doubles each time. Default 500. */
  baseDelayMs?: number | undefined;
  /** The most that the doubling reaches. Default 20,000. */
  maxDelayMs?: number | undefined;
  /** Shortens each wait by up to half, at random, so that callers spread out. Default true. */
  jitter?: boolean | undefined;
  /** A call fails at once when the provider asks for a longer wait than this. Default 60,000. */
  maxRetryAfterMs?: number | undefined;
}

export const defaultMaxRetryAfterMs = 60_000;

/** One call's account with the `retry` that owns it. */
export interface RetryBudget {
  /** Set by `limit` when the attempt that is failing should not use up a retry. */
  forgiven: boolean;
  maxRetryAfterMs: number;
}

// On the request, it reaches an adapter's own `retry` even through wrappers that users write.
const budgetKey = Symbol.for("agentflow.retry");
type Budgeted = ModelRequest & { [budgetKey]?: RetryBudget };

export function budgetOf(request: ModelRequest): RetryBudget | undefined {
  return (request as Budgeted)[budgetKey];
}

/** Repeats a call that failed with a retryable error. The outermost `retry` switches off any inside it. */
export function retry(model: Model, policy: RetryPolicy = {}): Model {
  const { maxRetries = 2, baseDelayMs = 500, maxDelayMs = 20_000, jitter = true } = policy;
  const { maxRetryAfterMs = defaultMaxRetryAfterMs } = policy;
  for (const [name, value] of Object.entries({ maxRetries, baseDelayMs, maxDelayMs, maxRetryAfterMs })) {
    if (!(value >= 0)) throw new RangeError(`retry: ${name} must be 0 or more, not ${value}`);
  }

  function backoff(retries: number): number {
    const delay = Math.min(baseDelayMs * 2 ** (retries - 1), maxDelayMs);
    return jitter ? delay * (1 - Math.random() / 2) : delay;
  }

  async function generate(request: ModelRequest): Promise<ModelResponse> {
    const attempts = new Attempts(request);
    const budget: RetryBudget = { forgiven: false, maxRetryAfterMs };
    (attempts.request as Budgeted)[budgetKey] = budget;
    try {
      for (let retries = 0; ; budget.forgiven = false) {
        try {
          return attempts.succeeded(await model.generate(attempts.request));
        } catch (error) {
          if (!(error instanceof AgentError && error.retryable && attempts.repeatable)) throw error;
          const asked = error.retryAfterMs ?? 0;
          if (!budget.forgiven) retries++;
          if (retries > maxRetries || asked > maxRetryAfterMs) throw error;
          attempts.discard(error);
          await sleep(Math.max(asked, backoff(retries)), request.signal);
        }
      }
    } catch (error) {
      throw attempts.failed(error);
    }
  }

  return wrapModel(model, (request) => (budgetOf(request) ? model.generate(request) : generate(request)), {
    kind: "retry",
    rebuild: (change) => retry(change(model), policy),
  });
}
