import { closeConversation, pendingCalls, textOf } from "../agent/index.ts";
import type { Message, RunResult, RunState, Step as LoopStep } from "../agent/index.ts";
import { microcompact } from "../compact/index.ts";
import type { Json } from "../tool/index.ts";
import { isSame, type Intake } from "./intake.ts";
import type { Lease, Step } from "./lease.ts";
import type { Reply, RunEvent, RunFailure } from "./records.ts";

/** The failures that a tool's result can cause, by its size or its media. */
const refusedContent: RunFailure["code"][] = ["context_length_exceeded", "over_budget", "invalid_request_error"];

/** Turns what a run does into the smallest writes that another runner can carry on from. */
export class Journal {
  readonly #lease: Lease;
  readonly #intake: Intake;
  /** The run's live state, once the loop has shown it. */
  #state: RunState;
  /** The transcript and the turn count that storage has. */
  #stored: Message[];
  #storedTurns: number;
  #answeredTurns: number;
  /** Whether storage may have open approvals. */
  #hasPending: boolean;
  #onProgress: (() => void) | undefined;
  /** How many attempts in a row have got no further. This one is included from `countAttempt` on. */
  attempts: number;

  constructor(lease: Lease, intake: Intake, state: RunState, attempts: number) {
    this.#lease = lease;
    this.#intake = intake;
    this.#state = state;
    this.#stored = state.messages.slice();
    this.#storedTurns = state.turns;
    this.#answeredTurns = state.turns;
    this.#hasPending = state.pending !== undefined;
    this.attempts = attempts;
  }

  /** Counts a further attempt at a run. It is saved first, since the attempt may crash at once. */
  async countAttempt(onProgress: (() => void) | undefined): Promise<void> {
    this.#onProgress = onProgress;
    const attempts = ++this.attempts;
    this.#lease.record({ type: "run_start", attempt: attempts });
    await this.#lease.save(() => ({ attempts }));
  }

  /** `hasOutput`: the agent's text is raw JSON, which is no reply. */
  async checkpoint(state: RunState, { type }: LoopStep, hasOutput: boolean): Promise<void> {
    this.#state = state;
    // The end is written by `finish`, together with the release.
    if (type === "done" || type === "paused") return;
    await this.#lease.save(() => {
      const { pending, ...settled } = state;
      const isTurnOver = pending?.calls.every((call) => call.result) ?? false;
      if (type === "result") this.attempts = 1;
      if (type === "result" && !isTurnOver) return { attempts: this.attempts };

      const isNewTurn = state.turns > this.#storedTurns;
      const remark = isNewTurn && pending && !hasOutput ? textOf(pending.message) : "";
      // The last result is saved as the start of the next turn, which then has nothing to write.
      const step = this.#stepTo(isTurnOver ? { ...settled, messages: closeConversation(state) } : state);
      const inbox = this.#intake.start();
      const isStored = !step.transcript && !isNewTurn && inbox.length === 0 && (isTurnOver || !pending);
      return isStored ? undefined : { ...step, inbox, ...(remark.trim() && { reply: { content: remark } }) };
    });
    if (this.attempts === 1) this.#onProgress?.();
  }

  /** Whether the model has answered every message that was taken. */
  get isCaughtUp(): boolean {
    this.#noteAnswer();
    return this.#intake.unanswered.length === 0;
  }

  finish(result: RunResult): Promise<void> {
    const { status, text, pending, usage } = result;
    if (status === "paused") {
      this.#lease.record({ type: "paused", text, pending, usage });
      return this.#lease.release({ ...this.#stepTo(this.#state), status, attempts: 0 });
    }
    const answer = result.output === undefined ? {} : { output: result.output as Json };
    const reply = { content: text, ...answer };
    return this.#end("done", { type: "done", text, ...answer, usage }, this.#state.messages, reply);
  }

  fail(error: RunFailure): Promise<void> {
    this.#noteAnswer();
    const messages = this.#intake.withdrawUnanswered(closeConversation(this.#state));
    if (messages.at(-1)?.role === "tool" && refusedContent.includes(error.code)) {
      // Left whole, results that the model could not be sent would fail every later run too. Their events keep them.
      messages.push(...microcompact(messages.splice(-1), { keep: 0 }));
    }
    return this.#end("failed", { type: "failed", error }, messages);
  }

  cancel(): Promise<void> {
    return this.#end("cancelled", { type: "cancelled" }, closeConversation(this.#state));
  }

  #end(status: "done" | "failed" | "cancelled", event: RunEvent, messages: Message[], reply?: Reply): Promise<void> {
    this.#lease.record(event);
    const { pending: _, ...state } = this.#state;
    const step = this.#stepTo({ ...state, messages });
    if (event.type === "failed") step.progress.error = event.error;
    return this.#lease.release({ ...step, status, inbox: this.#intake.end(status), ...(reply && { reply }) });
  }

  /** A turn that has ended since the last look has answered whatever was taken before it. */
  #noteAnswer(): void {
    const { turns } = this.#state;
    if (turns <= this.#answeredTurns) return;
    this.#answeredTurns = turns;
    this.#intake.unanswered = [];
  }

  #stepTo({ messages, ...state }: RunState): Step & Required<Pick<Step, "progress">> {
    this.#noteAnswer();
    if (state.turns > this.#storedTurns) this.attempts = 1;
    const stored = this.#stored;
    const changed = stored.findIndex((message, index) => !isSame(message, messages[index]));
    const kept = changed < 0 ? stored.length : changed;
    const isRewritten = changed >= 0 || kept < messages.length;
    this.#stored = messages.slice();
    this.#storedTurns = state.turns;

    const pending = pendingCalls(state);
    const hadPending = this.#hasPending;
    this.#hasPending = pending.length > 0;
    const unanswered = this.#intake.unanswered.map(({ seq }) => seq);
    return {
      attempts: this.attempts,
      progress: { state, unanswered, lastEvent: this.#lease.lastEvent },
      ...((hadPending || this.#hasPending) && { pending }),
      ...(isRewritten && { transcript: { kept, added: messages.slice(kept), isAppend: changed < 0 } }),
    };
  }
}
