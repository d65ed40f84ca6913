import { expect, test } from "vitest";
import { createProject, run } from "../support/project.js";

// Real timers and a real agent. The provider serves 2,000 calls in each 50 ms, which `limit` is not told.
const program = `
import { Agent, AgentError } from "agentflow";
import { limit, retry } from "agentflow/model";

const provider = { attempts: 0, refusals: 0, served: 0, until: 0 };
async function generate({ messages }) {
  provider.attempts++;
  await new Promise(setImmediate);
  const now = performance.now();
  if (provider.served === 2000) {
    provider.until ||= now + 50;
    if (now < provider.until) {
      provider.refusals++;
      throw new AgentError("rate_limit_error", "slow down", { retryable: true, retryAfterMs: provider.until - now });
    }
    provider.served = provider.until = 0;
  }
  provider.served++;
  return { message: { role: "assistant", content: messages[0].content } };
}

const agent = new Agent({ model: limit(retry({ generate }), { concurrency: 200 }) });
const { signal } = new AbortController();
const runs = Array.from({ length: Number(process.argv[2]) }, (_, index) =>
  agent.run({ message: String(index), signal }).then(({ text }) => text === String(index)),
);
const right = (await Promise.all(runs)).filter(Boolean).length;
console.log(JSON.stringify({ right, ...provider }));
`;

test("50,000 runs that share a signal finish under a rate limit, with few wasted calls and bounded memory", async () => {
  const project = createProject({ "batch.js": program });
  const { stdout, stderr } = await run(process.execPath, ["--max-old-space-size=600", "batch.js", "50000"], {
    cwd: project.root,
  });
  expect(stderr).toBe("");
  const { right, attempts, refusals } = JSON.parse(stdout);
  expect(right).toBe(50_000);
  expect(refusals).toBeGreaterThan(0);
  expect(attempts).toBeLessThan(55_000);
});
