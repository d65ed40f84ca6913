// Turns a run's events into the entries that the page draws.
import { partsOf, textOf, type AgentEvent, type RunResult } from "agentflow/agent";
import type { CallEntry, Entry, TurnEntry, Update } from "./protocol.ts";
import { splitSafely } from "./secrets.ts";

/** Calls run one at a time, so each step lasts from the end of the one before it. */
export class Timeline {
  readonly #indexes = new Map<Entry, number>();
  readonly #openCalls = new Map<string, CallEntry>();
  /** When each agent last finished a step. A subagent's steps all lie within one of its caller's. */
  readonly #stepEnds = new Map<string, number>();
  #send: (update: Update) => void = () => {};
  #turn: TurnEntry | undefined;
  #held = { text: "", thinking: "" };
  #startedAt = 0;
  #lastStepEnd = 0;
  /** The time that the exchange has taken, without that of the person. */
  #spentMs = 0;

  /** Starts or resumes an exchange. */
  resume(send: (update: Update) => void): void {
    this.#send = send;
    this.#startedAt = this.#lastStepEnd = performance.now();
    this.#stepEnds.clear();
  }

  put(entry: Entry): void {
    if (!this.#indexes.has(entry)) this.#indexes.set(entry, this.#indexes.size);
    this.#send({ index: this.#indexes.get(entry)!, entry });
  }

  note(event: AgentEvent, agent: string): void {
    switch (event.type) {
      case "text":
      case "thinking": {
        const index = this.#indexes.get(this.#openTurn(agent))!;
        const [text, held] = splitSafely(this.#held[event.type] + event.text);
        this.#held[event.type] = held;
        return this.#send({ index, append: event.type, text });
      }
      case "tool_call_end": {
        this.#openTurn(agent);
        const { callId, name, arguments: args } = event;
        this.#openCalls.set(callId, { kind: "call", callId, name, args, status: "running" });
        return this.put(this.#openCalls.get(callId)!);
      }
      case "turn_end": {
        const { message, usage = {} } = event.response;
        const turn = this.#openTurn(agent);
        turn.text = textOf(message);
        turn.thinking = partsOf(message.content)
          .map((part) => (part.type === "thinking" ? part.text : ""))
          .join("");
        turn.ended = { turn: event.turn, ms: this.#endStep(agent, this.#lastStepEnd), usage };
        this.#turn = undefined;
        return this.put(turn);
      }
      case "tool_result": {
        const status = event.decision?.approved === false ? "denied" : event.isError ? "failed" : "done";
        const ms = this.#endStep(agent, this.#stepEnds.get(agent) ?? this.#startedAt);
        this.changeCall(event.callId, { status, result: textOf(event), ms });
        return void this.#openCalls.delete(event.callId);
      }
      case "answer_rejected":
        return this.put({ kind: "rejected", text: event.reason });
    }
  }

  changeCall(callId: string, change: Partial<CallEntry>): void {
    const call = this.#openCalls.get(callId);
    if (call) this.put(Object.assign(call, change));
  }

  end({ status, pending, turns, usage }: RunResult): void {
    this.#spentMs += performance.now() - this.#startedAt;
    for (const { callId } of pending) this.changeCall(callId, { status: "needs approval" });
    if (status === "paused") return;
    this.put({ kind: "total", turns, usage, ms: this.#spentMs });
    this.#spentMs = 0;
  }

  fail(text: string): void {
    for (const callId of this.#openCalls.keys()) this.changeCall(callId, { status: "stopped" });
    this.#openCalls.clear();
    this.#turn = undefined;
    this.#spentMs = 0;
    this.put({ kind: "failure", text });
  }

  #openTurn(agent: string): TurnEntry {
    if (this.#turn) return this.#turn;
    this.#turn = { kind: "turn", agent, text: "", thinking: "" };
    this.#held = { text: "", thinking: "" };
    this.put(this.#turn);
    return this.#turn;
  }

  #endStep(agent: string, start: number): number {
    this.#stepEnds.set(agent, (this.#lastStepEnd = performance.now()));
    return this.#lastStepEnd - start;
  }
}
