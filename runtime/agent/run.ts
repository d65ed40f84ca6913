import { SchemaError, type AnyTool } from "../tool/index.ts";
import { onAbort } from "./abort.ts";
import { AgentError } from "./errors.ts";
import { combineHooks, type Hooks, type RunInfo, type Step } from "./hooks.ts";
import type { Model, SystemBlock } from "./model.ts";
import type { AnyRunOptions } from "./options.ts";
import type { AgentEvent } from "./result.ts";
import type { Setup } from "./setup.ts";
import { closeConversation, stateFormat, type CallState, type RunState, type ToolCall } from "./state.ts";
import { addUsage, noUsage, type Usage } from "./usage.ts";

/** The reading end of a streamed run. */
export interface Listener {
  push(event: AgentEvent): void;
  /** Settles once the reader has asked for more than there is. */
  caughtUp(): Promise<void> | undefined;
}

/** A subagent's tie to the call that started it. */
export interface Parent {
  readonly run: Run;
  readonly call: CallState;
  /** Puts the subagent's state inside the parent's. */
  adopt(state: RunState): void;
}

/** One run of an agent: its state, and the ways it reports, saves and stops. */
export class Run implements RunInfo {
  readonly setup: Setup;
  readonly options: AnyRunOptions;
  readonly hooks: Hooks;
  readonly listener: Listener | undefined;
  readonly parent: Parent | undefined;
  /** How many agents are above this one. */
  readonly depth: number;
  readonly agent: string;
  readonly model: Model;
  readonly input: unknown;
  readonly context: unknown;
  state: RunState = { format: stateFormat, status: "running", messages: [], turns: 0, toolCalls: 0, usage: noUsage() };
  system: readonly SystemBlock[] = [];
  tools: readonly AnyTool[];
  turn = 1;
  /** How many leading messages the checkpoint hook already has. */
  kept = 0;
  /** Why the run has been told to stop. */
  stopped: { reason: unknown } | undefined;

  readonly #isSaved: boolean;
  #saving: Promise<void> | undefined;
  #controller: AbortController | undefined;
  #abandon: ((reason: unknown) => void) | undefined;
  #isOver = false;
  #idPrefix = "";

  constructor(setup: Setup, options: AnyRunOptions, listener?: Listener, parent?: Parent) {
    this.setup = setup;
    this.options = options;
    this.hooks = combineHooks(setup.hooks, options);
    this.hooks.wrap ??= parent?.run.hooks.wrap;
    this.listener = listener;
    this.parent = parent;
    this.depth = parent ? parent.run.depth + 1 : 0;
    this.agent = setup.name;
    this.model = setup.options.model;
    this.input = options.input ?? {};
    this.context = options.context;
    this.tools = setup.tools;
    this.#isSaved = this.hooks.checkpoint !== undefined || parent !== undefined;
  }

  /** Made on first use: it costs more than a whole turn, and many runs never need it. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.stopped) this.#controller.abort(this.stopped.reason);
    return this.#controller.signal;
  }

  get maxTurns(): number {
    return this.setup.maxTurns;
  }

  /** Whether the run has given its result or its error. Work that outlives it must leave no trace. */
  get isOver(): boolean {
    return this.#isOver;
  }

  /** Does `work` until it ends or the run is stopped. Every failure leaves as an `AgentError`. */
  async supervise<Result>(work: (run: Run) => Promise<Result>): Promise<Result> {
    const { signal } = this.options;
    const unwatch = signal && onAbort(signal, () => this.abort(signal.reason));
    try {
      return await new Promise<Result>((resolve, reject) => {
        this.#abandon = reject;
        work(this).then(resolve, reject);
      });
    } catch (error) {
      this.stop(error);
      this.#isOver = true;
      // A write that is under way must land before the caller acts on the failure.
      await this.#saving?.catch(() => {});
      throw this.#failure(this.stopped!.reason);
    } finally {
      this.#isOver = true;
      unwatch?.();
    }
  }

  abort(cause: unknown): void {
    // A run that is saving its end has nothing left to cancel.
    if (this.state.status !== "running") return;
    this.stop(new AgentError("aborted", "the run was aborted", { cause }), cause);
  }

  stop(reason: unknown, signalReason = reason): void {
    if (this.stopped || this.#isOver) return;
    this.stopped = { reason };
    this.#controller?.abort(signalReason);
    // Models and tools that heed the signal get a moment to report; the run does not wait for the rest.
    setTimeout(() => this.#abandon?.(reason));
  }

  throwIfStopped(): void {
    if (this.stopped) throw this.stopped.reason;
  }

  /** The prefix is new in each process, so two resumes of one state never mint the same id for different calls. */
  mintCallId(): string {
    this.#idPrefix ||= `${crypto.randomUUID()}-`;
    return this.#idPrefix + ++this.state.toolCalls;
  }

  spend(usage: Partial<Usage> | undefined): void {
    if (this.#isOver) return;
    this.state.usage = addUsage(this.state.usage, usage);
    this.parent?.run.spend(usage);
  }

  get isObserved(): boolean {
    return this.listener !== undefined || this.hooks.onEvent !== undefined;
  }

  emit(event: AgentEvent): void {
    if (this.#isOver && event.type !== "done") return;
    this.listener?.push(event);
    const { onEvent } = this.hooks;
    if (!onEvent) return;
    try {
      const returned = onEvent(event, this);
      if (returned instanceof Promise) returned.catch((error) => this.report(error));
    } catch (error) {
      this.report(error);
    }
  }

  /** Hands over an exception that the run survives. */
  async report(error: unknown, call?: ToolCall): Promise<void> {
    const { onError } = this.hooks;
    if (!onError && this.parent) return this.parent.run.report(error, call);
    if (!onError)
      return console.error(`agent "${this.agent}": ${call ? `tool ${call.name}` : "onEvent"} failed:`, error);
    try {
      await onError(error, this, call);
    } catch (hookError) {
      console.error(`agent "${this.agent}": onError failed:`, hookError);
    }
  }

  /** Checkpoints the run, after any checkpoint that is under way. Once one has failed, so does every later one. */
  save(type: Step["type"], call?: CallState): Promise<void> | undefined {
    if (!this.#isSaved) return undefined;
    const write = () => this.#write(type, call);
    return (this.#saving = this.#saving ? this.#saving.then(write) : write());
  }

  async #write(type: Step["type"], call: CallState | undefined): Promise<void> {
    if (this.#isOver) return;
    const step = { type, kept: this.kept, call };
    this.kept = this.state.messages.length;
    try {
      await this.hooks.checkpoint?.(this.state, step, this);
      const { parent } = this;
      if (parent && !parent.call.result) await parent.run.save("subagent", parent.call);
    } catch (error) {
      this.stop(error);
      throw error;
    }
  }

  #failure(error: unknown): AgentError {
    const progress = { messages: closeConversation(this.state), usage: this.state.usage };
    if (error instanceof AgentError) {
      const failure = new AgentError(error.code, error.message, { ...error, cause: error.cause, ...progress });
      return Object.assign(failure, { stack: error.stack });
    }
    const code = error instanceof SchemaError ? "invalid_request_error" : "unknown_error";
    return new AgentError(code, error instanceof Error ? error.message : String(error), { cause: error, ...progress });
  }
}
