// What the provider adapters share. Each supplies only its wire format.
import {
  AgentError,
  type AssistantMessage,
  type Capabilities,
  type Model,
  type ModelRequest,
  type ModelResponse,
  type Usage,
} from "../agent/index.ts";
import { SchemaError } from "../tool/index.ts";
import { Exchange } from "./exchange.ts";
import { Prepared } from "./prompt.ts";
import { localFailure, providerError, type Failure } from "./provider-errors.ts";
import { retry } from "./retry.ts";
import type { Prompt, Recipient, Reply } from "./turns.ts";

export interface AdapterOptions<Client, Body> {
  /** By default, the SDK reads it from the environment. */
  apiKey?: string | undefined;
  baseURL?: string | undefined;
  /** An SDK client of your own, in place of `apiKey` and `baseURL`. Its retries are switched off for these calls. */
  client?: Client | undefined;
  /** Corrects what the adapter assumes from the model's name. */
  capabilities?: Capabilities | undefined;
  /** Changes each request just before it is sent, in place or by returning another. */
  params?: ((body: Body, request: ModelRequest) => Body | void) | undefined;
  /** How long the provider may stay silent before the call fails. Default 10 minutes. */
  idleTimeoutMs?: number | undefined;
}

export interface Protocol<Client, Body, Sdk> extends Recipient {
  sdkName: string;
  /** An `import()` of a literal name, so that bundlers find the SDK. */
  importSdk(): Promise<Sdk>;
  connect(sdk: Sdk): Client;
  toBody(prompt: Prompt, request: ModelRequest): Body;
  send(client: Client, body: Body, exchange: Exchange): Promise<Reply>;
  count?(client: Client, body: Body, exchange: Exchange): Promise<number>;
  /** What the provider said, if an SDK's exception carries that. */
  readError(error: unknown): Failure | undefined;
}

async function connect<Client, Body, Sdk>(protocol: Protocol<Client, Body, Sdk>): Promise<Client> {
  const { provider, sdkName } = protocol;
  const sdk = await protocol.importSdk().catch((cause: unknown) => {
    const message = `${provider}: cannot load the package "${sdkName}". Install it with: npm install ${sdkName}`;
    throw new AgentError("unknown_error", message, { provider, cause });
  });
  try {
    return protocol.connect(sdk);
  } catch (error) {
    throw providerError(provider, localFailure(error), error);
  }
}

/** A provider can refuse its own reasoning for causes that no fingerprint sees, such as a change of account. */
function refusedReasoning(error: unknown): boolean {
  const isRefusal = error instanceof AgentError && error.code === "invalid_request_error" && error.status === 400;
  return isRefusal && /signature|encrypted.content/i.test(error.message);
}

/** Throws for a reply that is no answer. What did arrive is `cause.response`, hidden from logs. */
function responseOf(provider: string, reply: Reply, message: AssistantMessage, usage: Usage): ModelResponse {
  const { parts, detail, id, model, raw } = reply;
  const stopReason = reply.stopReason ?? (parts.some(({ type }) => type === "tool_call") ? "tool_use" : "end_turn");
  const response = { message, stopReason, usage, id, model, raw };
  if (stopReason !== "max_tokens" && stopReason !== "refusal" && stopReason !== "content_filter") return response;
  const isCut = stopReason === "max_tokens";
  const problem = isCut ? "the answer was cut off by the token limit" : "the model refused to answer";
  throw new AgentError(isCut ? "truncated" : "refusal", `${provider}: ${problem}${detail ? ` (${detail})` : ""}`, {
    provider,
    usage,
    cause: Object.defineProperty({ stopReason }, "response", { value: response }),
  });
}

export function createAdapter<Client, Body, Sdk>(
  options: AdapterOptions<Client, Body>,
  protocol: Protocol<Client, Body, Sdk>,
): Model {
  const { params, idleTimeoutMs = 600_000 } = options;
  const { provider, api, id, capabilities, count } = protocol;
  if (typeof id !== "string" || !id) throw new TypeError(`${api}: model must be the name of a model`);
  if (!(idleTimeoutMs > 0)) throw new RangeError(`${api}: idleTimeoutMs must be above 0, not ${idleTimeoutMs}`);
  if (options.client && (options.apiKey ?? options.baseURL) !== undefined) {
    throw new TypeError(`${api}: give either client, or apiKey and baseURL`);
  }
  let client = options.client;

  function bodyOf(prompt: Prompt, request: ModelRequest): Body {
    try {
      const body = protocol.toBody(prompt, request);
      if (!params) return body;
      // The body shares its tool entries with other requests.
      const copy = structuredClone(body);
      return params(copy, request) ?? copy;
    } catch (cause) {
      if (!(cause instanceof SchemaError)) throw cause;
      throw new AgentError("invalid_request_error", cause.message, { provider, cause });
    }
  }

  const read = (thrown: unknown) => protocol.readError(thrown) ?? localFailure(thrown);

  async function generate(request: ModelRequest, replayReasoning: boolean): Promise<ModelResponse> {
    const prompt = new Prepared(request, protocol, replayReasoning);
    const body = bodyOf(prompt, request);
    client ??= await connect(protocol);
    const exchange = new Exchange(provider, request, idleTimeoutMs);
    try {
      exchange.alive();
      const reply = await protocol.send(client, body, exchange);
      exchange.alive();
      return responseOf(provider, reply, prompt.toMessage(reply.parts), exchange.usage);
    } catch (thrown) {
      const error = exchange.explain(thrown, read);
      const sentReasoning = prompt.turns.some((turn) => "parts" in turn && turn.parts.some((part) => part.signed));
      if (sentReasoning && refusedReasoning(error)) return generate(request, false);
      throw error;
    } finally {
      exchange.end();
    }
  }

  const model: Model = { provider, id, capabilities, generate: (request) => generate(request, true) };
  if (count) {
    model.countTokens = async (request) => {
      const body = bodyOf(new Prepared(request, protocol, true), request);
      client ??= await connect(protocol);
      const exchange = new Exchange(provider, request, idleTimeoutMs);
      try {
        exchange.alive();
        const tokens = await count(client, body, exchange);
        exchange.alive();
        return tokens;
      } catch (thrown) {
        throw exchange.explain(thrown, read);
      } finally {
        exchange.end();
      }
    };
  }
  return retry(model);
}
