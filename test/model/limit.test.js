import { getEventListeners } from "node:events";
import { noUsage } from "agentflow/agent";
import { fallback, limit, meter, retry } from "agentflow/model";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { answer, fakeModel, gaps, overloaded, rateLimited, request } from "./fakes.js";

beforeEach(() => vi.useFakeTimers({ loopLimit: 1e6 }));
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const slowly = (ms) => () => delay(ms).then(() => answer());

/** The response or error of each of `count` calls that start together. */
async function batch(model, count, extra) {
  const calls = Array.from({ length: count }, () => model.generate({ ...request, ...extra }).catch((error) => error));
  await vi.runAllTimersAsync();
  return Promise.all(calls);
}

/** A provider that serves `quota` calls in each second, and refuses the rest. */
function rationed(quota, { hint }) {
  let second = 0;
  let served = 0;
  return fakeModel("rationed", async () => {
    const now = performance.now();
    if (Math.floor(now / 1000) !== second) [second, served] = [Math.floor(now / 1000), 0];
    if (++served <= quota) return slowly(20)();
    await delay(5);
    throw rateLimited({ retryAfterMs: hint ? 1000 - (now % 1000) : undefined });
  });
}

describe("limit", () => {
  test("runs no more calls at once than its concurrency, in order of arrival", async () => {
    const started = [];
    const model = limit(
      fakeModel("a", (sent) => (started.push([sent.maxTokens, performance.now()]), slowly(100)())),
      { concurrency: 2 },
    );
    const start = performance.now();
    for (const maxTokens of [1, 2, 3, 4, 5]) void model.generate({ ...request, maxTokens });
    await vi.runAllTimersAsync();
    expect(started.map(([call, time]) => `${call}@${time - start}`)).toEqual(["1@0", "2@0", "3@100", "4@100", "5@200"]);
  });

  test("spaces calls evenly, also when they are less than a millisecond apart", async () => {
    const [slow, fast] = [fakeModel("a", answer()), fakeModel("b", answer())];
    await batch(limit(slow, { callsPerMinute: 120 }), 4);
    await batch(limit(fast, { callsPerMinute: 240_000 }), 401);
    expect(gaps(slow)).toEqual([500, 500, 500]);
    expect(fast.times.at(-1) - fast.times[0]).toBe(100);
  });

  test("pauses every call when one is rate limited", async () => {
    const model = fakeModel("a", rateLimited({ retryAfterMs: 7000 }), answer());
    expect(await batch(limit(retry(model), { concurrency: 1 }), 3)).toEqual([answer(), answer(), answer()]);
    expect(gaps(model)).toEqual([7000, 0, 0]);
  });

  test.each([
    ["an exhausted quota", rateLimited({ retryable: false })],
    ["a wait that no call would accept", rateLimited({ retryAfterMs: 3_600_000 })],
  ])("fails the queue at once on %s", async (_, error) => {
    const model = fakeModel("a", error);
    expect(await batch(limit(retry(model), { concurrency: 1 }), 3)).toEqual([error, error, error]);
    expect(gaps(model)).toEqual([0, 0]);
  });

  test("gives up on a request that is always refused while others succeed", async () => {
    let refusals = 0;
    const picky = fakeModel("a", ({ maxTokens }) => {
      if (!maxTokens) return slowly(100)();
      refusals++;
      throw rateLimited({ retryAfterMs: 10 });
    });
    const model = limit(retry(picky), { concurrency: 2 });
    let failure;
    model.generate({ ...request, maxTokens: 1e9 }).catch((error) => (failure = error));
    const traffic = setInterval(() => model.generate(request), 150);
    await vi.advanceTimersByTimeAsync(60_000);
    clearInterval(traffic);
    expect(failure.code).toBe("rate_limit_error");
    expect(refusals).toBe(33);
  });

  test("an abort empties the queue, through one listener, and leaves no timer", async () => {
    const controller = new AbortController();
    const inner = fakeModel("a", answer());
    const model = limit(inner, { callsPerMinute: 1 });
    const calls = Array.from({ length: 100 }, () =>
      model.generate({ ...request, signal: controller.signal }).catch((error) => error.code),
    );
    await calls[0];
    expect(getEventListeners(controller.signal, "abort")).toHaveLength(1);
    controller.abort();
    expect(new Set(await Promise.all(calls.slice(1)))).toEqual(new Set(["aborted"]));
    expect([inner.times.length, vi.getTimerCount()]).toEqual([1, 0]);
    expect(await batch(model, 1)).toEqual([answer()]);
  });

  test("a tenant's queue holds no place in a shared limit", async () => {
    const shared = limit(retry(fakeModel("a", slowly(100))), { concurrency: 2 });
    const tenant = limit(shared, { concurrency: 1 });
    for (let call = 0; call < 10; call++) void tenant.generate(request);
    const done = vi.fn();
    void shared.generate(request).then(done);
    await vi.advanceTimersByTimeAsync(100);
    expect(done).toHaveBeenCalled();
  });

  test.each([
    { calls: 5000, quota: 100, concurrency: 500, hint: true },
    { calls: 5000, quota: 100, concurrency: 500, hint: false },
    { calls: 300, quota: 1, concurrency: 50, hint: true },
    { calls: 500, quota: 10, concurrency: undefined, hint: true },
  ])("finishes $calls calls at $quota a second (concurrency $concurrency, Retry-After $hint)", async (setup) => {
    const provider = rationed(setup.quota, setup);
    const outcomes = await batch(limit(retry(provider), setup), setup.calls);
    expect(outcomes.filter((outcome) => outcome instanceof Error)).toEqual([]);
    expect(provider.times.length).toBeLessThan(setup.calls * 4);
    expect(provider.times.at(-1) - provider.times[0]).toBeLessThan((setup.calls / setup.quota) * 1000 * 2);
  });

  test("names a bad option", () => {
    expect(() => limit(fakeModel("a"), { concurrency: 0 })).toThrow("concurrency must be 1 or more, not 0");
    expect(() => limit(fakeModel("a"), { callsPerMinute: NaN })).toThrow("callsPerMinute must be above 0, not NaN");
  });
});

describe("meter", () => {
  test("reports each attempt with its own model, usage, duration and the run's context", async () => {
    const error = overloaded({ usage: { ...noUsage(), inputTokens: 7 } });
    const second = fakeModel("b", () => delay(30).then(() => answer("ok", { outputTokens: 2 })));
    const calls = [];
    const model = meter(limit(fallback(fakeModel("a", error), second), { callsPerMinute: 1 }), (call) =>
      calls.push(call),
    );
    await batch(model, 1, { context: "acme" });
    expect(calls).toMatchObject([
      { provider: "fake", model: "a", context: "acme", error, usage: { inputTokens: 7 }, durationMs: 0 },
      { model: "b", usage: { inputTokens: 0, outputTokens: 2 }, durationMs: 30 },
    ]);
  });

  test("keeps an answer that could not be recorded", async () => {
    const logged = vi.spyOn(console, "error").mockImplementation(() => {});
    const model = meter(fakeModel("a", answer()), () => Promise.reject(overloaded()));
    expect(await batch(retry(model), 1)).toEqual([answer()]);
    expect(logged).toHaveBeenCalledOnce();
  });

  test("does not skip a wrapper made by spreading a model", async () => {
    const adapter = retry(fakeModel("a", answer()));
    const own = { ...adapter, generate: async () => answer("cached") };
    expect(await batch(limit(meter(own, () => {})), 1)).toEqual([answer("cached")]);
  });
});

const permutations = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((item) => permutations(items.filter((other) => other !== item)).map((rest) => [item, ...rest]));

describe.each(permutations(["retry", "fallback", "meter", "limit"]))("%s, %s, %s, then %s", (...order) => {
  function stack(primary) {
    const metered = [];
    const spare = fakeModel("spare", overloaded());
    const wrappers = {
      retry: (model) => retry(model, { maxRetries: 4, baseDelayMs: 1 }),
      fallback: (model) => fallback(model, retry(spare, { maxRetries: 0 })),
      meter: (model) => meter(model, (call) => metered.push(call.model)),
      limit: (model) => limit(model, { concurrency: 1 }),
    };
    return { metered, model: order.reduce((model, name) => wrappers[name](model), retry(primary)) };
  }

  test("never multiplies attempts, meters each and shares each pause", async () => {
    const primary = fakeModel("primary", rateLimited({ retryAfterMs: 5000 }));
    const { model, metered } = stack(primary);
    await batch(model, 2);
    expect(primary.times).toHaveLength(10);
    expect(metered.filter((id) => id === "primary")).toHaveLength(10);
    expect(Math.min(...gaps(primary))).toBe(5000);
  });

  test("keeps the model's description and token counting", async () => {
    const capabilities = { images: false };
    const primary = { ...fakeModel("primary"), capabilities, tokens: 42 };
    primary.countTokens = async function () {
      return this.tokens;
    };
    const { model } = stack(primary);
    expect(model).toMatchObject({ provider: "fake", id: "primary", capabilities });
    expect(await model.countTokens(request)).toBe(42);
  });
});
