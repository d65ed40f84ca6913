import { AgentError, closeConversation, combineHooks, messageFormat, pendingCalls } from "../agent/index.ts";
import type { Hooks, RunSettings, RunState, Wrap } from "../agent/index.ts";
import { oversizedResults } from "../compact/index.ts";
import { askedAfter, placeOf, withUnsent } from "./asked.ts";
import { loadSession, type SavedSession, type SessionStore, type Unlock } from "./store.ts";
import { takeTurn } from "./turns.ts";

export interface SendSettings<Context = unknown> extends RunSettings<Context> {
  /** `message` has been sent before, and is to be answered again. */
  regenerate?: boolean | undefined;
}

/** One send's hold on a session: it starts the run from what is stored, and stores what the run does. */
export class Exchange {
  readonly #store: SessionStore;
  readonly #id: string;
  readonly #unlock: Unlock;
  #saved: SavedSession;
  /** The run's live state, while the store may lack some of it. */
  #unfinished: RunState | undefined;
  /** The send's new message, until the store has it. */
  #unsaved: RunSettings["message"];
  #closing: Promise<void> | undefined;

  static async open(store: SessionStore, id: string, signal: AbortSignal | undefined): Promise<Exchange> {
    const unlock = await takeTurn(store, id, signal);
    try {
      return new Exchange(store, id, unlock, await loadSession(store, id));
    } catch (error) {
      await unlock();
      throw error;
    }
  }

  private constructor(store: SessionStore, id: string, unlock: Unlock, saved: SavedSession) {
    this.#store = store;
    this.#id = id;
    this.#unlock = unlock;
    this.#saved = saved;
  }

  /** What to run the agent with. `compaction` goes before the caller's own `beforeTurn`. */
  runSettings({ regenerate, ...given }: SendSettings, compaction: Hooks["beforeTurn"]): RunSettings {
    const checkpoint: Hooks["checkpoint"] = async (state, { type }) => {
      this.#unfinished = state;
      // A new turn holds no work that the last save lacks.
      if (type !== "turn") await this.#save(state);
      if (type === "done" || type === "paused") this.#unfinished = undefined;
    };
    let hasStarted = false;
    // Tied to the run and not to its reader, so an abort frees the session even if nobody reads on.
    const run: Wrap["run"] = (_, next) => {
      const isSubagent = hasStarted;
      hasStarted = true;
      return isSubagent ? next() : this.#closeAfter(next);
    };
    const own = { checkpoint, beforeTurn: compaction, wrap: { run } };
    // Last, so that it shortens what the caller's hooks have made of a request.
    const hooks = combineHooks(combineHooks(own, given), oversizedResults());
    return { ...given, ...hooks, ...(regenerate ? this.#originOfRepeat(given) : this.#origin(given)) };
  }

  /** Only the answer goes. The calls before it have had their effects, which the model must not repeat. */
  #originOfRepeat(given: RunSettings): RunSettings {
    const { message } = given;
    if (typeof message !== "string") throw this.#refusal(`needs the text of the "message" to regenerate`);
    const { messages, run } = this.#saved;
    const place = placeOf(message, this.#saved);
    // A send that failed at once kept nothing.
    if (place === "unsent") return this.#origin(given);
    if (place === "earlier") throw this.#refusal("can regenerate only its latest answer");
    return { message: undefined, ...(run ? { state: { ...run, messages } } : { messages: messages.slice(0, -1) }) };
  }

  #origin({ message, note, decisions }: RunSettings): RunSettings {
    const { messages, run } = this.#saved;
    const isNew = message !== undefined || note !== undefined;
    if (isNew && decisions) throw this.#refusal(`cannot take "decisions" and a new message in one send`);
    if (run && !isNew) return { state: { ...run, messages } };
    if (decisions) throw this.#refusal("has no call that waits for a decision");
    const waiting = pendingCalls(run ?? {}).map(({ name }) => name);
    if (waiting.length > 0)
      throw this.#refusal(`waits for a decision on ${waiting.join(", ")}: send "decisions" first`);
    this.#unsaved = message;
    return { messages: run ? closeConversation({ ...run, messages }) : messages };
  }

  #refusal(problem: string): AgentError {
    return new AgentError("invalid_request_error", `session ${JSON.stringify(this.#id)} ${problem}`);
  }

  async #save({ messages, ...run }: RunState): Promise<void> {
    const session: SavedSession = { format: messageFormat, messages: messages.slice() };
    if (run.status !== "done") session.run = structuredClone(run);
    const asked = askedAfter(this.#saved, this.#unsaved, messages);
    if (asked) session.asked = asked;
    const stored = this.#saved.messages;
    const changed = stored.findIndex((message, index) => message !== messages[index]);
    await this.#store.save(this.#id, session, { kept: changed < 0 ? stored.length : changed });
    this.#saved = session;
    this.#unsaved = undefined;
  }

  async #noteUnsent(message: string): Promise<void> {
    const noted = withUnsent(this.#saved, message);
    if (noted) await this.#store.save(this.#id, noted, { kept: noted.messages.length });
  }

  /** Does `work`, then saves what is left to save and frees the session. */
  async #closeAfter<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = await work().catch((error: unknown) => this.fail(error));
    await this.close();
    return result;
  }

  /** Closes after a failure, and throws it. */
  async fail(error: unknown): Promise<never> {
    const wasCancelled = error instanceof AgentError && error.code === "aborted";
    // The new message may be the cause, and if it stayed it would fail every later send too.
    if (!wasCancelled && this.#unfinished?.turns === 0) this.#unfinished = undefined;
    await (this.#closing ??= this.#saveAndUnlock().catch((cause) => {
      console.error(`session ${JSON.stringify(this.#id)}: could not save after a failed run:`, cause);
    }));
    throw error;
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#saveAndUnlock());
  }

  async #saveAndUnlock(): Promise<void> {
    try {
      if (this.#unfinished) await this.#save(this.#unfinished);
      else if (typeof this.#unsaved === "string") await this.#noteUnsent(this.#unsaved);
    } finally {
      await this.#unlock();
    }
  }
}
