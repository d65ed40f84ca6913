import { AgentError, type Model, type ModelRequest, type ModelResponse } from "../agent/index.ts";
import { Attempts } from "./attempts.ts";
import { wrapModel } from "./layers.ts";

/** A quota that is exhausted, or too small for the request, is no obstacle to another provider. */
function anotherMaySucceed(error: unknown): error is AgentError {
  return error instanceof AgentError && (error.retryable || error.code === "rate_limit_error" || error.status === 429);
}

/** Tries the next model when one is unavailable. It has the name and capabilities of the first. */
export function fallback(first: Model, ...others: Model[]): Model {
  if (typeof first?.generate !== "function") throw new TypeError("fallback: pass each model as an argument");
  const models = [first, ...others];

  async function generate(request: ModelRequest): Promise<ModelResponse> {
    const attempts = new Attempts(request);
    for (let index = 0; ; index++) {
      try {
        return attempts.succeeded(await models[index]!.generate(attempts.request));
      } catch (error) {
        if (index === others.length || !attempts.repeatable || !anotherMaySucceed(error)) throw attempts.failed(error);
        attempts.discard(error);
      }
    }
  }

  return wrapModel(first, generate, {
    kind: "fallback",
    rebuild: (change) => fallback(change(first), ...others.map(change)),
  });
}
