import { closeConversation, pendingCalls } from "../agent/index.ts";
import type { AgentEvent, Hooks, Message, PendingCall, Runnable, RunOptions, RunResult } from "../agent/index.ts";
import type { RunValues } from "../agent/index.ts";
import type { Compactor } from "../compact/index.ts";
import { compactionHook } from "./compaction.ts";
import { Exchange, type SendSettings } from "./exchange.ts";
import { emptySession, loadSession, memorySessions, type SessionStore } from "./store.ts";
import { SessionStream } from "./stream.ts";
import { isInUse, takeTurn } from "./turns.ts";

export interface SessionOptions<Context = undefined, Input = undefined, Output = undefined> {
  agent: Runnable<Context, Input, Output>;
  /** Any text but the empty string. Whoever can name an id can read and continue its conversation. */
  id: string;
  /** By default, a memory store that the agent's sessions share. */
  store?: SessionStore | undefined;
  /** Shortens the conversation at the start of a send. What it returns is what is stored. */
  compact?: Compactor | undefined;
  /** Runs `compact` only once the conversation has this many tokens. */
  compactAt?: number | undefined;
}

/** A run's options less the conversation, or just the message when nothing else is required. */
export type SendArgument<Context, Input> =
  | (Omit<SendSettings<Context>, "messages" | "state"> & RunValues<Context, Input>)
  | ({} extends RunValues<Context, Input> ? string : never);

const defaultStores = new WeakMap<object, SessionStore>();

function defaultStoreOf(agent: object): SessionStore {
  if (!defaultStores.has(agent)) defaultStores.set(agent, memorySessions());
  return defaultStores.get(agent)!;
}

/** A stored conversation with an agent. It holds nothing itself, so one can be made for each request. */
export class Session<Context = undefined, Input = undefined, Output = undefined> {
  readonly id: string;
  readonly #agent: Runnable<Context, Input, Output>;
  readonly #store: SessionStore;
  readonly #compaction: Hooks["beforeTurn"];

  constructor({ agent, id, store, compact, compactAt }: SessionOptions<Context, Input, Output>) {
    // Users whose id went missing must not end up sharing a conversation.
    if (typeof id !== "string" || id === "") throw new TypeError(`Session: "id" must be a string that is not empty`);
    if (compactAt !== undefined && !(compact && compactAt >= 0)) {
      throw new TypeError(`Session: "compactAt" must be a number of tokens, given together with "compact"`);
    }
    this.id = id;
    this.#agent = agent;
    this.#store = store ?? defaultStoreOf(agent);
    this.#compaction = compact && compactionHook(compact, compactAt);
  }

  /** Runs the agent on a new message. Without one, it carries on with a run that is paused or was cut short. */
  async send(options: SendArgument<Context, Input>): Promise<RunResult<Output>> {
    const given = settingsOf(options);
    const exchange = await Exchange.open(this.#store, this.id, given.signal);
    try {
      return await this.#agent.run(this.#runOptions(exchange, given));
    } catch (error) {
      return exchange.fail(error);
    }
  }

  /** `send` as events. Leaving the loop early cancels the run, and keeps what it had done. */
  stream(options: SendArgument<Context, Input>): AsyncIterableIterator<AgentEvent<Output>> {
    const given = settingsOf(options);
    return new SessionStream(
      (signal) => Exchange.open(this.#store, this.id, signal),
      (exchange) => this.#agent.stream(this.#runOptions(exchange, given)),
      given.signal,
    );
  }

  /** The stored conversation, without a turn whose calls are still running or waiting for a decision. */
  async history(): Promise<Message[]> {
    const { messages, run } = await loadSession(this.#store, this.id);
    const wasCutShort = run && pendingCalls(run).length === 0 && !isInUse(this.#store, this.id);
    return structuredClone(wasCutShort ? closeConversation({ ...run, messages }) : messages);
  }

  /** The calls that wait for a decision. */
  async pending(): Promise<PendingCall[]> {
    const { run } = await loadSession(this.#store, this.id);
    return run ? pendingCalls(run) : [];
  }

  /** Forgets the conversation and any pending calls, once the sends before it have finished. */
  async reset(): Promise<void> {
    const unlock = await takeTurn(this.#store, this.id);
    try {
      await this.#store.save(this.id, emptySession(), { kept: 0 });
    } finally {
      await unlock();
    }
  }

  #runOptions(exchange: Exchange, given: SendSettings): RunOptions<Context, Input> {
    return exchange.runSettings(given, this.#compaction) as RunOptions<Context, Input>;
  }
}

function settingsOf(argument: unknown): SendSettings {
  const given: SendSettings = typeof argument === "string" ? { message: argument } : (argument ?? {});
  if (given.messages || given.state)
    throw new TypeError(`a session has its own "messages" and "state": pass "message"`);
  return given;
}
