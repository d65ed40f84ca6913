import { AgentError } from "agentflow/agent";

export const request = { system: [], messages: [{ role: "user", content: "Hi" }], tools: [] };

export const answer = (text = "Hello", usage) => ({ message: { role: "assistant", content: text }, usage });
export const overloaded = (details) => new AgentError("overloaded_error", "busy", { retryable: true, ...details });
export const rateLimited = (details) => new AgentError("rate_limit_error", "slow", { retryable: true, ...details });

/** A model that gives each outcome in turn and then repeats the last. `times` holds when it was called. */
export function fakeModel(id, ...outcomes) {
  const times = [];
  return {
    provider: "fake",
    id,
    times,
    async generate(sent) {
      const outcome = outcomes[Math.min(times.length, outcomes.length - 1)];
      times.push(performance.now());
      if (outcome instanceof Error) throw outcome;
      return typeof outcome === "function" ? outcome(sent) : outcome;
    },
  };
}

export const gaps = ({ times }) => times.slice(1).map((time, index) => time - times[index]);
