import { AgentError, noUsage } from "agentflow/agent";
import { fallback, retry } from "agentflow/model";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { answer, fakeModel, gaps, overloaded, rateLimited, request } from "./fakes.js";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** The response or the error, once every wait has passed. */
async function outcomeOf(model, extra) {
  const outcome = model.generate({ ...request, ...extra }).catch((error) => error);
  await vi.runAllTimersAsync();
  return outcome;
}

const failsAfter = (delta) => (sent) => {
  sent.onDelta?.(delta);
  throw overloaded();
};

describe("retry", () => {
  test("makes two more attempts by default, after jittered waits that double", async () => {
    const error = overloaded();
    const model = fakeModel("a", error);
    expect(await outcomeOf(retry(model))).toBe(error);
    const [first, second, third] = gaps(model);
    expect(first).toSatisfy((ms) => ms >= 250 && ms <= 500);
    expect(second).toSatisfy((ms) => ms >= 500 && ms <= 1000);
    expect(third).toBeUndefined();
  });

  test("caps its backoff, and waits for Retry-After when that is longer", async () => {
    const outcomes = [rateLimited({ retryAfterMs: 9000 }), rateLimited({ retryAfterMs: 1 }), overloaded(), answer()];
    const model = fakeModel("a", ...outcomes);
    const policy = { maxRetries: 5, baseDelayMs: 100, maxDelayMs: 300, jitter: false };
    expect(await outcomeOf(retry(model, policy))).toEqual(answer());
    expect(gaps(model)).toEqual([9000, 200, 300]);
  });

  test.each([
    ["a wait past maxRetryAfterMs", rateLimited({ retryAfterMs: 60_001 })],
    ["an exhausted quota", rateLimited({ retryable: false })],
    ["a bad request", new AgentError("invalid_request_error", "no")],
    ["a bug in the model", new TypeError("oops")],
  ])("gives up at once on %s", async (_, error) => {
    const model = fakeModel("a", error, answer());
    expect(await outcomeOf(retry(model))).toBe(error);
  });

  test("stops waiting when aborted", async () => {
    const controller = new AbortController();
    const model = fakeModel("a", overloaded(), answer());
    setTimeout(() => controller.abort("enough"), 10);
    expect(await outcomeOf(retry(model), { signal: controller.signal })).toMatchObject({
      code: "aborted",
      cause: "enough",
    });
    expect(model.times).toHaveLength(1);
  });

  test("replaces an inner retry, even through a user's own wrapper", async () => {
    const model = fakeModel("a", overloaded());
    const adapter = retry(model);
    const own = { generate: (sent) => adapter.generate({ ...sent, maxTokens: 5 }) };
    await outcomeOf(retry(own, { maxRetries: 3 }));
    expect(model.times).toHaveLength(4);
  });

  test("names a bad option", () => {
    expect(() => retry(fakeModel("a"), { maxRetries: NaN })).toThrow("maxRetries must be 0 or more, not NaN");
  });
});

describe("fallback", () => {
  test.each([overloaded(), rateLimited({ retryable: false })])("moves on after $code", async (error) => {
    expect(await outcomeOf(fallback(fakeModel("a", error), fakeModel("b", answer("b"))))).toEqual(answer("b"));
  });

  test("fails at once on a bad request", async () => {
    const error = new AgentError("invalid_request_error", "no");
    expect(await outcomeOf(fallback(fakeModel("a", error), fakeModel("b", answer())))).toBe(error);
  });
});

describe.each([
  ["retry", (first, second) => retry(fakeModel("a", first, second), { maxRetries: 1 })],
  ["fallback", (first, second) => fallback(fakeModel("a", first), fakeModel("b", second))],
])("%s", (_, build) => {
  test.each([
    { type: "text", text: "Hel" },
    { type: "thinking", text: "Hm" },
    { type: "tool_call_start", id: "1", name: "find" },
  ])("never repeats a call once a listener has had $type", async (delta) => {
    const onDelta = vi.fn();
    expect(await outcomeOf(build(failsAfter(delta), answer()), { onDelta })).toBeInstanceOf(AgentError);
    expect(onDelta.mock.calls).toEqual([[delta]]);
  });

  test("repeats a call whose text nobody heard", async () => {
    expect(await outcomeOf(build(failsAfter({ type: "text", text: "Hel" }), answer()))).toEqual(answer());
  });

  test("counts the tokens of failed attempts", async () => {
    const billed = overloaded({ status: 529, cause: "why", usage: { ...noUsage(), inputTokens: 7 } });
    expect((await outcomeOf(build(billed, answer("ok", { inputTokens: 5 })))).usage.inputTokens).toBe(12);
    expect(await outcomeOf(build(billed, billed))).toMatchObject({
      status: 529,
      cause: "why",
      retryable: true,
      usage: { inputTokens: 14 },
    });
  });
});
