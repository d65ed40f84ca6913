import { addUsage, AgentError, noUsage } from "../agent/index.ts";
import type { Model, ModelRequest, ModelResponse, Usage } from "../agent/index.ts";
import { beneath, wrapModel } from "./layers.ts";

/** One attempt at a model call. It has either a `response` or an `error`. */
export interface MeteredCall<Context = unknown> {
  provider: string | undefined;
  /** The model that answered, or else the one that was asked. */
  model: string | undefined;
  /** The run's `context`. */
  context: Context;
  /** What this attempt cost, failed or not. */
  usage: Usage;
  durationMs: number;
  request: ModelRequest;
  response?: ModelResponse;
  error?: unknown;
}

/** Reports every attempt at a call, and waits for `record`. If that throws, the error is logged and the call stands. */
export function meter<Context = unknown>(model: Model, record: (call: MeteredCall<Context>) => unknown): Model {
  return beneath(["retry", "fallback", "limit"], model, (inner) =>
    wrapModel(inner, async (request) => {
      const started = performance.now();
      const outcome: Pick<MeteredCall, "response" | "error"> = {};
      try {
        outcome.response = await inner.generate(request);
        return outcome.response;
      } catch (error) {
        outcome.error = error;
        throw error;
      } finally {
        const { response, error } = outcome;
        await report(record, {
          provider: inner.provider,
          model: response?.model ?? inner.id,
          context: request.context as Context,
          usage: addUsage(noUsage(), error instanceof AgentError ? error.usage : response?.usage),
          durationMs: performance.now() - started,
          request,
          ...outcome,
        });
      }
    }),
  );
}

async function report<Call>(record: (call: Call) => unknown, call: Call): Promise<void> {
  try {
    await record(call);
  } catch (error) {
    // The answer is already paid for, and failing here would throw it away.
    console.error("agentflow: meter could not record a call:", error);
  }
}
