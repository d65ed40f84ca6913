// Where a served agent's runs come from.
import { AgentError, combineHooks } from "../agent/index.ts";
import type { AgentEvent, Decisions, PendingCall, Runnable, RunResult, RunSettings, Wrap } from "../agent/index.ts";
import { clientEvent, type ClientEvent } from "./client-event.ts";
import { HttpError } from "./errors.ts";

/** What a client asks for: it has one of `message` and `decisions`. */
export interface Turn {
  message?: string | undefined;
  /** Only a session is asked to answer its latest message again. */
  regenerate?: boolean | undefined;
  /** Each has passed `canApprove`. */
  decisions?: Decisions | undefined;
  /** The request's `Idempotency-Key`. */
  key?: string | undefined;
  /** Aborts when the client leaves. */
  signal: AbortSignal;
  /** Whether the client reads any event but `done`. */
  streaming: boolean;
}

/**
 * One conversation. A promise that rejects is a plain HTTP error; once it has given its events, which end with `done`,
 * a failure is an `error` event.
 */
export interface RunSource {
  send(turn: Turn): Promise<AsyncIterable<ClientEvent>>;
  /** The calls that wait for a decision. */
  pending(): Promise<PendingCall[]>;
  /** The events that followed the one with the id `after`. */
  resume?(request: { after: string; signal: AbortSignal }): Promise<AsyncIterable<ClientEvent>>;
}

/** What a server uses of a `Session`. */
export interface Conversation<Options = RunSettings> {
  send(options: Options): Promise<RunResult>;
  stream(options: Options): AsyncIterable<AgentEvent>;
  pending(): Promise<PendingCall[]>;
}

/** A bare agent keeps nothing, so it never has a call to decide. */
export function conversationWith(agent: Runnable<unknown, unknown, unknown>): Conversation {
  return { send: (options) => agent.run(options), stream: (options) => agent.stream(options), pending: async () => [] };
}

interface LocalRun {
  conversation: Conversation;
  settings: RunSettings;
  agent: { hasOutput: boolean };
  /** Awaited before the client hears that the run is done. */
  done(result: RunResult): unknown;
}

/** A model of one's own may throw anything, which would otherwise pass for a hook's failure. */
const modelCall: Wrap["modelCall"] = (_request, _run, next) =>
  next().catch((cause) => {
    throw cause instanceof AgentError ? cause : new AgentError("provider_error", "the model failed", { cause });
  });

/** Runs that happen within their request, and are cancelled when the client leaves. */
export function localSource({ conversation, settings, agent, done }: LocalRun): RunSource {
  async function* events({ message, regenerate, decisions, signal, streaming }: Turn): AsyncIterable<ClientEvent> {
    const either = settings.signal ? AbortSignal.any([signal, settings.signal]) : signal;
    const options = {
      ...settings,
      ...combineHooks({ wrap: { modelCall } }, settings),
      message,
      ...(regenerate && { regenerate }),
      decisions,
      signal: either,
    };
    try {
      const all = streaming
        ? conversation.stream(options)
        : [{ type: "done", result: await conversation.send(options) } as const];
      for await (const event of all) {
        if (event.type === "done") await done(event.result);
        const shown = clientEvent(event, agent);
        if (shown) yield shown;
      }
    } catch (error) {
      const wasRefused = error instanceof AgentError && error.code === "invalid_request_error" && !error.provider;
      if (wasRefused && regenerate)
        throw new HttpError(409, "only the latest answer can be regenerated", { cause: error });
      throw wasRefused && decisions ? notPending(error) : error;
    }
  }

  return {
    pending: () => conversation.pending(),
    async send(turn) {
      if (turn.message !== undefined && (await conversation.pending()).length > 0) {
        throw new HttpError(409, "the conversation waits for a decision", { code: "paused" });
      }
      return events(turn);
    },
  };
}

export function notPending(cause?: unknown): HttpError {
  return new HttpError(409, "that call is not waiting for a decision", { cause });
}
