import {
  AgentError,
  partsOf,
  textOf,
  toolCallsOf,
  type Delta,
  type ErrorCode,
  type Message,
  type ModelRequest,
  type ModelResponse,
} from "../agent/index.ts";
import { retry } from "../model/index.ts";
import type { Described } from "../tool/index.ts";
import { equal, ok } from "./assert.ts";
import { awkwardConversations } from "./awkward-conversations.ts";
import type { BackendReply, ModelBackend } from "./model-backend.ts";

const weather: Described = {
  name: "get_weather",
  description: "Tells the weather in a city.",
  schema: { type: "object", properties: { city: { type: "string" } }, additionalProperties: false },
};
const question: Message = { role: "user", content: "How is Paris?" };
const paris = { name: weather.name, args: '{"city":"Paris"}' };
const usage = { inputTokens: 120, outputTokens: 30, cacheReadTokens: 100 };

/** One check's view of the backend. Nothing is retried, so each `ask` is one request. */
class Probe {
  readonly deltas: Delta[] = [];
  readonly backend: ModelBackend;
  readonly listens: boolean;

  constructor(backend: ModelBackend, listens: boolean) {
    this.backend = backend;
    this.listens = listens;
  }

  ask(reply: BackendReply, request: Partial<ModelRequest> = {}): Promise<ModelResponse> {
    this.backend.reply(reply);
    const onDelta = this.listens ? (delta: Delta) => void this.deltas.push(delta) : undefined;
    const model = retry(this.backend.model, { maxRetries: 0 });
    return model.generate({ system: [], messages: [question], tools: [weather], onDelta, ...request });
  }

  async fails(code: ErrorCode, retryable: boolean, call: Promise<unknown>): Promise<AgentError> {
    const error: unknown = await call.then(
      () => "an answer",
      (thrown) => thrown,
    );
    ok(error instanceof AgentError, `expected the error ${code}, but got ${String(error)}`);
    equal({ code: error.code, retryable: error.retryable }, { code, retryable });
    return error;
  }

  sent(...texts: string[]): void {
    const body = JSON.stringify(this.backend.requests().at(-1));
    for (const text of texts) ok(body.includes(text), `the request lacks "${text}": ${body}`);
  }

  /** A model may report no deltas at all. Those that it does report must add up. */
  heard(expected: string, belongs: (delta: Delta) => boolean): void {
    if (this.deltas.length === 0) return;
    equal(this.deltas.map((delta) => (belongs(delta) && "text" in delta ? delta.text : "")).join(""), expected);
  }
}

function equalUsage(actual: ModelResponse["usage"]): void {
  equal([actual?.inputTokens, actual?.outputTokens, actual?.cacheReadTokens], Object.values(usage));
}

const httpErrors: [NonNullable<BackendReply["error"]>, ErrorCode, retryable: boolean][] = [
  [{ status: 400 }, "invalid_request_error", false],
  [{ status: 400, kind: "overflow" }, "context_length_exceeded", false],
  [{ status: 401 }, "authentication_error", false],
  [{ status: 403 }, "permission_error", false],
  [{ status: 404 }, "not_found_error", false],
  [{ status: 429 }, "rate_limit_error", true],
  [{ status: 429, kind: "quota" }, "rate_limit_error", false],
  [{ status: 500 }, "provider_error", true],
  [{ status: 503 }, "overloaded_error", true],
];

const checks: Record<string, (probe: Probe) => Promise<void>> = {
  async "answers with text, and counts cached tokens as input"(probe) {
    const text = "Il fait 21 °C. ☀️\n";
    const response = await probe.ask({ text, usage }, { system: [{ text: "Be brief.", cache: true }] });
    equal(textOf(response.message), text);
    equal(response.stopReason ?? "end_turn", "end_turn");
    equalUsage(response.usage);
    probe.sent("Be brief.", "How is Paris?", weather.description);
    probe.heard(text, ({ type }) => type === "text");
  },

  async "reports parallel calls in order, and sends their results back"(probe) {
    const { message } = await probe.ask({ text: "Looking.", calls: [paris, { ...paris, args: '{"city":"Oslo"}' }] });
    const calls = toolCallsOf(message);
    equal(
      calls.map((call) => [call.name, JSON.parse(call.arguments).city]),
      [
        [paris.name, "Paris"],
        [paris.name, "Oslo"],
      ],
    );
    equal(new Set(calls.map(({ id }) => id)).size, 2);
    for (const call of calls) probe.heard(call.arguments, (delta) => "id" in delta && delta.id === call.id);
    const content = calls.map(({ id, name }, index) => ({
      type: "tool_result" as const,
      id,
      name,
      content: `sky ${index}`,
    }));
    await probe.ask({ text: "Done." }, { messages: [question, message, { role: "tool", content }] });
    probe.sent("Looking.", "Oslo", "sky 0", "sky 1");
  },

  async "reports a call that has no arguments"(probe) {
    const { message } = await probe.ask({ calls: [{ name: weather.name, args: "" }] });
    equal(
      toolCallsOf(message).map((call) => call.arguments || "{}"),
      ["{}"],
    );
  },

  async "keeps thinking out of the answer, and continues after it from plain JSON"(probe) {
    const { message } = await probe.ask({ thinking: "Let me see.", text: "Sunny." });
    equal(textOf(message), "Sunny.");
    const thoughts = partsOf(message.content).flatMap((part) => (part.type === "thinking" ? part.text : []));
    if (probe.backend.model.capabilities?.thinking) equal(thoughts, ["Let me see."]);
    const messages: Message[] = [question, JSON.parse(JSON.stringify(message)), { role: "user", content: "And Oslo?" }];
    await probe.ask({ text: "Cold." }, { messages });
    await probe.ask({ text: "Cold." }, { messages, system: [{ text: "A changed prompt." }] });
  },

  async "tells the model the schema of its answer"(probe) {
    if (probe.backend.model.capabilities?.structuredOutput === false) return;
    const properties = { degrees_celsius: { type: "integer", minimum: -90 } };
    const schema = { type: "object" as const, properties, required: ["degrees_celsius"], additionalProperties: false };
    await probe.ask({ text: '{"degrees_celsius":21}' }, { output: { name: "report", description: "", schema } });
    probe.sent("degrees_celsius");
  },

  async "fails on truncation and refusal, and keeps their usage"(probe) {
    const cut = probe.ask({ calls: [{ ...paris, args: '{"city":"Par' }], stop: "max_tokens", usage });
    equalUsage((await probe.fails("truncated", false, cut)).usage);
    equalUsage((await probe.fails("refusal", false, probe.ask({ stop: "refusal", usage }))).usage);
  },

  async "never takes a response that breaks off for an answer"(probe) {
    for (const fault of ["cut", "reset", "error"] as const) {
      await probe.fails("provider_error", true, probe.ask({ text: "It is", calls: [paris], fault }));
    }
  },

  async "stops when it is aborted, before the request or during it"(probe) {
    const { requests } = probe.backend;
    const controller = new AbortController();
    const failure = probe.fails(
      "aborted",
      false,
      probe.ask({ text: "It is", fault: "stall" }, { signal: controller.signal }),
    );
    const timer = setInterval(() => requests().length > 0 && controller.abort(), 10);
    await failure.finally(() => clearInterval(timer));
    await probe.fails("aborted", false, probe.ask({ text: "Sunny." }, { signal: controller.signal }));
    equal(requests().length, 1);
  },

  async "maps errors to the common codes, with no retries of its own"(probe) {
    for (const [error, code, retryable] of httpErrors) await probe.fails(code, retryable, probe.ask({ error }));
    const limited = probe.ask({ error: { status: 429, retryAfterSeconds: 7 } });
    equal((await probe.fails("rate_limit_error", true, limited)).retryAfterMs, 7000);
    equal(probe.backend.requests().length, httpErrors.length + 1);
  },

  async "keeps the run's context to itself"(probe) {
    await probe.ask({ text: "Sunny." }, { context: { token: "s3cret" } });
    ok(!JSON.stringify(probe.backend.requests()).includes("s3cret"), "the context was sent to the provider");
  },
};

for (const [name, { messages, mustSend }] of Object.entries(awkwardConversations)) {
  checks[`continues a conversation with ${name}`] = async (probe) => {
    const before = JSON.stringify(messages);
    equal(textOf((await probe.ask({ text: "Sunny." }, { messages })).message), "Sunny.");
    probe.sent(...mustSend);
    ok(JSON.stringify(messages) === before, "the adapter changed the messages that it was given");
    ok(!JSON.stringify(probe.backend.requests()).includes("FOREIGN"), "another provider's data was sent");
  };
}

/** The checks that every adapter should pass, for any test runner: `for (const { name, run } of ...) test(name, run)`. */
export function modelConformance(
  start: () => ModelBackend | Promise<ModelBackend>,
): { name: string; run: () => Promise<void> }[] {
  return Object.entries(checks).flatMap(([name, check]) =>
    [false, true].map((listens) => ({
      name: listens ? `${name} (streamed)` : name,
      async run() {
        const backend = await start();
        try {
          await check(new Probe(backend, listens));
        } finally {
          await backend.close?.();
        }
      },
    })),
  );
}
