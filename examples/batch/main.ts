// A batch that finishes despite a rate limit and an outage, billed by tenant. It runs offline, on scripted models.
//   npx tsx examples/batch/main.ts
import { Agent, AgentError } from "agentflow";
import { fallback, limit, meter, retry } from "agentflow/model";
import { scriptedModel } from "agentflow/testing";

interface Caller {
  tenant: string;
}

const reply = { text: "billing", usage: { inputTokens: 40, outputTokens: 2 } };

let calls = 0;
const primary = scriptedModel(() => {
  calls++;
  if (calls === 20) return new AgentError("rate_limit_error", "slow down", { retryable: true, retryAfterMs: 200 });
  if (calls > 80) return new AgentError("overloaded_error", "try later", { retryable: true });
  return reply;
});
const spare = scriptedModel(() => reply);

const available = fallback(limit(retry(primary, { baseDelayMs: 10 }), { concurrency: 8 }), spare);

const tokens = new Map<string, number>();
const model = meter<Caller>(available, ({ context: { tenant }, usage }) => {
  tokens.set(tenant, (tokens.get(tenant) ?? 0) + usage.inputTokens + usage.outputTokens);
});

const agent = new Agent<Caller>({ model, system: "Name the ticket's topic." });
const results = await Promise.all(
  Array.from({ length: 100 }, (_, index) =>
    agent.run({ message: `Ticket ${index}`, context: { tenant: index < 70 ? "acme" : "globex" } }),
  ),
);

console.log(`${results.length} tickets done, ${spare.requests.length} of them by the spare model`);
for (const [tenant, count] of tokens) console.log(`${tenant}: ${count} tokens`);
